"""Undoing what terminals, CI systems, mail and Markdown do to text on its way into an issue.

Each pattern repeats only possessively or within a bound, so all of them run in linear time.
"""

import html
import re
from collections import Counter
from itertools import pairwise

from bot.core.text.patterns import Pattern, any_of

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-9;?]{0,40}+[A-Za-z]|\(B|\]8;[^\x1b\x07\n]{0,2000}+(?:\x07|\x1b\\))")
# A colour code whose escape character was lost, or spelled out by a pager, but not one in a string of source code.
_NOT_IN_SOURCE = r"(?<!\\033)(?<!\\x1[bB])(?<!\\e)"
_COLOUR_CODE = r"\[(?:[0-9]{1,2}(?:;[0-9]{1,3}){0,5}m(?!\])|(?<=m\[)K)"
_SPELLED_COLOUR = re.compile(rf"(?:\^\[|\u241b|\ufffd)?{_NOT_IN_SOURCE}{_COLOUR_CODE}")
_COLOUR_RESET = "[0m"
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]")
_INVISIBLE_ENTITY = re.compile(r"&(?:amp;)?(?:#820[345]|#x200[bBcCdD]|ZeroWidthSpace|zwn?j);")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
_DATE_TIME = rf"\d{{4}}-\d\d-\d\d[T ]{_TIME}(?:Z|[+-]\d\d:?\d\d)?"
_TIMESTAMP = re.compile(rf"(\n(?:> ){{0,4}}+)(?:{_DATE_TIME}|\[{_DATE_TIME}\]|\[{_TIME}\]|{_TIME})(?: |(?=\n))")

_LOG_PREFIXES = (
    r"[ ]{0,8}# \|(?: |(?=\n))",  # lit
    r"[ ]{0,8}\[build\] ",  # CMake Tools
    r"[ ]{0,8}\d{1,3}>",  # MSBuild
    r"E(?: {3}|(?=\n))",  # pytest
    r"#\d{1,3} \d{1,5}\.\d{1,3} ",  # BuildKit
    r"##\[error\]",  # GitHub Actions
)
_LOG_PREFIX = re.compile(rf"\n(?:{'|'.join(_LOG_PREFIXES)})++")
_QUOTE_MARK = re.compile(r"\n(?:[ ]{0,3}> ?)++")
_LOG_LINE_STARTS = ("error: ", "E   ")
# Text that is common in logs and all but unknown in source code, which must not be mended as a log.
_LOG_MARKS = (
    ": error: ",
    "LLVM ERROR:",
    "==ERROR: ",
    "Stack dump",
    "Assertion `",
    "Assertion '",
    "Assertion failed: ",
    "Traceback (most",
    "UNREACHABLE executed",
    "] Check failed",
    "failed to legalize operation",
    "panicked at ",
    "' FAILED *",
    "Fatal Python error",
    "fatal internal error: ",
    *(f"\n{start}" for start in _LOG_LINE_STARTS),
    ")[0x",
)
_NUMBERED_FRAME = re.compile(r"#\d{1,3}:? {1,2}0x[0-9a-f]{8}")

_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|nbsp|#\d{2,4}|#x[0-9a-fA-F]{2,4});")
_MARKDOWN_ESCAPE = re.compile(r"\\(?:([`*_#<>\[\]~|])|(?<=\d\\)(\.)(?=\s))")
_PYTHON_BYTES = re.compile(r"b'(?<![\w'\\]b')((?:[^'\\\n]|\\.)*+)(?<=\\n)'")
_BYTES_ESCAPE = re.compile(r"\\([nt'\\])")
_LINE_BREAK_TAG = re.compile(r"<br ?/?>")
_WRAPPER_TAG = re.compile(r"</?(?:details|summary|code|blockquote|strong|samp|tt)(?: open)?>|</[pb]>|(?<=\n)<[pb]>")
_BOLD = re.compile(r"\*\*(?<![\w*>)]\*\*)(?=[^\s*,)])((?:[^*\n]|\*(?!\*)){1,2000}+)(?<! )\*\*(?!\*)")

# Output that always starts a line, wherever it is found.
_LINE_OPENERS = (
    re.compile(r"#(?<!\n#)(?<!\n #)\d{1,3} {1,2}0x[0-9a-fA-F]{8}"),
    re.compile(r"P(?:LEASE submit a bug report|lease report issues to)"),
    re.compile(r"TensorFlow crashed, please"),
    re.compile(r"Stack dump:"),
)
_PADDING = re.compile(" " * 40 + " *+")
_DEEPEST_INDENT = 12
_LINE_START = re.compile(r" {0,8}(?:#?\d{1,3}[ .\t]|[@#$] |PLEASE|Stack dump|File \"|frame #)")
# A line that ends inside one of these words was wrapped, however few others were.
_UNBROKEN = (
    "Assertion `",
    "Assertion '",
    "Assertion failed: ",
    "' failed.",
    "UNREACHABLE executed at ",
    "] Check failed: ",
    "LLVM ERROR: ",
    "failed to legalize operation '",
)
_BROKEN_WORD = Pattern(
    any_of(
        [
            f"{re.escape(words[:cut])}\n{re.escape(words[cut:])}"
            for words in _UNBROKEN
            for cut in range(1, len(words))
            if words[cut - 1 : cut + 1].isalpha()
        ]
    )
)
_QUOTE_ON_NEXT_LINE = re.compile(r": Assertion ?\n ?(?=[`'])")
_NARROWEST_TERMINAL = 72
_FEWEST_WRAPPED_LINES = 3
_REPEATED_START = 8  # Lines that start alike are a flood of one message.


