"""Turning a stranger's text into Markdown that only shows it: no ping, link, slash command or private detail."""

import re

from bot.core.text.redaction import defuse, without_slash_commands

_LONGEST_SPAN = 200
_REDACTION_MARGIN = 400  # Read past a cut, so that a token which straddles it is still recognised.
_ELLIPSIS = "\u2026"

_BACKTICKS = re.compile(r"`+")
_PLAIN_WORD = re.compile(r"(?!(?i:gh)-|[0-9a-fA-F]{7})\(?(?:[A-Za-z][A-Za-z0-9'+-]*+|\d{1,6}%?)?\)?[,;:.]?")


def one_line(text: str, limit: int = _LONGEST_SPAN) -> str:
    line = defuse(" ".join(text[: limit + _REDACTION_MARGIN].split()))
    return line if len(line) <= limit else line[: limit - 1].rstrip() + _ELLIPSIS


def code(text: str) -> str:
    """Any text as one inline code span."""
    line = one_line(text).strip() or " "
    if "`" not in line:
        return f"`{line}`"
    ticks = _longer_than_any_in(line, at_least=2)
    return f"{ticks} {line} {ticks}"


def prose(text: str) -> str:
    """A phrase with backticks round its quotations. Any other word that Markdown could act on becomes code too."""
    parts = one_line(text, 2 * _LONGEST_SPAN).split("`")
    pieces: list[str] = []
    for index, part in enumerate(parts):
        if index % 2:
            pieces.append(code(part))
        else:
            pieces += (word if _PLAIN_WORD.fullmatch(word) else code(word) for word in part.split())
    return "".join(piece if piece in ",;:.)" else f" {piece}" for piece in pieces).lstrip()


def fence(text: str, language: str = "text") -> str:
    """A code block of text that is already defused."""
    ticks = _longer_than_any_in(text, at_least=3)
    return f"{ticks}{language}\n{without_slash_commands(text)}\n{ticks}"


def listing(items: list[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _longer_than_any_in(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
