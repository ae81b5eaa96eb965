"""`crash-triage bisect`: find the commit that brought a report's failure."""

import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path

import click

from bot.cli.options import check_repository
from bot.cli.reports import printable, read_report
from bot.core.bisection import DEFAULT_GIGABYTES, Bisection, short
from bot.core.errors import UserError
from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.execution import open_verifier
from bot.sandbox import SandboxError
from bot.services.bisect.searching import BisectError, Bisector
from bot.source.building import Builder
from bot.source.cache import BuildCache
from bot.source.git import Checkout

MOST_LISTED = 20


@click.command()
@click.argument("file")
@click.option(
    "--source",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A git checkout. It is only read.",
)
@click.option(
    "--build",
    "command",
    required=True,
    metavar="COMMAND",
    help="Runs in a scratch checkout, and leaves its programs in $OUTPUT/bin.",
)
@click.option("--good", required=True, metavar="REV", help="A commit that passes.")
@click.option("--bad", required=True, metavar="REV", help="A later commit that fails.")
@click.option("--json", "as_json_line", is_flag=True, help="Print one JSON object.")
@click.option("--repo", metavar="OWNER/NAME", callback=check_repository, help="Chooses the profile.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="BUILD_CACHE_DIR",
    metavar="DIR",
    help="Where builds are kept.  [default: BUILD_CACHE_DIR, or ~/.cache/crash-triage/builds]",
)
@click.option(
    "--cache-gb",
    type=click.FloatRange(0),
    default=DEFAULT_GIGABYTES,
    envvar="BUILD_CACHE_GB",
    show_default=True,
    metavar="GB",
    help="Above this, the builds that were used longest ago are deleted.",
)
@click.option("--no-sandbox", is_flag=True, help="Run the reproducer with your own rights. Only for input you trust.")
def bisect(
    file: str,
    source: Path,
    command: str,
    good: str,
    bad: str,
    as_json_line: bool,
    repo: str | None,
    cache: Path | None,
    cache_gb: float,
    no_sandbox: bool,
) -> None:
    """Find the first commit on which a report's reproducer shows its failure.

    Commits that do not build, or that fail in another way, are skipped. After an interruption, the same command goes on
    where it stopped.
    """
    reading = read(read_report(file), Rules(repo))
    if not reading.reported_failure:
        raise UserError(f"{file} shows no failure to look for.")
    if not reading.candidates:
        raise UserError(f"{file} names no command to run.")
    checkout = Checkout(source)
    ends = checkout.commit(good), checkout.commit(bad)
    try:
        verifier = open_verifier(sandboxed=not no_sandbox)
    except SandboxError as error:
        raise UserError(f"{error} If you trust the report, --no-sandbox runs it without one.") from error
    builder = Builder(checkout, command, BuildCache(cache or _default_cache(), cache_gb), threading.Event(), _say)
    try:
        found = Bisector(builder, verifier, reading.reported_failure, reading.candidates).search(
            *ends, enter_merges=True
        )
    except BisectError as error:
        raise UserError(printable(str(error))) from error
    if as_json_line:
        click.echo(json.dumps({"source": file, **_as_json(found, checkout), "builds": builder.builds}))
    else:
        click.echo(printable("\n".join(_readable(found, checkout))))


def _default_cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(home, "crash-triage", "builds")


def _as_json(found: Bisection, checkout: Checkout) -> dict[str, object]:
    return {
        "first_bad": found.first_bad,
        "subject": found.first_bad and checkout.subject(found.first_bad),
        "last_good": found.last_good,
        "suspects": found.suspects,
        "confirmed": found.is_confirmed,
        "tried": [{"commit": p.commit, "outcome": p.outcome.value, "reason": p.reason or None} for p in found.probes],
    }


def _readable(found: Bisection, checkout: Checkout) -> Iterator[str]:
    reasons = {probe.commit: probe.reason for probe in found.probes}
    if found.first_bad:
        yield f"The first bad commit is {found.first_bad}"
        yield f"    {checkout.subject(found.first_bad)}"
        yield f"Its parent {short(found.last_good)} {reasons[found.last_good] or 'passes'}."
    else:
        span = f"{short(found.last_good)}..{short(found.suspects[-1])}"
        yield f"Skipped commits hide the first bad one. It is one of the {len(found.suspects):,} in {span}:"
        for commit in found.suspects[-MOST_LISTED:]:
            yield f"    {short(commit)} {checkout.subject(commit)} ({reasons.get(commit, 'not tried') or 'fails'})"
    if not found.is_confirmed:
        yield "This followed the bad commit's crash, and nothing shows that it is the reported one."


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