def clean_characters(text: str) -> str:
    """Drop what nobody typed and nobody can see, and CI timestamps. Safe for source code."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = _LONE_SURROGATE.sub("\ufffd", _INVISIBLE.sub("", text)).replace("\u00a0", " ")
    text = _INVISIBLE_ENTITY.sub("", _ESCAPE_SEQUENCE.sub("", text)).replace("\0", "")
    if _COLOUR_RESET in text:
        text = _SPELLED_COLOUR.sub("", text)
    return _TIMESTAMP.sub(r"\1", f"\n{text}\n")[1:-1]


def clean_prose(text: str) -> str:
    """Read text outside code blocks as Markdown shows it, but keep the `<T>` and `__` that Markdown would eat."""
    text = unquote(text)
    if "<" in text:
        text = _WRAPPER_TAG.sub("", _LINE_BREAK_TAG.sub("\n", text))
    text = _MARKDOWN_ESCAPE.sub(r"\1\2", _BOLD.sub(r"\1", text))
    return _clean_if_log(decode_entities(text))


def clean_code(text: str) -> str:
    """Mend a code block that holds a log. Source code is left as it is, unless all of it was escaped as HTML."""
    if "<" not in text and "&" in text and text.count("&") == len(_ENTITY.findall(text)):
        text = decode_entities(text)
    return _clean_if_log(text)


def decode_entities(text: str) -> str:
    """Decode HTML entities. Unlike `html.unescape`, this needs the semicolon, so `a&&notify` survives."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\u00a0", " "), text)


def unquote(text: str) -> str:
    """Remove block quote marks."""
    return _strip_prefix(_QUOTE_MARK, text)


def _clean_if_log(text: str) -> str:
    text = _join_broken_words(text)
    if not _is_log(text):
        return text
    if _starts_most_lines(">", text):
        text = unquote(text)
    if "\\n" in text:
        text = _PYTHON_BYTES.sub(_as_printed, text)
    text = decode_entities(_strip_prefix(_LOG_PREFIX, text))
    return _split_glued_lines(_join_wrapped_lines(text))


def _as_printed(literal: re.Match[str]) -> str:
    """Python shows a tool's captured output as one literal, with escapes."""
    return "\n" + _BYTES_ESCAPE.sub(lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), literal[1]) + "\n"


def _is_log(text: str) -> bool:
    has_mark = any(mark in text for mark in _LOG_MARKS) or text.lstrip("\n").startswith(_LOG_LINE_STARTS)
    return has_mark or bool(_NUMBERED_FRAME.search(text)) or _starts_most_lines("# |", text)


def _starts_most_lines(prefix: str, text: str) -> bool:
    count = text.count(f"\n{prefix}") + text.startswith(prefix)
    return count > 0 and count * 2 >= sum(1 for line in text.split("\n") if line)


def _strip_prefix(prefix: re.Pattern[str], text: str) -> str:
    # A pattern that starts with a newline is searched many times faster than one that starts with `^`.
    return prefix.sub("\n", f"\n{text}\n")[1:-1]


def _split_glued_lines(text: str) -> str:
    for opener in _LINE_OPENERS:
        text = opener.sub(_on_own_line, text)
    return _PADDING.sub(_break_at_padding, text)


def _break_at_padding(padding: re.Match[str]) -> str:
    """Some terminals copy the blank end of each row, and no newline."""
    is_indent = padding.string[max(padding.start() - 1, 0)].isspace()
    return padding[0] if is_indent or padding.string.startswith(("0x", "Traceback"), padding.end()) else "\n"


def _on_own_line(opener: re.Match[str]) -> str:
    start = opener.start()
    before = opener.string[max(start - _DEEPEST_INDENT, 0) : start].rstrip(" \t")
    starts_line = before.endswith("\n") or (not before and start <= _DEEPEST_INDENT)
    return opener[0] if starts_line else f"\n{opener[0]}"


def _join_wrapped_lines(text: str) -> str:
    """Undo a terminal's hard wrap, which shows as many lines of exactly the greatest width."""
    lines = text.split("\n")
    widths = Counter(map(len, lines))
    width = max(widths)
    if width < _NARROWEST_TERMINAL or widths[width] < _FEWEST_WRAPPED_LINES:
        return text
    joints = _joints(lines, width)
    return _joined(lines, joints) if sum(joints) * 2 > widths[width] else text


def _join_broken_words(text: str) -> str:
    """One broken word gives away the terminal's width, and so the other places where it wrapped."""
    if broken := _BROKEN_WORD.search(text):
        end = text.index("\n", broken.start())
        width = end - text.rfind("\n", 0, end) - 1
        lines = text.split("\n")
        text = _joined(lines, _joints(lines, width))
    return _QUOTE_ON_NEXT_LINE.sub(": Assertion ", text)


def _joints(lines: list[str], width: int) -> list[bool]:
    return [len(above) == width and _could_continue(above, line) for above, line in pairwise(lines)]


def _joined(lines: list[str], joints: list[bool]) -> str:
    return lines[0] + "".join(line if joint else f"\n{line}" for joint, line in zip(joints, lines[1:], strict=True))


def _could_continue(above: str, line: str) -> bool:
    return not _LINE_START.match(line) and not line.startswith(above[:_REPEATED_START])
