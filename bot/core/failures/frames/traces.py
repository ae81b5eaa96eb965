"""Finding the stack traces in a text."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from bot.core.failures.frames import formats
from bot.core.failures.frames.formats import RawFrame, TraceFormat
from bot.core.plugins import declared_in
from bot.core.text.patterns import any_of

# A trace goes on over this much other text if its numbers keep rising, and over this many lines if it has none.
_WIDEST_GAP = 6000
_MOST_LINES_BETWEEN = 2
_MOST_LINES_BETWEEN_PYTHON = 14
_LONGEST_FRAME = 100_000

_INDENT = r"[ \t]{0,16}+"
_NUMBER = re.compile(r"[ \t*#-]*+(?:frame #?)?(\d{1,6}+)[ \t:.]")
_NAMED_GROUP = re.compile(r"\(\?P<\w++>")


class _FrameLine(NamedTuple):
    start: int
    end: int
    number: int | None
    format: TraceFormat


@dataclass(slots=True)
class Trace:
    """A run of frame lines. They are read only on demand, since most of a trace is never needed."""

    text: str
    lines: list[_FrameLine]

    @property
    def start(self) -> int:
        return self.lines[0].start

    @property
    def end(self) -> int:
        return self.lines[-1].end

    @property
    def format(self) -> TraceFormat:
        return self.lines[0].format

    @property
    def last_line(self) -> str:
        return self.text[self.lines[-1].start : self.end].strip()

    def frames(self, *, reverse: bool = False) -> Iterator[RawFrame]:
        for start, end, _, each in reversed(self.lines) if reverse else self.lines:
            if match := _compiled(each.pattern).match(self.text, start, min(end, start + _LONGEST_FRAME)):
                read = each.read(match)
                yield from read if isinstance(read, list) else [read]


@cache
def known_formats() -> tuple[TraceFormat, ...]:
    return declared_in(formats, "FORMATS")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_INDENT}(?:{pattern})", re.MULTILINE)


@cache
def _any_frame() -> re.Pattern[str]:
    """One pass finds frames of every format. Group N is the whole frame, if it is of the Nth format."""
    patterns = (_NAMED_GROUP.sub("(?:", each.pattern) for each in known_formats())
    return re.compile(rf"\n{_INDENT}{any_of([f'({pattern})' for pattern in patterns])}", re.MULTILINE)


def find_traces(text: str, breaks: Sequence[int] = (), seams: Sequence[int] = ()) -> list[Trace]:
    """The traces of a text. None runs across a break, and only an unbroken one across a seam. Both lists rise."""
    traces: list[Trace] = []
    for line in _frame_lines(text):
        # gdb shows frame 0 when the program stops, and again in the backtrace.
        if line.number == 0 and traces and [above.number for above in traces[-1].lines[:2]] == [0]:
            traces.pop()
        if traces and _continues(traces[-1].lines[-1], line, text, breaks, seams):
            traces[-1].lines.append(line)
        else:
            traces.append(Trace(text, [line]))
    return traces


def _frame_lines(text: str) -> Iterator[_FrameLine]:
    known = known_formats()
    # A pattern that starts with a newline is searched many times faster than one that starts with `^`.
    for match in _any_frame().finditer(f"\n{text}"):
        start, end = match.span()
        number = _NUMBER.match(text, start)
        yield _FrameLine(start, end - 1, int(number[1]) if number else None, known[(match.lastindex or 1) - 1])


def _continues(above: _FrameLine, line: _FrameLine, text: str, breaks: Sequence[int], seams: Sequence[int]) -> bool:
    if line.start - above.end > _WIDEST_GAP or above.format.is_python != line.format.is_python:
        return False
    if above.format.needs_message != line.format.needs_message:
        return False
    if line.start > above.end + 1:
        is_next_frame = above.number is not None and line.number == above.number + 1
        if _lies_between(breaks, above, line) or (_lies_between(seams, above, line) and not is_next_frame):
            return False
    if above.number is not None and line.number is not None:
        return line.number > above.number
    gap = text[above.end : line.start - 1]
    if line.format.is_python:
        return "most recent call" not in gap and gap.count("\n") <= _MOST_LINES_BETWEEN_PYTHON
    return gap.count("\n") <= _MOST_LINES_BETWEEN


def _lies_between(positions: Sequence[int], above: _FrameLine, line: _FrameLine) -> bool:
    return bisect(positions, above.end) != bisect(positions, line.start - 1)
