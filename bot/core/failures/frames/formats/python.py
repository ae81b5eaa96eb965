"""Python's frames, from a traceback, a notebook, pytest or `faulthandler`."""

import re

from bot.core.failures.frames.formats import RawFrame, TraceFormat

_LINE = r"(?P<line>\d{1,7}+)"
_FUNCTION = r"(?P<function>[\w<>.]{1,200}+)"


def _read(match: re.Match[str]) -> RawFrame:
    line = match.groupdict().get("line")
    return RawFrame(match["function"], match["file"], int(line) if line else None, is_python=True)


FORMATS = (
    TraceFormat(rf"File \"(?P<file>[^\"\n]++)\", line {_LINE},? in {_FUNCTION}", _read, is_python=True),
    TraceFormat(rf"(?:File )?(?P<file>[/~.][^\s:]++)(?<=\.py)(?::{_LINE})?[,:]? in {_FUNCTION}", _read, is_python=True),
)
