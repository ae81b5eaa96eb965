"""Runs are facts: what was run, on which build, and what it printed. What they prove is worked out when it is read."""

import re
from dataclasses import dataclass
from enum import Enum

from bot.core.reproducer import Reproducer
from bot.core.scripts import INTERPRETER

TRUNK = "trunk"
REMOTE = "explorer "  # Starts the key of a build at Compiler Explorer.
KEYLESS = "keyless "  # Starts that of one for scripts, on a worker that has no access to GitHub.
_AFTER_EVERY_RELEASE = 1_000_000
_NUMBER = re.compile(r"\d{1,6}")


@dataclass(frozen=True, slots=True)
class Build:
    key: str  # Equal on two machines only for the same programs in the same folder.
    project: str
    version: str  # Such as `19.1.7`, a commit, or `unknown`.
    has_assertions: bool = False
    tools: tuple[str, ...] = ()
    folder: str | None = None  # Holds the programs. Never posted.
    revision: str | None = None  # Of an operator's own build: its commit, or else the day it was built.

    @property
    def order(self) -> tuple[int, ...]:
        """Older builds of one project come first."""
        return (_AFTER_EVERY_RELEASE,) if self.version == TRUNK else order_of(self.version)

    @property
    def release(self) -> int | None:
        return next(iter(self.order), None)

    @property
    def series(self) -> str | None:
        """What people call its release: LLVM's `19`, IREE's `3.14`, or `trunk`. None if it has no number."""
        if self.version == TRUNK:
            return TRUNK
        return ".".join(map(str, self.order[: 1 if self.project == "llvm" else 2])) or None

    @property
    def kind(self) -> tuple[object, ...]:
        """Equal for two packages of one release, of which only one need be run."""
        return (self.key,) if self.revision or self.is_remote else (self.project, self.series, self.has_assertions)

    @property
    def runs_scripts(self) -> bool:
        return INTERPRETER in self.tools

    @property
    def may_run_unasked(self) -> bool:
        """A script is a stranger's program, and the sandbox its only guard."""
        return not self.runs_scripts or self.key.startswith(KEYLESS)

    @property
    def is_remote(self) -> bool:
        return self.key.startswith(REMOTE)


def order_of(version: str | None) -> tuple[int, ...]:
    return tuple(map(int, _NUMBER.findall(version or "")[:3]))


class Doubt(Enum):
    """Why a run may say nothing of the reported failure. The names are stored, and the values are shown."""

    LIMIT = "it ran into one of the sandbox's limits"
    ASKS_TO_CRASH = "the input asks the compiler to crash"
    INTERMITTENT = "it crashes only some of the time"
    IGNORED = "that build ignores an option, feature or intrinsic"
    UNKNOWN_OPTION = "that build does not know one of the options"
    REJECTED = "that build rejects the input"
    REJECTED_IN_PART = "that build rejects the input, without the options that are not allowed"
    UNMET = "the script needs a device, a download, a file or a module that is not there"
    CURSORY = "it crashed there, but was not run again"
    PARTIAL = "part of the command is not allowed or not in that build"
    UNRECORDED = "what it printed was not kept"


@dataclass(frozen=True, slots=True)
class Savings:
    """Before and after minimising."""

    passes: tuple[int, int]
    lines: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Run:
    reproducer: Reproducer  # Exactly what was run.
    candidate: str  # The digest of the thread's reproducer that it was made from; empty if that is not known.
    build: Build
    exit_code: int
    output: str = ""  # Symbolized.
    doubt: Doubt | None = None
    savings: Savings | None = None  # Set if the reproducer is the minimiser's.

    @property
    def is_doubtful(self) -> bool:
        return self.doubt not in (None, Doubt.CURSORY)


def bounded(output: str, limit: int = 200_000) -> str:
    """The start, which has the first diagnostics, and the end, which has the crash."""
    if len(output) <= limit:
        return output
    head, tail = output[: limit // 4], output[-limit * 3 // 4 :]
    return head.rpartition("\n")[0] + "\n...\n" + tail.partition("\n")[2]
