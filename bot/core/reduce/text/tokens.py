"""Source text as a tree of tokens and bracketed groups, and edits to it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from bot.core.reduce.brackets import CLOSERS, NOT_A_BRACKET, STRING
from bot.core.reduce.drafts import Draft

WORD = r"[%@^#!]?[\w.$]++"
CHARACTER = r"'(?:[^'\\\n]|\\.)'"
COMMENT = r"//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"
TOKEN = re.compile(rf"{COMMENT}|{STRING}|{CHARACTER}|{WORD}|(?={NOT_A_BRACKET})..|::|\S")
CUT = "\0"  # Marks where a deletion was.
# Two words meet, and not the dimensions of a shape.
GLUED = re.compile(rf'(?<=[\w"])(?<![\d?\]]x){CUT}++(?=[\w"%@])')
NEEDLESS_GAP = re.compile(rf"(?<=[^\s{CUT}]) {CUT}++(?=[ >])|(?<=<){CUT}++ |{CUT}")

Edit = tuple[int, int, str]  # Replace the text from start to end.


@dataclass(frozen=True, slots=True)
class Item:
    """A token, or a group, whose `token` is its opening bracket."""

    token: str
    start: int
    end: int
    children: tuple["Item", ...] | None = None


def read_items(text: str) -> tuple[Item, ...]:
    """A bracket that has no partner, such as a less-than sign, is a plain token."""
    items: list[Item] = []
    open_at: list[int] = []
    for found in TOKEN.finditer(text):
        token = found[0]
        while token in (")", "]", "}", ";") and open_at and items[open_at[-1]].token == "<":
            open_at.pop()
        if open_at and token == CLOSERS[items[open_at[-1]].token]:
            first = open_at.pop()
            opener, *children = items[first:]
            items[first:] = [Item(opener.token, opener.start, found.end(), tuple(children))]
            continue
        if token in CLOSERS:
            open_at.append(len(items))
        items.append(Item(token, *found.span()))
    return tuple(items)


def levels(text: str) -> Iterator[list[Item]]:
    """The groups at each depth, starting with one for the whole text."""
    groups = [Item("{", 0, len(text), read_items(text))]
    while groups:
        yield groups
        groups = [item for group in groups for item in group.children or () if item.children is not None]


def all_groups(text: str) -> list[Item]:
    return [group for level in levels(text) for group in level]


def list_elements(group: Item) -> list[Sequence[Item]]:
    """What the commas of a group separate."""
    elements: list[list[Item]] = [[]]
    for item in group.children or ():
        if item.token == ",":
            elements.append([])
        else:
            elements[-1].append(item)
    return [element for element in elements if element]


def cut_element(elements: Sequence[Sequence[Item]], index: int) -> Edit:
    """Delete an element of a list, with one of its commas."""
    if index + 1 < len(elements):
        return elements[index][0].start, elements[index + 1][0].start, ""
    return elements[index - 1][-1].end if index else elements[0][0].start, elements[index][-1].end, ""


def edited(text: str, edits: Iterable[Edit]) -> Draft[str]:
    return partial(_apply, text, edits)


def _apply(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, new in sorted(edits):
        if start >= position:  # Otherwise an earlier edit has covered it.
            pieces += (text[position:start], new or CUT)
            position = end
    marked = "".join((*pieces, text[position:]))
    return tidy(NEEDLESS_GAP.sub("", GLUED.sub(" ", marked)))


def tidy(text: str) -> str:
    """Without blank lines or spaces at the ends of lines."""
    return "".join(line.rstrip() + "\n" for line in text.split("\n") if line.strip())
