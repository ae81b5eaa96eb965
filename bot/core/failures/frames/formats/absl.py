"""Traces from Abseil and glog, `@ 0xADDRESS [FRAME SIZE] NAME()`, and from TensorFlow's logger, a tab and a name."""

import re

from bot.core.failures.frames.formats import HEX, REST, RawFrame, TraceFormat
from bot.core.failures.frames.names import function_name


def _read(match: re.Match[str]) -> RawFrame:
    return RawFrame(function_name(match["rest"].replace("(unknown)", "")))


FORMATS = (
    TraceFormat(rf"@ ++0x{HEX} ++(?:\d++ ++)?{REST}", _read),
    TraceFormat(
        r"(?<=\n\t)(?P<rest>(?:xla|tensorflow|tsl|mlir|stream_executor)::[^\n;]++)$", _read, needs_message=True
    ),
)
