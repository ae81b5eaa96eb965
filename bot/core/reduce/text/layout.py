"""Laying out what deleting has left, as a person would write it. Only white space changes."""

import re

from bot.core.reduce.text.deletions import split_units
from bot.core.reduce.text.tokens import TOKEN, all_groups

INDENT = "  "
LONG_LINE = 80
OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")
DIRECTIVE_OR_TOKEN = re.compile(rf"#(?:\\\n|[^\n])*+|{TOKEN.pattern}")
LABEL = re.compile(r"\^\w|[\w.$-]++:$", re.MULTILINE)


def laid_out(text: str, *, by_line: bool) -> str:
    """`by_line` keeps the line breaks, as IR has one instruction a line. The C family gets one statement a line."""
    starts = set() if by_line else _statement_starts(text)
    lines: list[str] = []
    depths: list[int] = []  # Of the line that each open bracket is on.
    depth, previous, end = 0, "", 0
    for found in (TOKEN if by_line else DIRECTIVE_OR_TOKEN).finditer(text):
        token, gap = found[0], text[end : found.start()]
        is_label = LABEL.match(text, found.start()) is not None
        stays_broken = by_line or not lines or len(lines[-1]) > LONG_LINE or previous.startswith(("#", "//", ":"))
        if not lines or found.start() in starts or ("\n" in gap and (stays_broken or token[0] == "#")):
            depth = depths[-1] + (token not in CLOSING and not is_label) if depths else 0
            lines.append(INDENT * depth)
        elif gap and previous not in ("(", "[") and token not in (",", ";", ")", "]") and previous + token != "{}":
            lines[-1] += " "
        lines[-1] += token
        if token in OPENING:
            depths.append(depth)
        elif token in CLOSING and depths:
            depth = depths.pop()
        previous, end = token, found.end()
    return "".join(f"{line}\n" for line in lines)


def _statement_starts(text: str) -> set[int]:
    """And the closing braces of blocks. Braces with no statement in them, such as an initialiser's, are no block."""
    whole, *groups = all_groups(text)
    blocks = [group for group in groups if group.token == "{" and text.find(";", group.start, group.end) > 0]
    units = (unit for block in (whole, *blocks) for unit in split_units(text, block.children or (), by_line=False))
    return {unit[0].start for unit in units} | {block.end - 1 for block in blocks}
