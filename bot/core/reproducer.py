"""A command that should show the failure, with its input."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.core.invocation import Invocation
from bot.core.scripts import INTERPRETER, framework_of


@dataclass(frozen=True, slots=True)
class Contrast:
    """The flags by which the failing command differs from one that the reporter says works."""

    fails_with: tuple[str, ...]
    works_with: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reproducer:
    stages: tuple[Invocation, ...]  # A pipe.
    files: Mapping[str, str] = field(default_factory=dict)  # Plain names, with no folder.
    missing_files: tuple[str, ...] = ()  # Named by the command, but not in the thread.
    assembled: bool = False  # Put together from prose, not copied from a command line.
    test: str | None = None  # The input, if it is a test in the project's tree: its path from the root.
    contrast: Contrast | None = None
    steps: tuple[Invocation, ...] = ()  # Run first, to make files that the pipe reads.
    binaries: Mapping[str, str] = field(default_factory=dict)  # Attached files, in Base64.
    guessed: bool = False  # The tool or a flag is not the thread's, so it is shown only if a run bears it out.
    mended: bool = False  # Its input is not quite the thread's, so it must be shown whole.

    @property
    def framework(self) -> str | None:
        """The project that it needs, if it is a Python script that imports one."""
        first = self.stages[0]
        is_plain = first.tool == INTERPRETER and not self.steps
        texts = (self.files[word] for word in first.arguments if word in self.files) if is_plain else iter(())
        return framework_of(next(texts, ""))

    @property
    def is_script(self) -> bool:
        return self.framework is not None

    @property
    def tools(self) -> set[str]:
        """Those that a build must have. It may lack a later stage's."""
        return {command.tool for command in (*self.steps, self.stages[0])}.union(filter(None, [self.framework]))

    @property
    def size(self) -> int:
        return sum(map(len, (*self.files.values(), *self.binaries.values())))

    @property
    def digest(self) -> str:
        """Of what a run is given, and nothing else. Stored runs are found by it, so it must never change."""
        stages, steps = ([[c.tool, c.arguments, c.environment] for c in each] for each in (self.stages, self.steps))
        given = [stages, sorted(self.files.items()), *filter(None, (steps, sorted(self.binaries.items())))]
        return hashlib.sha256(json.dumps(given).encode()).hexdigest()[:32]
