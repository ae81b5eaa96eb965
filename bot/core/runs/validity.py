"""Whether the input is one that the compiler should accept."""

import re
from collections.abc import Sequence
from enum import StrEnum

from bot.core.failures.failure import Failure
from bot.core.runs import Doubt
from bot.core.runs.results import Result
from bot.core.text.patterns import Pattern

SOURCE_ERROR = re.compile(r":\d++:\d++: (?:fatal )?error: ([^\n]*+)")
# These blame the machine, the flags or the paste, and not what the reporter compiled.
_NOT_ITS_FAULT = Pattern(
    r"file not found|module '[^']*' not found|Cannot (?:read|parse) module file|undeclared identifier 'std'"
    r'|/include/\S+: error: "'  # A header's own `#error`.
    r"|catalyst_module:"  # That build ignores the options for parsing.
)
# Clang and LLVM get this far only with an input that they have accepted.
_ACCEPTED = Pattern(r"(?m)^\d+\.\s+(?:Running pass|Optimizer|Code generation|Per-file LLVM IR generation)")
_PAST_FRONT_END = Pattern(r"^(?:Optimizer|Code generation)|SelectionDAG|PassManager::run|mitBackendOutput")
_IR_SUFFIXES = (".ll", ".mir", ".mlir")


class Validity(StrEnum):
    VALID = "valid"
    INVALID = "invalid"


def validity_of(results: Sequence[Result]) -> Validity | None:
    """From the runs of one candidate. The newest build that tells is believed, as it knows most of the language."""
    newest_first = sorted(results, key=lambda result: result.run.build.order, reverse=True)
    told = list(filter(None, map(_told_by, newest_first)))
    # The syntax of IR changes, so what a later release cannot read was valid in its day.
    is_ir = any(name.endswith(_IR_SUFFIXES) for result in results[:1] for name in result.run.reproducer.files)
    return Validity.VALID if is_ir and Validity.VALID in told else next(iter(told), None)


def was_accepted(reported: Failure) -> bool:
    """Whether the reporter's own compiler got past the front end. Then an error here is the paste's, or the flags'."""
    places = (*reported.context, *(frame.function or "" for frame in reported.frames))
    return bool(reported.passes) or any(map(_PAST_FRONT_END.occurs_in, places))


def is_rejection(result: Result) -> bool:
    return result.run.doubt is Doubt.REJECTED and _blames_input(result.run.output)


def _told_by(result: Result) -> Validity | None:
    run = result.run
    if run.build.runs_scripts:
        return None
    if run.exit_code == 0:
        return Validity.VALID if run.doubt in (None, Doubt.PARTIAL, Doubt.IGNORED) else None
    if run.doubt in (None, Doubt.CURSORY, Doubt.INTERMITTENT) and "Stack dump" in run.output:
        if _blames_input(run.output):
            return Validity.INVALID
        return Validity.VALID if _ACCEPTED.occurs_in(run.output) else None
    return Validity.INVALID if is_rejection(result) else None


def _blames_input(output: str) -> bool:
    return SOURCE_ERROR.search(output) is not None and not _NOT_ITS_FAULT.occurs_in(output)
