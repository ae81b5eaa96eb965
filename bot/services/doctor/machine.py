"""Checking this machine: its database, data folder, sandbox and toolchains."""

import shutil
import stat
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection

from bot.core.errors import UserError
from bot.execution.builds import InstalledBuilds
from bot.sandbox import Sandbox, SandboxError, find_toolchains
from bot.sandbox.toolchains import toolchains_folder, unusable
from bot.server_settings import CREDENTIALS_FILE, ServerSettings
from bot.services.doctor import Diagnosis, Grade
from bot.store import jobs
from bot.store.database import Database, sqlite_file
from bot.store.jobs import JobState
from bot.store.migrations import SchemaAge, format_of

MEGABYTE = 10**6
LOW_SPACE = 200 * MEGABYTE
STALLED_SECONDS = 600
CAUSES_SHOWN = 3
FORMATS = {
    SchemaAge.BLANK: (Grade.NOTE, "is new", "The bot makes its tables as it starts."),
    SchemaAge.OLDER: (Grade.NOTE, "is in an earlier format", "The bot upgrades it as it starts."),
    SchemaAge.CURRENT: (Grade.OK, "is in this release's format", ""),
    SchemaAge.NEWER: (Grade.FAULT, "was written by a newer release", "Upgrade crash-triage, or restore a backup."),
}


def check(settings: ServerSettings, *, verify_only: bool) -> Iterator[Diagnosis]:
    yield from _database(settings.database_url)
    if not verify_only:
        yield check_folder("Data folder", settings.data_dir, f"{settings.data_dir} can be written.")
        yield from _credentials(settings.data_dir / CREDENTIALS_FILE)
    if settings.verify or verify_only:
        is_wanted = verify_only or not settings.model_fields_set.isdisjoint({"verify", "toolchains"})
        yield from _verification(settings, Grade.FAULT if is_wanted else Grade.NOTE)
    else:
        yield Diagnosis(Grade.NOTE, "Sandbox", "VERIFY is off, so no reproducer is run here.")


def _database(url: str) -> Iterator[Diagnosis]:
    try:
        if (file := sqlite_file(url)) and not file.exists():
            yield check_folder("Database", file.parent, f"{file} will be made as the bot starts.")
            return
        with closing(Database(url)) as database, database.reading() as connection:
            found = format_of(connection)
            grade, state, remedy = FORMATS[found]
            yield Diagnosis(grade, "Database", f"{database.url} {state}.", remedy)
            if found is SchemaAge.CURRENT:
                yield from _queue(connection)
    except (UserError, OSError) as error:
        remedy = "Check DATABASE_URL, and that its server is running. Replace a damaged file with `db restore`."
        yield Diagnosis(Grade.FAULT, "Database", str(error), remedy)


def _queue(connection: Connection) -> Iterator[Diagnosis]:
    depth = jobs.depth(connection)
    if depth.overdue_seconds > STALLED_SECONDS:
        fact = f"An event has waited {depth.overdue_seconds / 60:,.0f} minutes."
        yield Diagnosis(Grade.FAULT, "Queue", fact, "Run `crash-triage serve`, or a `worker` that has the App's key.")
    else:
        yield Diagnosis(Grade.OK, "Queue", f"{depth.waiting:,} waiting, {depth.running:,} running.")
    if causes := Counter(job.error for job in jobs.setbacks(connection, JobState.FAILED)):
        commonest = "".join(f"\n{count:,} x {cause}" for cause, count in causes.most_common(CAUSES_SHOWN))
        remedy = "Mend the cause, and run `crash-triage db retry`."
        yield Diagnosis(Grade.FAULT, "Queue", f"Jobs set aside as failed: {causes.total():,}.{commonest}", remedy)


def check_folder(subject: str, folder: Path, fact_if_usable: str) -> Diagnosis:
    """A folder that does not exist yet is tested through the one in which it would be made."""
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        with tempfile.TemporaryFile(dir=existing):
            free = shutil.disk_usage(existing).free
    except OSError as error:
        remedy = "Give it to the user who runs the bot, or choose another."
        return Diagnosis(Grade.FAULT, subject, f"Cannot write in {folder}: {error.strerror}.", remedy)
    if free < LOW_SPACE:
        fact = f"The disk of {folder} has {free // MEGABYTE} MB free."
        return Diagnosis(Grade.NOTE if free else Grade.FAULT, subject, fact, "Free some space.")
    return Diagnosis(Grade.OK, subject, fact_if_usable)


def _credentials(file: Path) -> Iterator[Diagnosis]:
    if file.is_file() and file.stat().st_mode & stat.S_IRWXO:
        yield Diagnosis(Grade.FAULT, "Secrets", f"{file} is open to every user.", f"Run `chmod 600 {file}`.")


def _verification(settings: ServerSettings, grade_if_missing: Grade) -> Iterator[Diagnosis]:
    remedy = "Until then the bot triages, but runs no reproducer here."
    try:
        sandbox = Sandbox()
        sandbox.self_test()
        bound = f"All runs together may hold {sandbox.memory.limit // MEGABYTE:,} MB of memory."
        yield Diagnosis(Grade.OK, "Sandbox", f"It hides this machine's files and network, and has its filter.\n{bound}")
        yield from _toolchains(settings, grade_if_missing)
    except UserError as error:
        subject = "Sandbox" if isinstance(error, SandboxError) else "Toolchain"
        yield Diagnosis(grade_if_missing, subject, str(error), remedy)


def _toolchains(settings: ServerSettings, grade_if_missing: Grade) -> Iterator[Diagnosis]:
    """Each is really started, whatever is remembered of it."""
    builds = InstalledBuilds(Sandbox(), find_toolchains(settings.toolchains))
    remedy = "Mend it, or take it out with `crash-triage toolchains remove`."
    for installed in builds.all():
        if (answer := installed.ask_version()).succeeded:
            yield Diagnosis(Grade.OK, "Toolchain", installed.describe())
        else:
            toolchain = installed.toolchain
            fact = f"{toolchain.name or toolchain.folder} does not start: {answer.output.strip()}"
            yield Diagnosis(Grade.FAULT if toolchain.mounts else Grade.NOTE, "Toolchain", fact, remedy)
    for name, cause in unusable().items():
        yield Diagnosis(Grade.FAULT, "Toolchain", f"{name}: {cause}", remedy)
    working = builds.working().values()
    install = "Run `crash-triage toolchains add llvm@17..23`, as this user and with the same TOOLCHAINS_DIR."
    if not working:
        yield Diagnosis(grade_if_missing, "Toolchain", f"No compiler is in {toolchains_folder()}.", install)
    elif not any(installed.symbolizer for installed in working):
        yield Diagnosis(Grade.NOTE, "Toolchain", "None has llvm-symbolizer, so traces may lack names.", install)
