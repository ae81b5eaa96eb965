"""A command that should show the failure, with its input."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.core.invocation import Invocation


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
    test: str | None = None  # The input, if it is a test in the project's tree: its path from the root.
    contrast: Contrast | None = None

    @property
    def digest(self) -> str:
        """Of what a run is given, and nothing else. Stored runs are found by it, so it must never change."""
        stages = [[stage.tool, stage.arguments, stage.environment] for stage in self.stages]
        return hashlib.sha256(json.dumps([stages, sorted(self.files.items())]).encode()).hexdigest()[:32]
