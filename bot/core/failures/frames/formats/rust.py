"""Rust backtraces: `N: 0xADDRESS - NAME::hHASH`, and the short form with `at FILE:LINE` below."""

import re

from bot.core.failures.frames.formats import HEX, REST, RawFrame, TraceFormat, split_location
from bot.core.failures.frames.names import demangle, function_name, plain_name

_LONGEST_SYMBOL = 600
_PLACE = r"(?:\n {1,40}+at (?P<place>[^\n]{1,400}+))?"
_CLOSURE = re.compile(r"::(?:v\d\.|\{\{?closure|\{shim).*|\[[0-9a-f]{8,16}\]|(?<!closure)\.\d++$")
# `<Type as Trait>::method` and `<Type>::method`
_SELF_TYPE = re.compile(r"<&?(?:mut |dyn )?([\w:]++)")


def _read(match: re.Match[str]) -> RawFrame:
    symbol = match["rest"][:_LONGEST_SYMBOL].strip()
    if symbol.startswith(("_ZN", "ZN")):
        symbol = demangle("_" + symbol.removeprefix("_"))
    symbol = _CLOSURE.sub("", symbol).replace("->", "")
    self_type = _SELF_TYPE.match(symbol)
    name = (self_type[1] if self_type else "") + plain_name(symbol)
    function = function_name(name.replace("::::", "::").replace(" ", ""))
    return RawFrame(None if function == "unknown" else function, *split_location(match["place"] or ""))


FORMATS = (TraceFormat(rf"\d{{1,4}}+: ++(?:0x{HEX} - |(?=[\w<&\[\]]++::|rust_begin)){REST}{_PLACE}", _read),)
