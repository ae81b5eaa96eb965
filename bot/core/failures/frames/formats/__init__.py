"""One module for each family of trace formats. Each lists its `FORMATS`, and is found by being here."""

import re
from collections.abc import Callable
from typing import NamedTuple

from bot.core.failures.frames.names import function_name


class RawFrame(NamedTuple):
    """A frame with its names as they were printed."""

    function: str | None
    file: str | None = None
    line: int | None = None
    module: str | None = None
    offset: int | None = None
    is_python: bool = False


class TraceFormat(NamedTuple):
    # Matches a frame from the first character of its line that is not blank. Every group that captures has a name.
    # It is run over whole logs, so it must not backtrack: repeat possessively, or within a small bound.
    pattern: str
    read: Callable[[re.Match[str]], RawFrame | list[RawFrame]]
    # Only a compiler's own crash handler prints this format; any program can be run under a debugger.
    is_compilers: bool = False
    is_python: bool = False
    # Text that is no trace can look like this, so it only supplies the frames of a failure that is otherwise known.
    needs_message: bool = False


HEX = "[0-9a-fA-F]{1,16}+"
REST = r"(?P<rest>[^\n]*+)"

_LOCATION = re.compile(r"(?P<file>[^\n]{1,400}?):(?P<line>\d{1,7})(?::\d{1,7})?")
_MODULE_OFFSET = re.compile(rf"\+0x({HEX})\)")
_BARE_WINDOWS_OFFSET = re.compile(rf"[ +]0x({HEX})")


def split_location(text: str) -> tuple[str | None, int | None]:
    """Read `FILE:LINE[:COLUMN]`. Line 0 means that the build has no line table."""
    found = _LOCATION.fullmatch(text)
    return (found["file"], int(found["line"]) or None) if found else (None, None)


def read_placed(text: str) -> RawFrame:
    """Read `SYMBOL (MODULE+0xOFFSET)` or `SYMBOL FILE:LINE:COLUMN`."""
    text = text.partition(" (BuildId:")[0].strip()
    plus = text.rfind("+0x")
    if plus >= 0 and (offset := _MODULE_OFFSET.match(text, plus)):
        symbol, _, module = f" {text[:plus]}".replace(" (x86)", "").rpartition(" (")
        return RawFrame(function_name(symbol), module=module, offset=int(offset[1], 16))
    drive = text.find(":\\")
    if drive == 1 and (offset := _BARE_WINDOWS_OFFSET.search(text)):
        return RawFrame(None, module=text[: offset.start()], offset=int(offset[1], 16))
    symbol, _, place = text.rpartition(" ") if drive < 1 else (text[: drive - 1], "", text[drive - 1 :])
    file, line = split_location(place)
    return RawFrame(function_name(symbol), file, line) if file else RawFrame(function_name(text))
