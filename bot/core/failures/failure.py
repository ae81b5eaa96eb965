"""A failure and its frames."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    ASSERTION = "assertion"
    UNREACHABLE = "unreachable"
    FATAL_ERROR = "fatal_error"
    CHECK_FAILED = "check_failed"
    SIGNAL = "signal"
    SANITIZER = "sanitizer"
    VERIFIER = "verifier"
    LEGALIZATION = "legalization"
    DIAGNOSTIC = "diagnostic"
    TEST_FAILURE = "test_failure"
    EXCEPTION = "exception"
    CLAIM = "claim"  # The report only says that it crashes.


@dataclass(frozen=True, slots=True)
class Frame:
    function: str | None  # Demangled and qualified, without its parameters.
    file: str | None = None
    line: int | None = None
    module: str | None = None
    offset: int | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    kind: Kind
    message: str | None
    signature: str  # Equal for one bug across builds, paths and pasting damage.
    file: str | None = None
    line: int | None = None
    tool: str | None = None
    frames: tuple[Frame, ...] = ()  # Meaningful ones, culprit first.
    generic: bool = False  # The message alone is shared by many bugs.
    template_arguments: str | None = None
    diagnostic: str | None = None  # Printed just before the failure.
    op: str | None = None
    arguments: str | None = None  # The `Program arguments` line, as printed.
    passes: tuple[str, ...] = ()  # Running passes, innermost first.
    context: tuple[str, ...] = ()  # The pretty stack's other lines, innermost first.
    test: str | None = None  # A lit test's name.
    version: str | None = None
    commit: str | None = None
    target: str | None = None
    sightings: int = 1  # How many views of it the thread holds.
    position: int = 0  # Where its first view starts in the document's text.
