"""Running reproducers as background jobs. They need the database and a sandbox, but never GitHub."""

import asyncio
import threading
from datetime import timedelta

from sqlalchemy import Connection

from bot.core.pipeline import Reading, read
from bot.execution import Verifier
from bot.services import tasks
from bot.services.classify.reading import subject_of
from bot.services.context import Context
from bot.services.triage.decisions import RefusedError
from bot.store import actions, contents, counters, issues, jobs
from bot.store.actions import ActionKind
from bot.store.contents import Verification
from bot.store.counters import Counter
from bot.store.database import now
from bot.store.issues import Issue
from bot.store.repositories import Repository

DAY = timedelta(days=1)
RUNS_A_DAY = {"issue": 4, "person": 20, "repository": 300}
VERIFIER_ABSENCE = timedelta(hours=1)  # With no verifier seen for this long, no run is queued.


def note_verifier(connection: Connection) -> None:
    counters.assign(connection, Counter.VERIFIER_SEEN, int(now().timestamp()))


def offer_run(connection: Connection, repository: Repository, issue: Issue, reading: Reading) -> None:
    """Queue a run unasked, if this reproducer has had none and may have one."""
    if _obstacle(connection, repository, reading):
        return
    stored = contents.get(connection, issue.id)
    if stored and stored.verification is None and not _over_budget(connection, issue, issue.author):
        _queue(connection, repository, issue, issue.author, reading)


def request_run(connection: Connection, repository: Repository, issue: Issue, person: str) -> None:
    stored = contents.get(connection, issue.id)
    reading = read(stored.thread, repository.rules) if stored else None
    if reason := _obstacle(connection, repository, reading) or _over_budget(connection, issue, person):
        raise RefusedError(f"Not run: {reason}.")
    if stored and reading and stored.verification and stored.verification.unrunnable:
        raise RefusedError("Not run: the server has no toolchain for this command, or does not allow its options.")
    if reading:
        _queue(connection, repository, issue, person, reading)


def _obstacle(connection: Connection, repository: Repository, reading: Reading | None) -> str | None:
    if reading is None or reading.failure is None:
        return "the thread shows no failure to reproduce"
    if reading.reproducer is None or not reading.reproducer.files or reading.reproducer.missing_files:
        return "the thread needs both a command and its input"
    if not repository.settings.verification.enabled:
        return "this repository's settings switch verification off"
    if now().timestamp() - counters.get(connection, Counter.VERIFIER_SEEN) > VERIFIER_ABSENCE.total_seconds():
        return "the server has no working sandbox and toolchain"
    return None


def _over_budget(connection: Connection, issue: Issue, person: str | None) -> str | None:
    scopes: dict[str, dict[str, object]] = {
        "issue": {"issue_id": issue.id},
        "person": {"actor": person},
        "repository": {},
    }
    for scope, equal in scopes.items():
        runs = actions.count(connection, [ActionKind.VERIFYING], DAY, repository_id=issue.repository_id, **equal)
        if runs >= RUNS_A_DAY[scope]:
            return f"this {scope} has had its {RUNS_A_DAY[scope]} runs for today"
    return None


def _queue(connection: Connection, repository: Repository, issue: Issue, person: str | None, reading: Reading) -> None:
    contents.set_verification(connection, issue.id, Verification(subject=subject_of(reading)))
    actions.add(connection, issue, ActionKind.VERIFYING, actor=person)
    jobs.add(connection, tasks.background(tasks.JobKind.VERIFY, repository, number=issue.number))


async def verify_issue(context: Context, verifier: Verifier, repository: Repository, number: int) -> None:
    issue = await context.database.read(issues.find, repository.id, number)
    stored = await context.database.read(contents.get, issue.id) if issue and not issue.off else None
    if issue is None or stored is None:
        return
    reading = await asyncio.to_thread(read, stored.thread, repository.rules)
    if reading.failure is None or reading.reproducer is None:
        return
    stop = threading.Event()
    try:
        budget = repository.settings.verification.seconds
        result = await asyncio.to_thread(verifier.verify, reading.failure, reading.reproducer, budget=budget, stop=stop)
    finally:
        stop.set()  # A cancelled job must not leave its thread running compilers.
    outcome = Verification(
        subject=subject_of(reading), reproducer=result if result.run else None, unrunnable=not result.run
    )

    def store(connection: Connection) -> None:
        current = contents.get(connection, issue.id)
        if current and current.verification and current.verification.subject == outcome.subject:
            contents.set_verification(connection, issue.id, outcome)
            if result.run:
                jobs.add(connection, tasks.triage(repository, number))

    await context.database.write(store)
