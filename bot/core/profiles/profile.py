"""What is known about one compiler, indexed for look-up."""

import re
from collections.abc import Iterable, Iterator

from bot.core.profiles.area import Area
from bot.core.profiles.lookup import Names, Phrases

_PUNCTUATION = re.compile(r"[\W_]+")
_PATH_SEPARATOR = re.compile(r"[/\\]+")
_MAX_PATH_PARTS = 16


def fold(name: str) -> str:
    """Make `sparse_tensor`, `SparseTensor` and `sparse-tensor` equal."""
    return _PUNCTUATION.sub("", name).lower()


def split_path(path: str) -> list[str]:
    return _PATH_SEPARATOR.split(path.strip("/\\"))[-_MAX_PATH_PARTS:]


class Profile:
    """A compiler's components. Earlier areas win ties."""

    def __init__(self, name: str, areas: Iterable[Area]) -> None:
        self.name = name
        self._by_name: dict[str, Area] = {}
        for area in areas:
            self._by_name.setdefault(area.name.lower(), area)
        self.areas = tuple(self._by_name.values())
        symbols = self._entries("symbols")
        self.symbols = Names((name, area) for name, area in symbols if not name.startswith("*"))
        self.infixes = [(name.strip("*"), area) for name, area in symbols if name.startswith("*")]
        self.passes = Names(self._entries("passes"), fold)
        self.dialects = {fold(name): area for name, area in reversed(self._entries("dialects"))}
        self.ops = {fold(name): area for name, area in reversed(self._entries("ops"))}
        self.calls = self._entries("calls")
        self.targets = Names(((f"{name}*", area) for name, area in self._entries("targets")), fold)
        self.tools = Names(self._entries("tools"))
        self.words = {fold(name): area for name, area in reversed(self._entries("words"))}
        self.phrases = Phrases(self._entries("phrases"))
        self.patterns = self._entries("patterns")
        self._paths: dict[str, list[tuple[list[str], Area]]] = {}  # By last part, longest first.
        paths = [(split_path(path), area) for path, area in self._entries("paths")]
        for parts, area in sorted(paths, key=lambda entry: -len(entry[0])):
            self._paths.setdefault(parts[-1], []).append((parts, area))

    def area(self, name: str) -> Area | None:
        return self._by_name.get(name.lower())

    def lineage(self, area: Area) -> Iterator[Area]:
        """The area, then its parent, and so on."""
        current: Area | None = area
        while current:
            yield current
            current = self.area(current.parent) if current.parent else None

    def area_of_path(self, parts: list[str]) -> Area | None:
        """The match that ends deepest in the path, since its first folders are only where the reporter built."""
        for end in range(len(parts), 0, -1):
            for wanted, area in self._paths.get(parts[end - 1], ()):
                if parts[max(end - len(wanted), 0) : end] == wanted:
                    return area
        return None

    def _entries(self, field: str) -> list[tuple[str, Area]]:
        return [(name, area) for area in self.areas for name in getattr(area, field)]
