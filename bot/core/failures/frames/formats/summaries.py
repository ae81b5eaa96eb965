"""Whole traces on one line: a macOS crash report in JSON, and a chain of calls that someone wrote with arrows."""

import re

from bot.core.failures.frames.formats import REST, RawFrame, TraceFormat
from bot.core.failures.frames.names import function_name

_JSON_SYMBOL = re.compile(r'"symbol" ?: ?"([^"]++)"')
_NAME = r"[\w:~<>]{1,200}+(?:\(\))?"
_ARROW = r"`?\s{1,16}+(?:→|->|←|<-)\s{1,16}+`?"
_LEAD_IN = r"(?:[^\n`]{0,120}+`|[^\n:]{0,60}+: )?"


def _read_crashed_thread(match: re.Match[str]) -> list[RawFrame]:
    from_crashed_thread = match["rest"].partition('"triggered"')[2]
    frames = from_crashed_thread.partition('"frames"')[2].partition('"frames"')[0]
    return [RawFrame(function_name(symbol)) for symbol in _JSON_SYMBOL.findall(frames)]


def _read_chain(match: re.Match[str]) -> list[RawFrame]:
    """Arrows lead from caller to callee, whichever way they are drawn."""
    chain = match["chain"]
    names = re.split(_ARROW, chain) if "::" in chain else []
    starts_at_callee = "←" in chain or "<-" in chain
    return [RawFrame(function_name(name)) for name in (names if starts_at_callee else reversed(names))]


FORMATS = (
    TraceFormat(rf'"threads" ?: ?\[{REST}', _read_crashed_thread),
    TraceFormat(rf"{_LEAD_IN}(?P<chain>(?:{_NAME}{_ARROW}){{2,40}}+{_NAME})", _read_chain, needs_message=True),
)
