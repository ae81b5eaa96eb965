"""Splitting compiler syntax at separators that no bracket or string encloses."""

import re
from collections.abc import Iterator

CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
STRING = r'"(?:[^"\\\n]|\\.)*+"?'  # Possessive, and the closing quote is optional, so it never backtracks.
NOT_A_BRACKET = r"->|[<>]= "
MARK = re.compile(rf"{STRING}|{NOT_A_BRACKET}|[][(){{}}<>,; ]")
DEPTH_CHANGE = dict.fromkeys(CLOSERS, 1) | dict.fromkeys(CLOSERS.values(), -1)


def find_outside(text: str, mark: str) -> Iterator[int]:
    """Where `mark`, which is a comma, semicolon, space or opening bracket, stands at the outermost level."""
    depth = 0
    for found in MARK.finditer(text):
        if depth == 0 and found[0] == mark:
            yield found.start()
        depth += DEPTH_CHANGE.get(found[0], 0)


def split_outside(text: str, separator: str) -> list[str]:
    """The parts that are not blank, stripped."""
    cuts = list(find_outside(text, separator))
    parts = (text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True))
    return [part for part in parts if part]
