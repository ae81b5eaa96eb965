"""Backtraces from gdb and lldb, and from the sanitizers, which copy gdb's form."""

import re

from bot.core.failures.frames.formats import HEX, REST, RawFrame, TraceFormat, read_placed, split_location
from bot.core.failures.frames.names import function_name

# gdb wraps a frame between arguments, and before its place.
_WRAPPED = r"(?P<more>(?:\n {0,8}+(?:at |from |\w{1,40}+=)[^\n]*+){0,8}+)"


def _split_at(text: str) -> tuple[str, str | None, int | None]:
    symbol, at, place = text.rpartition(" at ")
    file, line = split_location(place.strip().partition(" ")[0])
    return (symbol, file, line) if at and file else (text, None, None)


def _read_gdb(match: re.Match[str]) -> RawFrame:
    text = match["rest"] + match["more"].replace("\n", " ")
    symbol, file, line = _split_at(text)
    if file:
        return RawFrame(function_name(symbol), file, line)
    symbol, found, module = text.rpartition(" from ")
    if found and " " not in module.strip():
        return RawFrame(function_name(symbol), module=module.strip())
    return read_placed(text)


def _read_lldb(match: re.Match[str]) -> RawFrame:
    symbol, file, line = _split_at(match["rest"])
    # In `OUTER [inlined] INNER at FILE:LINE`, the place is the inner function's.
    outer, _, inner = symbol.partition(" + ")[0].partition(" [inlined]")
    return RawFrame(function_name(inner) or function_name(outer), file, line, match["module"])


FORMATS = (
    TraceFormat(
        rf"(?:#|(?=\d{{1,6}}+ {{1,2}}0x))\d{{1,6}}+ {{1,3}}+"
        rf"(?:0x{HEX} {{1,2}}in |(?=[A-Za-z_(<][^\n]{{0,2000}}? \((?:\)|\w{{1,40}}+=|$))){REST}{_WRAPPED}",
        _read_gdb,
    ),
    TraceFormat(rf"(?:\* )?frame #?\d{{1,6}}+: (?:0x{HEX} )?(?:(?P<module>[\w.+-]++)`)?{REST}", _read_lldb),
)
