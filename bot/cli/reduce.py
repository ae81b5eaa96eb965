"""`crash-triage reduce`: run, confirm and minimise one report's reproducer with the installed compilers."""

import base64
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.explain import judge
from bot.cli.options import check_repository
from bot.cli.progress import progress_display
from bot.cli.reports import print_verdict, printable, read_report
from bot.core.comment.regression import lit_test_with_notes
from bot.core.errors import UserError
from bot.core.invocation.case import obstacle
from bot.core.lit import INPUTS, LitTest
from bot.core.pipeline import Reading, read, with_trace
from bot.core.reproduce import command_line
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.runs import Run
from bot.execution import Session, Verifier, open_verifier
from bot.sandbox import SandboxError

if TYPE_CHECKING:
    from bot.execution.explorer import Explorer

SCRIPT_NAME = "reproduce.sh"
LIT_FOLDER = "lit"
DEFAULT_BUDGET = 40.0
LONGEST_BUDGET = 86_400


@click.command()
@click.argument("file")
@click.option("--json", "as_json_line", is_flag=True, help="Print one JSON object.")
@click.option(
    "--budget",
    type=click.FloatRange(1, LONGEST_BUDGET),
    default=DEFAULT_BUDGET,
    show_default=True,
    metavar="SECONDS",
    help="Settle for the best result found in this time.",
)
@click.option(
    "--write",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help=f"Write the input, {SCRIPT_NAME} and a lit test to this folder. No file is overwritten.",
)
@click.option(
    "--toolchain",
    "toolchains",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="DIR",
    help="A build of your own, to try beside the installed releases. May be repeated.",
)
@click.option("--no-sandbox", is_flag=True, help="Run the compilers with your own rights. Only for input you trust.")
@click.option("--repo", metavar="OWNER/NAME", callback=check_repository, help="Chooses the profile.")
@click.option("--no-minimise", is_flag=True, help="Only confirm the failure, and try each installed release.")
@click.option(
    "--explorer",
    "explorer_url",
    metavar="URL",
    help="Also send the reproducer to this Compiler Explorer, for its builds with assertions.",
)
def reduce(
    file: str,
    as_json_line: bool,
    budget: float,
    folder: Path | None,
    toolchains: tuple[Path, ...],
    no_sandbox: bool,
    repo: str | None,
    no_minimise: bool,
    explorer_url: str | None,
) -> None:
    """Run a report's reproducer, confirm its failure, minimise it, and try it on each installed release.

    FILE is Markdown or a plain log, and - is standard input. Ctrl-C stops early, with the best result so far.
    """
    thread, rules = read_report(file), Rules(repo)
    reading = read(thread, rules)
    try:
        verifier = open_verifier(toolchains, sandboxed=not no_sandbox, explorer=_explorer_at(explorer_url))
    except SandboxError as error:
        raise UserError(f"{error} If you trust the report, --no-sandbox runs it without one.") from error
    reading = with_trace(thread, rules, reading.with_runs(_run(verifier, reading, budget, minimise=not no_minimise)))
    print_verdict(file, judge(reading, rules), as_json_line=as_json_line)
    if folder and reading.reproduction:
        test, notes = lit_test_with_notes(reading)
        _write(reading.reproduction.reproducer, test, folder)
        click.echo(printable(" ".join(notes)), err=True)


def _explorer_at(url: str | None) -> "Explorer | None":
    if url is None:
        return None
    # Imported here: aiohttp takes longer to load than most runs take.
    from bot.execution.explorer import Explorer
    from bot.proxies import open_http

    return Explorer(url, open_http)


def _run(verifier: Verifier, reading: Reading, budget: float, *, minimise: bool) -> list[Run]:
    failure, reproducer = reading.reported_failure, next(iter(reading.candidates), None)
    if failure is None:
        reason = "the report shows no failure to confirm"
    elif reproducer is None:
        reason = "the report names no command"
    else:
        missing = (
            f"no working {reproducer.stages[0].tool} is installed; `crash-triage toolchains add llvm@17..23` installs "
            "LLVM's releases, and --toolchain adds a build of your own"
        )
        if framework := reproducer.framework:
            missing = f"no release of {framework} is installed; `crash-triage toolchains add {framework}` installs one"
        with progress_display() as progress, closing(Session(budget, progress)) as session, _interruptible(session):
            if runs := verifier.confirm(
                session, failure, reading.candidates, public_report="the only one", allow_scripts=True
            ):
                if minimise:
                    runs += verifier.minimise(session, failure, reading.candidates, runs, allow_scripts=True)
                return runs
            reason = "interrupted" if session.stop.is_set() else obstacle(reproducer) or missing
    click.echo(printable(f"Not run: {reason}."), err=True)
    return []


@contextmanager
def _interruptible(session: Session) -> Iterator[None]:
    previous = signal.signal(signal.SIGINT, lambda *_: session.stop.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _write(reproducer: Reproducer, test: LitTest | None, folder: Path) -> None:
    files = {**reproducer.files, SCRIPT_NAME: f"#!/bin/sh\n{command_line(reproducer)}\n"}
    paths = {folder / Path(name).name: text.encode() for name, text in files.items()}
    paths |= {folder / Path(name).name: base64.b64decode(text) for name, text in reproducer.binaries.items()}
    if test:
        paths[folder / LIT_FOLDER / test.name] = test.text.encode()
        paths |= {folder / LIT_FOLDER / INPUTS / name: base64.b64decode(text) for name, text in test.inputs.items()}
    names = {path: str(path.relative_to(folder)) for path in paths}
    try:
        if taken := [names[path] for path in paths if path.exists()]:
            raise UserError(printable(f"{folder} already holds {', '.join(taken)}. Choose another folder."))
        for path, content in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from error
    click.echo(printable(f"Wrote {', '.join(names.values())} to {folder}."), err=True)
