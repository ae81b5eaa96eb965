"""Linear-time patterns for text that strangers wrote."""

import re
from functools import cached_property
from typing import Any, cast

import re2


class Pattern:
    """An RE2 pattern, compiled on first use so that a short run pays only for those it needs."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _compiled(self) -> re.Pattern[Any]:
        return cast("re.Pattern[Any]", re2.compile(self.source))  # RE2 has no types, but copies `re`'s interface.

    def search(self, text: str) -> re.Match[str] | None:
        return self._compiled.search(text)

    def match(self, text: str) -> re.Match[str] | None:
        return self._compiled.match(text)

    def occurs_in(self, text: str) -> bool:
        """Like `search`, and quicker, since offsets in bytes need no converting."""
        return self._compiled.search(text.encode()) is not None

    def sub(self, replacement: str, text: str) -> str:
        return cast("str", self._compiled.sub(replacement, text))


def any_of(sources: list[str] | tuple[str, ...]) -> str:
    return f"(?:{'|'.join(sources)})"
