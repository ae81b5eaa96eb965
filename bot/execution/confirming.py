"""Running a reproducer on one build as a maintainer would, and noting whatever makes the run doubtful."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import takewhile

from bot.core.failures.failure import Kind
from bot.core.invocation import Invocation
from bot.core.invocation.admission import admit
from bot.core.invocation.case import Case, read_case
from bot.core.reduce.options import without_linking
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Doubt, Run, bounded
from bot.core.runs.results import ORDINARY_ERRORS, SIGNAL_BASE, printed_failures
from bot.core.scripts.endings import read_ending
from bot.core.text.patterns import Pattern, any_of
from bot.execution.builds import InstalledBuild, RunMode
from bot.execution.drivers import driver_of
from bot.execution.session import Session
from bot.sandbox import ProcessResult

MAX_OUTPUT_CHARACTERS = 60_000
REPEATS = 5  # A memory error can come and go, so a crash without a message must come back this many times.
COLD_REPEATS = 3
LONGEST_REPEAT_SECONDS = 1.0  # A repeat that is cut short does not count against it.
UNKNOWN_OPTION = (
    "Unknown command line argument",
    "does not refer to a registered pass",
    "unknown pass name",
    "unknown argument",
    "no such option",
    "unable to schedule pass",
    "syntax for the new pass manager is not supported",
)
IGNORED_TARGET = ("(ignoring feature)", "(ignoring processor)", "(ignoring target-abi)")
# These are common and mostly harmless, so they only keep a pass from counting.
IGNORED_OPTION = Pattern(
    r"warning: .*(?:argument unused during compilation: '(?:-[^Sc]|-[Sc][^'])|unknown warning option"
    r"|option .* is not supported|unknown .*ignored|ignoring '?-)"
)


def run_reproducer(
    session: Session, build: InstalledBuild, reproducer: Reproducer, candidate: str, mode: RunMode = RunMode.EXACT
) -> Run:
    """Run as much of it as is allowed and installed. It must have no `obstacle`.

    A quick run's crash is cursory: it has no symbols, and is not repeated.
    """
    case, is_partial = admitted(reproducer, build.identity, build.passes)
    results = session.run_stages(build, case, mode)
    case, last = case.running(*case.commands[: len(results)]), results[-1]
    diagnostics = last.stdout.decode(errors="replace") if driver_of(case.commands[-1]).diagnoses_on_stdout else ""
    printed = diagnostics + "".join(result.output for result in results)
    output = bounded(build.without_paths(printed), MAX_OUTPUT_CHARACTERS)
    doubt = _doubt(session, build, case, last, output)
    # A script has no symbols to wait for, so only its bare signal needs a closer look.
    is_open = _is_bare_signal(last) if case.is_script else _has_crashed(last)
    if mode is RunMode.QUICK and is_open and doubt in (None, Doubt.IGNORED):
        if doubt:  # Which would hide that it is cursory.
            return run_reproducer(session, build, reproducer, candidate)
        doubt = Doubt.CURSORY
    elif doubt is None and not _comes_back(session, build, case, last):
        doubt = Doubt.INTERMITTENT
    elif is_partial:
        doubt = {None: Doubt.PARTIAL, Doubt.REJECTED: Doubt.REJECTED_IN_PART}.get(doubt, doubt)
    return Run(case.reproducer, candidate, build.identity, last.code, output, doubt)


def repeat(session: Session, build: InstalledBuild, cursory: Run, reproducer: Reproducer) -> Run:
    """A thorough run, to stand in place of the cursory one."""
    run = run_reproducer(session, build, reproducer, cursory.candidate)
    is_gone = run.doubt is not Doubt.LIMIT and not printed_failures(run.exit_code, run.output)
    return replace(cursory, doubt=Doubt.INTERMITTENT) if is_gone else run


def admitted(
    reproducer: Reproducer, build: Build, passes: Callable[[Invocation], Collection[str]]
) -> tuple[Case, bool]:
    """What this build may be given, and whether that lacks anything that could matter."""
    whole = read_case(reproducer)
    installed = takewhile(lambda command: command.tool in build.tools, whole.commands)
    commands = [admit(command, passes(command), whole.file_names) for command in installed]
    steps = [admit(replace(step, environment=()), passes(step), whole.file_names) for step in whole.steps]
    is_partial = len(commands) < len(reproducer.stages) or any(has_lost for _, has_lost in (*steps, *commands))
    case = whole.running(*(without_linking(driver_of(command).adapted(command, build)) for command, _ in commands))
    return replace(case, steps=tuple(step for step, _ in steps)), is_partial


def _doubt(session: Session, build: InstalledBuild, case: Case, last: ProcessResult, output: str) -> Doubt | None:
    if last.hit_limit:
        return Doubt.LIMIT
    if not last.succeeded and asks_to_crash(case):
        return Doubt.ASKS_TO_CRASH
    if case.is_script:
        return Doubt.UNMET if last.code == 1 and read_ending(output).is_unmet else None
    if any(sign in output for sign in IGNORED_TARGET):
        return Doubt.IGNORED
    driver = driver_of(case.first)
    if not (last.succeeded or _has_crashed(last)):
        if any(sign in output for sign in UNKNOWN_OPTION):
            return Doubt.UNKNOWN_OPTION
        may_be_later_error = printed_failures(last.code, output) and not driver.source_errors(output)
        if not (may_be_later_error and driver.accepts(session, build, case)):
            return Doubt.REJECTED
    is_ignored = last.succeeded and IGNORED_OPTION.occurs_in(output)
    return Doubt.IGNORED if is_ignored or driver_of(case.first, case).misreads(session, build, case) else None


def _comes_back(session: Session, build: InstalledBuild, case: Case, last: ProcessResult) -> bool:
    if not _is_bare_signal(last):
        return True
    repeats = (session.run(build, case, seconds=LONGEST_REPEAT_SECONDS) for _ in range(REPEATS))
    if not case.is_script:
        return all(map(_has_crashed, repeats))
    # Those repeats are forks, which skip the import and the shutdown. The crash may need either.
    cold = (session.run(build, case, RunMode.EXACT) for _ in range(COLD_REPEATS))
    return any(all(result.code > SIGNAL_BASE for result in results) for results in (repeats, cold))


def _is_bare_signal(result: ProcessResult) -> bool:
    failures = () if result.succeeded else printed_failures(result.code, result.output)
    return bool(failures) and failures[0].kind is Kind.SIGNAL


def _has_crashed(result: ProcessResult) -> bool:
    if result.code == 0 or result.code > SIGNAL_BASE:
        return result.code != 0
    return any(failure.kind not in ORDINARY_ERRORS for failure in printed_failures(result.code, result.output))


def asks_to_crash(case: Case) -> bool:
    commands = (*case.steps, *case.commands)
    patterns = [pattern for command in commands for pattern in command.rules.crashing]
    words = " ".join(word for command in commands for word in command.arguments)
    return bool(patterns) and any(map(Pattern(any_of(patterns)).occurs_in, (words, case.text, *case.others.values())))
