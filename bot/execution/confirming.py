"""Running a reproducer on one build as a maintainer would, and noting whatever makes the run doubtful."""

from itertools import takewhile

from bot.core.failures.failure import Kind
from bot.core.invocation.admission import admit
from bot.core.invocation.case import Case, read_case
from bot.core.reproducer import Reproducer
from bot.core.runs import Doubt, Run, bounded
from bot.core.runs.results import ORDINARY_ERRORS, SIGNAL_BASE, printed_failures
from bot.core.text.patterns import Pattern, any_of
from bot.execution.builds import InstalledBuild, RunMode
from bot.execution.drivers import driver_of
from bot.execution.session import Session
from bot.sandbox import ProcessResult

MAX_OUTPUT_CHARACTERS = 60_000
REPEATS = 5  # A memory error can come and go, so a crash without a message must come back this many times.
LONGEST_REPEAT_SECONDS = 1.0  # A repeat that is cut short does not count against it.
UNKNOWN_OPTION = (
    "Unknown command line argument",
    "does not refer to a registered pass",
    "unknown pass name",
    "unknown argument",
    "no such option",
    "syntax for the new pass manager is not supported",
)
IGNORED_TARGET = ("(ignoring feature)", "(ignoring processor)", "(ignoring target-abi)")
# These are common and mostly harmless, so they only keep a pass from counting.
IGNORED_OPTION = Pattern(
    r"warning: .*(?:argument unused|unknown warning option|is not supported|unknown .*ignored|ignoring)"
)


def run_reproducer(session: Session, build: InstalledBuild, reproducer: Reproducer, candidate: str) -> Run:
    """Run as much of it as is allowed and installed. It must have no `obstacle`."""
    whole = read_case(reproducer)
    installed = takewhile(lambda command: command.tool in build.identity.tools, whole.commands)
    admitted = [admit(command, build.passes(command)) for command in installed]
    is_partial = len(admitted) < len(reproducer.stages) or any(has_lost for _, has_lost in admitted)
    case = whole.running(*(driver_of(command).adapted(command, build.identity) for command, _ in admitted))
    results = session.run_stages(build, case, RunMode.EXACT)
    case, last = case.running(*case.commands[: len(results)]), results[-1]
    output = bounded(build.without_paths("".join(result.output for result in results)), MAX_OUTPUT_CHARACTERS)
    doubt = _doubt(session, build, case, last, output) or (Doubt.PARTIAL if is_partial else None)
    return Run(case.reproducer, candidate, build.identity, last.code, output, doubt)


def _doubt(session: Session, build: InstalledBuild, case: Case, last: ProcessResult, output: str) -> Doubt | None:
    driver = driver_of(case.first)
    if last.hit_limit:
        return Doubt.LIMIT
    if not last.succeeded and asks_to_crash(case):
        return Doubt.ASKS_TO_CRASH
    if any(sign in output for sign in IGNORED_TARGET) or driver_of(case.first, case).misreads(session, build, case):
        return Doubt.IGNORED
    if last.succeeded:
        return Doubt.IGNORED if IGNORED_OPTION.occurs_in(output) else None
    if any(sign in output for sign in UNKNOWN_OPTION):
        return Doubt.UNKNOWN_OPTION
    failures = printed_failures(last.code, output)
    if failures and failures[0].kind is Kind.SIGNAL:
        repeats = (session.run(build, case, seconds=LONGEST_REPEAT_SECONDS) for _ in range(REPEATS))
        return None if all(map(_has_crashed, repeats)) else Doubt.INTERMITTENT
    return None if _has_crashed(last) or (failures and driver.accepts(session, build, case)) else Doubt.REJECTED


def _has_crashed(result: ProcessResult) -> bool:
    if result.code > SIGNAL_BASE:
        return True
    return any(failure.kind not in ORDINARY_ERRORS for failure in printed_failures(result.code, result.output))


def asks_to_crash(case: Case) -> bool:
    request = Pattern(any_of([pattern for command in case.commands for pattern in command.rules.crashing]))
    words = " ".join(word for command in case.commands for word in command.arguments)
    return any(map(request.occurs_in, (words, case.text, *case.others.values())))
