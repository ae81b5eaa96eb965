"""Splitting a post into code and prose as its author meant it.

A CommonMark parser will not do: it drops text on a fence's opening line, misses a fence that opens after a sentence or
closes on a line of code, and on its own takes longer than the whole of extraction.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from bot.core.text.damage import clean_code, clean_prose, decode_entities

_OPENER = re.compile(r"```(?<!````)`*+|~~~(?<!~~~~)~*+|<pre(?: [^<>\n]{0,200}+)?>")
_TWO_WORD_LABEL = r"(?i:(?<=llvm)|(?<=mlir)|(?<=c\+\+)|(?<=cpp)|(?<=`c)|(?<=python)|(?<=fortran)) [\w.+-]{1,60}+"
_LABEL_OPTIONS = rf"[,:][\w,.=-]{{0,60}}+| \w{{1,20}}+=\S{{0,200}}+|{_TWO_WORD_LABEL}"
_LANGUAGE = re.compile(rf"[ \t]*+([A-Za-z][\w+#.-]{{0,20}}+)?(?:{_LABEL_OPTIONS})?[ \t]*+")
_MARGIN = re.compile(r"[ \t>]*+")
_CODE_TAG = re.compile(r"</?code(?: [^<>\n]{0,200}+)?>")
_INDENTED = re.compile(r"\n\n((?:(?: {4}|\t)[^\n]*+\n++)++)")
_LONGEST_MARGIN = 80
_UNFINISHED_CODE = tuple("{};,")


class Piece(NamedTuple):
    text: str
    is_code: bool
    language: str | None = None


def split_post(text: str) -> Iterator[Piece]:
    """Yield a post's code and prose in order, with pasting damage undone."""
    text += "\n"
    prose_start = position = line_end = 0
    while opener := _OPENER.search(text, position):
        if line_end < opener.end():
            line_end = text.index("\n", opener.end())
        if opener[0].startswith("<"):
            code, position = _read_preformatted(text, opener)
        else:
            code, position = _read_fence(text, opener, line_end)
        if code:
            yield from _split_prose(text[prose_start : opener.start()])
            yield code
            prose_start = position
    yield from _split_prose(text[prose_start:])


def _read_preformatted(text: str, opener: re.Match[str]) -> tuple[Piece | None, int]:
    if text.endswith("`", 0, opener.start()):
        return None, opener.end()
    end = text.find("</pre>", opener.end())
    end = len(text) if end < 0 else end
    code = decode_entities(_CODE_TAG.sub("", text[opener.end() : end]))
    return Piece(clean_code(code), is_code=True), end + len("</pre>")


def _read_fence(text: str, opener: re.Match[str], line_end: int) -> tuple[Piece | None, int]:
    """The block that a run of backticks or tildes opens, if it opens one, and where to go on reading."""
    fence, start = opener[0], opener.end()
    margin = text[max(opener.start() - _LONGEST_MARGIN, 0) : opener.start()].rpartition("\n")[2]
    starts_line = _MARGIN.fullmatch(margin) is not None
    if (inline_end := text.find(fence, start, line_end)) >= 0:
        is_whole_line = starts_line and fence[0] == "`" and inline_end + len(fence) == line_end
        code = Piece(clean_code(text[start:inline_end]), is_code=True) if is_whole_line else None
        return code, inline_end + len(fence)
    label = _LANGUAGE.fullmatch(text, start, line_end)
    # Compilers underline with tildes, and a log whose opening fence was lost ends in a stray one.
    if fence[0] == "~" and not (starts_line and label and len(fence) <= 4 and len(margin) < 4):
        return None, start
    if not starts_line and not (label and (label[1] or margin.endswith((" ", ":", ".", ">")))):
        return None, start
    end, after = _find_closer(text, fence, line_end)
    code_text = text[line_end:end] if label else f"\n{text[start:end]}"
    if starts_line and margin:
        code_text = _remove_margin(code_text, margin)
    language = label[1].lower() if label and label[1] else None
    return Piece(clean_code(code_text[1:]), is_code=True, language=language), after


def _find_closer(text: str, fence: str, position: int) -> tuple[int, int]:
    """Where a block's text ends and where its closing fence does. An unclosed block runs to the end."""
    closers = re.compile(rf"{fence[:3]}{fence[0]}*+[ \t]*+")
    for closer in closers.finditer(text, position):
        before = text[max(closer.start() - _LONGEST_MARGIN, 0) : closer.start()].rpartition("\n")[2]
        starts_line = _MARGIN.fullmatch(before) is not None
        ends_line = text[closer.end()] == "\n"
        if len(closer[0].rstrip()) < len(fence):
            continue
        if starts_line and (fence[0] == "`" or (ends_line and len(before) < 4)):
            # A fence with a language opens the next block, where this one was never closed.
            reopens = not ends_line and _LANGUAGE.fullmatch(text[closer.end() : closer.end() + 24].partition("\n")[0])
            return closer.start() - len(before), closer.start() if reopens else closer.end()
        if ends_line and fence[0] == "`" and "```" not in before:
            return closer.start(), closer.end()
    return len(text), len(text)


def _remove_margin(code: str, margin: str) -> str:
    """Take the fence's own indentation and quote marks off each line."""
    if depth := margin.count(">"):
        indent = len(margin) - margin.rindex(">") - 1
        return re.sub(rf"\n(?: {{0,3}}>){{1,{depth}}} {{0,{max(indent, 1)}}}", "\n", code)
    return code.replace(f"\n{margin}", "\n")


def _split_prose(text: str) -> Iterator[Piece]:
    """Find the code blocks that are marked only by their indentation."""
    start = 0
    for block in _INDENTED.finditer(text):
        above = text[max(block.start() - _LONGEST_MARGIN, 0) : block.start()].rstrip()
        # Source pasted with no fence has indented stretches too, and must stay in one piece.
        if not above.endswith(_UNFINISHED_CODE) and not text.startswith(("}", "#"), block.end()):
            yield Piece(clean_prose(text[start : block.start()]), is_code=False)
            yield Piece(clean_code(textwrap.dedent(block[1])), is_code=True)
            start = block.end()
    yield Piece(clean_prose(text[start:]), is_code=False)
