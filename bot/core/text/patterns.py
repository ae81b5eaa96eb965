"""Linear-time patterns for text that strangers wrote."""

from functools import cached_property
from typing import Any, Literal, Protocol, cast

import re2


class PatternMatch(Protocol):
    def __getitem__(self, group: int | str) -> Any: ...
    def __bool__(self) -> Literal[True]: ...
    def start(self) -> int: ...
    def end(self) -> int: ...


class Pattern:
    """An RE2 pattern, compiled on first use so that a short run pays only for those it needs."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _compiled(self) -> Any:
        return re2.compile(self.source)

    def search(self, text: str) -> PatternMatch | None:
        return cast("PatternMatch | None", self._compiled.search(text))

    def match(self, text: str) -> PatternMatch | None:
        return cast("PatternMatch | None", self._compiled.match(text))

    def occurs_in(self, text: str) -> bool:
        """Like `search`, and quicker, since offsets in bytes need no converting."""
        return self._compiled.search(text.encode()) is not None

    def sub(self, replacement: str, text: str) -> str:
        return cast("str", self._compiled.sub(replacement, text))


def any_of(sources: list[str] | tuple[str, ...]) -> str:
    return f"(?:{'|'.join(sources)})"
