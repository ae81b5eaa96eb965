"""Compiler Explorer's reply as the run that a shell would have shown."""

import re
import signal

from bot.core.explorer.compilation import Compilation
from bot.core.runs import Build, Doubt, Run, bounded
from bot.core.runs.results import ECHOED, ORDINARY_ERRORS, SIGNAL_BASE, printed_failures
from bot.core.text.damage import clean_characters
from bot.execution.confirming import (
    IGNORED_OPTION,
    IGNORED_TARGET,
    MAX_OUTPUT_CHARACTERS,
    UNKNOWN_OPTION,
    asks_to_crash,
)
from bot.execution.explorer.client import CompileReply
from bot.sandbox import ProcessResult

_INTERNAL_ERROR = 70  # How clang ends after a fatal error.
_ABORTED = SIGNAL_BASE + signal.SIGABRT
_INPUT = re.compile(r"<source>|/app/example\.[\w+]++")
_SIGNAL = re.compile(r"^Program terminated with signal:? (SIG[A-Z]++)", re.MULTILINE)
_CUT_SHORT = re.compile(r"^(?:Killed - processing time exceeded|\[Truncated\])", re.MULTILINE)


def run_of(reply: CompileReply, compilation: Compilation, build: Build) -> Run:
    """With no candidate, which is for the caller to name."""
    case = compilation.case
    printed = clean_characters("".join(f"{line.text}\n" for line in reply.stderr))
    output = bounded(_INPUT.sub(case.name, printed), MAX_OUTPUT_CHARACTERS)
    code = _exit_code(reply.code, output)
    is_cut_short = reply.timed_out or reply.truncated or code is None or _CUT_SHORT.search(output) is not None
    result = ProcessResult(SIGNAL_BASE + signal.SIGKILL if code is None else code, b"", output, cut_short=is_cut_short)
    return Run(case.reproducer, "", build, result.code, output, _doubt(result, compilation))


def _exit_code(code: int, output: str) -> int | None:
    """None if the compiler neither exited nor crashed. The reply has -1 both then and after a signal."""
    if code >= 0:
        return _ABORTED if code == _INTERNAL_ERROR else code
    named = _SIGNAL.search(ECHOED.sub("", output))
    if named and named[1] in signal.Signals.__members__:
        return SIGNAL_BASE + signal.Signals[named[1]]
    return _ABORTED if _shows_crash(_ABORTED, output) else None


def _shows_crash(code: int, output: str) -> bool:
    return any(failure.kind not in ORDINARY_ERRORS for failure in printed_failures(code, output))


def _doubt(result: ProcessResult, compilation: Compilation) -> Doubt | None:
    output = result.stderr
    if result.hit_limit or result.code == SIGNAL_BASE + signal.SIGTERM:
        return Doubt.LIMIT
    if result.code and asks_to_crash(compilation.case):
        return Doubt.ASKS_TO_CRASH
    if any(sign in output for sign in IGNORED_TARGET) or (not result.code and IGNORED_OPTION.occurs_in(output)):
        return Doubt.IGNORED
    if not result.code:
        return Doubt.PARTIAL if compilation.is_respelt else None
    if result.code > SIGNAL_BASE or _shows_crash(result.code, output):
        return None
    return Doubt.UNKNOWN_OPTION if any(sign in output for sign in UNKNOWN_OPTION) else Doubt.REJECTED
