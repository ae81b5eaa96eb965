"""A command that should show the failure, and what running it proved."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Status(StrEnum):
    NOT_RUN = "not_run"
    CONFIRMED = "confirmed"
    NOT_REPRODUCED = "not_reproduced"


class Outcome(StrEnum):
    FAILS = "fails"
    PASSES = "passes"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Invocation:
    """One program of a pipe."""

    tool: str  # Without its folder.
    arguments: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Run:
    """What running a reproducer showed."""

    status: Status
    version: str  # The build that ran it, such as `19.1.7`.
    has_assertions: bool = False
    versions: Mapping[str, Outcome] = field(default_factory=dict)  # By major version.
    different_failure: str | None = None  # How it failed instead.
    unknown_because: str | None = None  # Why the run neither confirms the failure nor speaks against it.
    output: str = ""  # Symbolized.
    passes: tuple[int, int] | None = None  # Before and after minimising.
    lines: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Contrast:
    """The flags by which the failing command differs from one that the reporter says works."""

    fails_with: tuple[str, ...]
    works_with: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reproducer:
    stages: tuple[Invocation, ...]
    files: Mapping[str, str] = field(default_factory=dict)  # Plain names, with no folder.
    missing_files: tuple[str, ...] = ()  # Named by the command, but not in the thread.
    assembled: bool = False  # Put together from prose, not copied from a command line.
    run: Run | None = None
    test: str | None = None  # The input, if it is a test in the project's tree: its path from the root.
    contrast: Contrast | None = None
