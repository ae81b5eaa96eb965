"""Deleting statements, elements of lists, brackets and runs of tokens."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from bot.core.reduce.drafts import Draft, chunks
from bot.core.reduce.text.names import C_KEYWORDS
from bot.core.reduce.text.tokens import TOKEN, Item, all_groups, cut_element, edited, levels, list_elements

LONGEST_RUN = 4
CONTINUATIONS = (";", ",", "(", "{", "else", "catch")  # These carry on a statement that seems to have ended.
TYPE_KEYWORDS = frozenset({"struct", "class", "union", "enum"})
NAME = re.compile(r"[%@#!]?[A-Za-z_][\w$]*+|%\d++")
# Without these, two statements would merge, or LLVM would number a value by itself and leave the reader to count.
STATEMENT_PART = re.compile(r"[;\n]|%[\w.$]++ =")
# What holds a block together although nothing names it.
STRUCTURAL = re.compile(r"#[ \t]*+(?:if|el|endif|include)|(?:co_)?return\b|using namespace|[\w.]*\.(?:return|yield)\b")


def comments(text: str) -> Iterator[Draft[str]]:
    yield edited(text, [(*found.span(), "") for found in TOKEN.finditer(text) if found[0].startswith(("//", "/*"))])


def lines(text: str, depth: int | None = None) -> Iterator[Draft[str]]:
    """For languages with one instruction a line. A line takes along all that its brackets enclose."""
    return (_without(text, removed) for removed in _chunks_of_units(text, by_line=True, depth=depth))


def statements(text: str) -> Iterator[Draft[str]]:
    """For the C family."""
    return (_without(text, removed) for removed in _chunks_of_units(text, by_line=False))


def unused_units(text: str, *, by_line: bool = False) -> Iterator[Draft[str]]:
    """Only those that introduce no name that is used later, for where no compiler can say what is valid."""
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    for found in TOKEN.finditer(text):
        for name in NAME.findall(found[0]):
            first.setdefault(name, found.start())
            last[name] = found.start()
    keywords = C_KEYWORDS.split()

    def last_use(unit: Sequence[Item]) -> int:
        """Of the names that it introduces. Those in the braces of an enum or a namespace are seen outside too."""
        is_open = any(item.token in ("enum", "namespace", "extern") for item in unit)
        items = [*unit, *(child for item in unit if is_open for child in item.children or ())]
        new = (item.token for item in items if first.get(item.token) == item.start and item.token not in keywords)
        return max((last[name] for name in new), default=0)

    for removed in _chunks_of_units(text, by_line):
        if all(last_use(unit) < removed[-1][-1].end and not STRUCTURAL.match(text, unit[0].start) for unit in removed):
            yield _without(text, removed)


def _chunks_of_units(text: str, by_line: bool, depth: int | None = None) -> Iterator[Sequence[Sequence[Item]]]:
    for level in islice(levels(text), depth):
        blocks = (group.children or () for group in level if group.token == "{")
        yield from chunks([unit for items in blocks for unit in split_units(text, items, by_line=by_line)])


def _without(text: str, units: Sequence[Sequence[Item]]) -> Draft[str]:
    return edited(text, [(unit[0].start, unit[-1].end, "") for unit in units])


def split_units(text: str, items: Sequence[Item], *, by_line: bool) -> Iterator[Sequence[Item]]:
    """The lines or the statements of one block."""
    start = 0
    for index, (item, following) in enumerate(pairwise(items), 1):
        if by_line or items[start].token.startswith(("#", "//")):
            ends = "\n" in text[item.end : following.start] and item.token != "\\"
        elif item.token == "{":
            words = {each.token for each in items[start:index]}
            awaits_more = "do" in words or ("(" not in words and not words.isdisjoint(TYPE_KEYWORDS))
            ends = not awaits_more and following.token not in CONTINUATIONS
        else:
            ends = item.token == ";" and following.token != "else"
        if ends:
            yield items[start:index]
            start = index
    if items:
        yield items[start:]


def brackets(text: str) -> Iterator[Draft[str]]:
    """Empty each group, drop each of its elements, and take away the brackets with what introduces them."""
    for parent in all_groups(text):
        items = parent.children or ()
        for index, group in enumerate(items):
            if group.children is not None:
                yield edited(text, [(group.start + 1, group.end - 1, "")])
            if not group.children:
                continue
            if len(elements := list_elements(group)) > 1:
                yield from (edited(text, [cut_element(elements, element)]) for element in range(len(elements)))
            for first in items[max(index - 2, 0) : index + 1]:
                if "\n" not in text[first.start : group.start]:
                    yield edited(text, [(first.start, group.children[0].start, ""), (group.end - 1, group.end, "")])


def runs(text: str) -> Iterator[Draft[str]]:
    """Delete a few neighbouring tokens or groups of one statement."""
    for group in all_groups(text):
        items = group.children or ()
        for start in range(len(items)):
            for run in (items[start : start + length] for length in range(min(LONGEST_RUN, len(items) - start), 0, -1)):
                if not STATEMENT_PART.search(text, run[0].start, run[-1].end):
                    yield _without(text, [run])
