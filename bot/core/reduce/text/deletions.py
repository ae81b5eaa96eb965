"""Deleting statements, elements of lists, brackets and runs of tokens."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from bot.core.reduce.drafts import Draft, chunks
from bot.core.reduce.text.tokens import TOKEN, Edit, Item, all_groups, cut_element, edited, levels, list_elements

LONGEST_RUN = 4
INDENT = "  "
# After a closing brace, these carry on the same statement.
CONTINUATIONS = (";", ",", "(", "else", "catch")


def comments(text: str) -> Iterator[Draft[str]]:
    yield edited(text, [(*found.span(), "") for found in TOKEN.finditer(text) if found[0].startswith(("//", "/*"))])


def indentation(text: str) -> Iterator[Draft[str]]:
    """Move each line left to the depth of its braces."""
    edits = []
    for depth, level in enumerate(levels(text)):
        for item in (item for group in level if group.token == "{" for item in group.children or ()):
            edits += _indent(text, item.start, depth)
            if item.children is not None:
                edits += _indent(text, item.end - 1, depth)
    yield edited(text, edits)


def _indent(text: str, position: int, depth: int) -> list[Edit]:
    start = position
    while start and text[start - 1] == " ":
        start -= 1
    is_too_deep = text[start - 1 : start] in ("", "\n") and position - start > len(INDENT) * depth
    return [(start, position, INDENT * depth)] if is_too_deep else []


def lines(text: str) -> Iterator[Draft[str]]:
    """For languages with one instruction a line. A line takes along all that its brackets enclose."""
    return _units(text, by_line=True)


def outer_lines(text: str) -> Iterator[Draft[str]]:
    """Only whole functions and other definitions."""
    return _units(text, by_line=True, depth=1)


def statements(text: str) -> Iterator[Draft[str]]:
    """For the C family."""
    return _units(text, by_line=False)


def _units(text: str, *, by_line: bool, depth: int | None = None) -> Iterator[Draft[str]]:
    for level in islice(levels(text), depth):
        blocks = (group.children for group in level if group.token == "{" and group.children)
        units = [unit for items in blocks for unit in _split_units(text, items, by_line)]
        for removed in chunks(units):
            yield edited(text, removed)


def _split_units(text: str, items: Sequence[Item], by_line: bool) -> Iterator[Edit]:
    first = items[0]
    for item, following in pairwise(items):
        gap = text[item.end : following.start]
        if by_line or first.token.startswith("#"):
            ends = "\n" in gap and item.token != "\\"
        else:
            ends = item.token == ";" or (item.token == "{" and following.token not in CONTINUATIONS)
        if ends:
            yield first.start, item.end, ""
            first = following
    yield first.start, items[-1].end, ""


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
                yield edited(text, [(first.start, group.children[0].start, ""), (group.end - 1, group.end, "")])


def runs(text: str) -> Iterator[Draft[str]]:
    """Delete a few neighbouring tokens or groups."""
    for group in all_groups(text):
        items = group.children or ()
        for start in range(len(items)):
            for run in (items[start : start + length] for length in range(min(LONGEST_RUN, len(items) - start), 0, -1)):
                if not _unnames_value(text, run):
                    yield edited(text, [_cut_run(text, run)])


def _unnames_value(text: str, run: Sequence[Item]) -> bool:
    """LLVM would number the value by itself, and leave the reader to count."""
    names = [name.token for name, following in pairwise(run) if name.token[0] == "%" and following.token == "="]
    return any(text.find(name, run[-1].end) != text.find(f"{name} =", run[-1].end) for name in names)


def _cut_run(text: str, run: Sequence[Item]) -> Edit:
    """Leaves one space, where there were two."""
    start, end = run[0].start, run[-1].end
    if text[end : end + 1] == " " and (start == 0 or text[start - 1] in " \n([<"):
        end += 1
    elif text[start - 1 : start] == " " and text[end : end + 1] in tuple(",;)]>"):
        start -= 1
    return start, end, ""


def repeated_words(text: str) -> Iterator[Draft[str]]:
    """Delete a word everywhere at once, with the brackets after it: an attribute, say, or a template's arguments."""
    words: dict[tuple[str, int], list[Edit]] = {}
    for group in all_groups(text):
        items = group.children or ()
        for index, item in enumerate(items):
            if item.token[0].isalpha():
                words.setdefault((item.token, 1), []).append(_cut_run(text, [item]))
                if (after := items[index + 1 : index + 2]) and after[0].children is not None:
                    words.setdefault((item.token, 2), []).append(_cut_run(text, after))
    return (edited(text, edits) for edits in words.values() if len(edits) > 1)
