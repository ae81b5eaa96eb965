"""Finding the failures in a thread."""

import re

from bot.core.document import Document, parse
from bot.core.failure import Failure, Frame, Kind
from bot.core.thread import Attachment, Thread

_ASSERTION = re.compile(
    r"Assertion [`']([^\n]{1,2000})' failed|LLVM ERROR: ([^\n]+)|error: (failed to legalize [^\n]+)"
)
_FRAME = re.compile(r"#\d+ 0x[0-9a-f]+ (?:\(anonymous namespace\)::)?([\w:]+)")


def find_failures(document: Document, noise_frames: tuple[str, ...] = ()) -> tuple[Failure, ...]:
    frames = tuple(Frame(name) for name in _FRAME.findall(document.text) if "::" in name and "::sys::" not in name)[:30]
    if found := _ASSERTION.search(document.text):
        kind = (Kind.ASSERTION, Kind.FATAL_ERROR, Kind.LEGALIZATION)[(found.lastindex or 1) - 1]
        message = found[found.lastindex or 1]
        return (Failure(kind, message, f"{kind}:{message}", frames=frames, position=found.start()),)
    if "Stack dump" in document.text:
        return (Failure(Kind.SIGNAL, None, f"signal:{[frame.function for frame in frames[:2]]}", frames=frames),)
    return ()


def read_output(text: str) -> tuple[Failure, ...]:
    return find_failures(parse(Thread("", "", attachments=(Attachment("", "output", text),))))


def is_log_line(line: str) -> bool:
    return bool(_FRAME.search(line) or _ASSERTION.search(line))
