"""Whether the input is one that the compiler should accept."""

import re
from collections.abc import Sequence
from enum import StrEnum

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


class Validity(StrEnum):
    VALID = "valid"
    INVALID = "invalid"


def validity_of(results: Sequence[Result]) -> Validity | None:
    """From the runs of one candidate. The newest build that tells is believed, as it knows most of the language."""
    newest_first = sorted(results, key=lambda result: result.run.build.order, reverse=True)
    return next(filter(None, map(_told_by, newest_first)), None)


def is_rejection(result: Result) -> bool:
    return result.run.doubt is Doubt.REJECTED and _blames_input(result.run.output)


def _told_by(result: Result) -> Validity | None:
    run = result.run
    if run.build.runs_scripts:
        return None
    if run.exit_code == 0:
        return Validity.VALID if run.doubt in (None, Doubt.PARTIAL, Doubt.IGNORED) else None
    if run.doubt in (None, Doubt.CURSORY, Doubt.INTERMITTENT) and "Stack dump" in run.output:
        return (
            Validity.INVALID
            if _blames_input(run.output)
            else Validity.VALID
            if _ACCEPTED.occurs_in(run.output)
            else None
        )
    return Validity.INVALID if is_rejection(result) else None


def _blames_input(output: str) -> bool:
    return SOURCE_ERROR.search(output) is not None and not _NOT_ITS_FAULT.occurs_in(output)
