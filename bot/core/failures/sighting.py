"""What a family of output is given to read, and what it answers."""

from collections.abc import Callable
from enum import IntEnum, auto
from typing import Any, NamedTuple

from bot.core.failures.failure import Kind
from bot.core.text.document import Block, Document

# Only this much is read on each side of an anchor, so that a huge line costs no more than a long one.
REACH = 6000


class Rank(IntEnum):
    """Which failure is the main one when a thread has several: the lowest."""

    SANITIZER = auto()
    ASSERTION = auto()
    VERIFIER = auto()
    FATAL_ERROR = auto()
    TRACE = auto()  # A signal, with a trace or a crash banner.
    DIAGNOSTIC = auto()
    SIGNAL = auto()
    EXCEPTION = auto()
    TEST = auto()


class Sighting(NamedTuple):
    """One line that announces a failure."""

    kind: Kind
    rank: Rank
    message: str | None
    file: str | None = None  # As printed.
    line: int | None = None
    function: str | None = None
    tool: str | None = None
    template_arguments: str | None = None
    diagnostic: str | None = None
    op: str | None = None
    passes: tuple[str, ...] = ()
    identity: str | None = None  # What names the bug in the signature, where the message does not.
    is_envelope: bool = False  # Says only that something failed, and so yields to whatever says what.
    is_anyones: bool = False  # The reporter's own program could print this just as well as a compiler.

    def at(self, site: Any) -> "Sighting":
        """With the place that a match has in its groups `file` and `line`, if there is a match."""
        return self._replace(file=site["file"], line=int(site["line"])) if site else self


class Line(NamedTuple):
    """A line in which an anchor was found."""

    text: str
    start: int
    column: int  # Of the anchor.
    document: Document

    @property
    def before(self) -> str:
        return self.text[: self.column]

    @property
    def onward(self) -> str:
        """The anchor and the rest of the line."""
        return self.text[self.column :]

    @property
    def block(self) -> Block:
        return self.document.block_at(self.start)

    @property
    def is_title(self) -> bool:
        return self.start == 0 and bool(self.document.title)

    def above(self, count: int, *, across_blocks: bool = False) -> list[str]:
        """The lines above that are not blank, nearest first."""
        start = max(self.start - REACH, 0 if across_blocks else self.block.start)
        lines = self.document.text[start : self.start].rsplit("\n", 2 * count + 1)
        return [line for line in reversed(lines[-2 * count - 1 :]) if line.strip()][:count]

    def below(self, count: int) -> list[str]:
        """The lines below that are not blank, within the block."""
        start = self.start + len(self.text)
        lines = self.document.text[start : min(start + REACH, self.block.end)].split("\n", 2 * count + 1)
        return [line for line in lines[: 2 * count + 1] if line.strip()][:count]


class Shape(NamedTuple):
    anchors: tuple[str, ...]  # Literal text. Each line that holds one is read.
    read: Callable[[Line], Sighting | None]


def unquoted(text: str) -> str:
    """A message without the backticks or quotes with which prose closes it."""
    text = text.strip().removesuffix("```")
    if text.count("`") % 2 and not text.startswith("`") and "'" not in text.rpartition("`")[2]:
        text = text.rpartition("`")[0]
    if text.count('"') % 2:
        text = text.removesuffix('"')
    return text.strip()
