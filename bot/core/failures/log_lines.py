"""Telling a line of a log from a line of prose."""

import re

from bot.core.text.patterns import any_of

_LINE_STARTS = (
    r"#? ?\d{1,4}+[:.]?[ \t]++(?:[\w.+-]++[ \t]++)?0x",  # A numbered frame
    r"#\d{1,4}+  \S|(?:\* )?frame #|@ ++0x|0x[0-9A-F]{8}|File \"",  # Other frames
    r"\d{1,3}\.\t|Stack dump|PLEASE |In function: ",  # LLVM's crash handler
    r"Traceback \(|stack backtrace:|note: |warning: |error: |==\d++==|[IWEF]\d{4} ",
)
_LINE_START = re.compile(rf"[ \t]*+{any_of(_LINE_STARTS)}")
_PHRASES = (
    ": Assertion ",
    "Assertion failed: ",
    "UNREACHABLE executed at",
    "Program arguments:",
    "Running pass ",
    "LLVM ERROR:",
    ": error: ",
    ": note: ",
    ": warning: ",
    "] Check failed",
    " panicked at ",
    " failed at '",
    ")[0x",
)
_PHRASE = re.compile(any_of([re.escape(phrase) for phrase in _PHRASES]))


def is_log_line(line: str) -> bool:
    """Whether a tool printed this line, as far as the line alone shows."""
    return bool(_LINE_START.match(line) or _PHRASE.search(line))
