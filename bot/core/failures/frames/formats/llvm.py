"""What LLVM's crash handler prints: with a symbolizer, without one, and through glibc's `backtrace_symbols`."""

import re

from bot.core.failures.frames.formats import HEX, REST, RawFrame, TraceFormat, read_placed, split_location
from bot.core.failures.frames.names import function_name

# Without a symbolizer a frame is named for the nearest exported symbol. This far from it, that is another function.
_LARGEST_FUNCTION = 0x10000
# Markdown eats the `#`, and then people add list marks.
_NUMBER = r"(?:[-*] )?#? ?\d{1,4}+\.? {1,2}"
_NOT_GDB = r"(?! {1,2}in )(?![\w,:])"
_WINDOWS_PLACE = re.compile(rf"\(0x{HEX}\) \+ 0x({HEX}) bytes?\(s\)")


def _read_symbolized(match: re.Match[str]) -> RawFrame:
    return read_placed(match["rest"])


def _read_unsymbolized(match: re.Match[str]) -> RawFrame:
    symbol, plus, distance = match["rest"].rpartition(" + ")
    if not plus:
        return read_placed(match["rest"])._replace(module=match["module"])
    digits = distance.partition(" ")[0][:12]
    is_near = not digits.isdecimal() or int(digits) < _LARGEST_FUNCTION
    return RawFrame(function_name(symbol) if is_near else None, module=match["module"])


def _read_backtrace_symbols(match: re.Match[str]) -> RawFrame:
    if not match["symbol"]:
        return RawFrame(None, module=match["module"], offset=int(match["offset"] or match["address"], 16))
    is_near = int(match["offset"], 16) < _LARGEST_FUNCTION
    return RawFrame(function_name(match["symbol"]) if is_near else None, module=match["module"])


def _read_old_windows(match: re.Match[str]) -> RawFrame:
    """`, MODULE(BASE) + OFFSET byte(s), FUNCTION() + OFFSET byte(s), FILE, line N`. Any part may be missing."""
    rest = match["rest"].lstrip(", ")
    module = offset = None
    if place := _WINDOWS_PLACE.search(rest):
        module, offset, rest = rest[: place.start()], int(place[1], 16), rest[place.end() :].lstrip(", ")
    symbol, _, source = rest.partition(" + 0x")
    file, line = split_location(source.partition(", ")[2].partition(" + 0x")[0].replace(", line ", ":"))
    return RawFrame(function_name(symbol), file, line, module, offset)


FORMATS = (
    # `#8 0xADDRESS SYMBOL PLACE`. Sanitizers print the same, but do not pad the address.
    TraceFormat(rf"{_NUMBER}0x[0-9a-f]{{16}}{_NOT_GDB}{REST}", _read_symbolized, is_compilers=True),
    TraceFormat(rf"{_NUMBER}0x[0-9a-f]{{6,15}}+{_NOT_GDB}{REST}", _read_symbolized),
    # The same, shortened by hand: without the address, or without the number.
    TraceFormat(rf"#\d{{1,4}}+ (?=(?:\(anonymous namespace\)|\w++)::){REST}", _read_symbolized),
    TraceFormat(rf"0x[0-9a-f]{{16}} (?=[A-Za-z_(])(?!in |\(0x){REST}", _read_symbolized),
    # `7  MODULE 0xADDRESS SYMBOL + DISTANCE`, which is also how a macOS crash report lists frames.
    TraceFormat(rf"\d{{1,4}}+[ \t]++(?!0x)(?P<module>[\w.+?-]++)[ \t]++0x[0-9a-f]{{8,16}}+{REST}", _read_unsymbolized),
    # `MODULE(MANGLED+0xDISTANCE)[0xADDRESS]`
    TraceFormat(
        rf"(?P<module>[^\s(\[]++)(?:\((?:(?P<symbol>[\w.$]*+)\+0x(?P<offset>{HEX}))?\) ?)?"
        rf"\[0x(?P<address>[0-9a-f]{{6,16}}+)\]",
        _read_backtrace_symbols,
    ),
    # `0xADDRESS (four arguments)`, from Windows before LLVM 15.
    TraceFormat(rf"0x[0-9A-F]{{8,16}}+(?: \((?:0x{HEX} ?){{4}}\)|(?=, )){REST}", _read_old_windows, is_compilers=True),
)
