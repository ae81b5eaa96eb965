"""Finding the stack traces in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from bot.core.frames import formats
from bot.core.frames.formats import Format, RawFrame
from bot.core.plugins import declared_in

# A trace goes on over this much other text if its numbers keep rising, and over this many lines if it has none.
_WIDEST_GAP = 6000
_MOST_LINES_BETWEEN = 2
_MOST_LINES_BETWEEN_PYTHON = 14


class _FrameLine(NamedTuple):
    start: int
    number: int | None
    match: re.Match[str]
    format: Format


@dataclass(slots=True)
class Trace:
    """A run of frame lines. They are read only on demand, since most of a trace is never needed."""

    lines: list[_FrameLine] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.lines[0].start

    @property
    def end(self) -> int:
        return self.lines[-1].match.end() - 1

    @property
    def format(self) -> Format:
        return self.lines[0].format

    def frames(self, *, reverse: bool = False) -> Iterator[RawFrame]:
        return (line.format.read(line.match) for line in (reversed(self.lines) if reverse else self.lines))


@cache
def _formats() -> tuple[tuple[re.Pattern[str], Format], ...]:
    return tuple((re.compile(each.pattern, re.MULTILINE), each) for each in declared_in(formats, "FORMATS"))


def find_traces(text: str) -> list[Trace]:
    text = f"\n{text}"
    lines = {
        match.start(): _FrameLine(
            match.start(), int(match["number"]) if "number" in pattern.groupindex else None, match, each
        )
        for pattern, each in _formats()
        for match in pattern.finditer(text)
    }
    traces: list[Trace] = []
    for _, line in sorted(lines.items()):
        # gdb shows frame 0 when the program stops, and again in the backtrace.
        if line.number == 0 and traces and [above.number for above in traces[-1].lines[:2]] == [0]:
            traces.pop()
        if not traces or not _continues(traces[-1].lines[-1], line, text):
            traces.append(Trace())
        traces[-1].lines.append(line)
    return traces


def _continues(above: _FrameLine, line: _FrameLine, text: str) -> bool:
    gap_start = above.match.end()
    if line.start - gap_start > _WIDEST_GAP or above.format.is_python != line.format.is_python:
        return False
    if above.number is not None and line.number is not None:
        return line.number > above.number
    gap = text[gap_start : line.start]
    if line.format.is_python:
        return "most recent call" not in gap and gap.count("\n") <= _MOST_LINES_BETWEEN_PYTHON
    return gap.count("\n") <= _MOST_LINES_BETWEEN
