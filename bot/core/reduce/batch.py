"""Trying many MLIR inputs in one process, since starting it costs far more than a small input does."""

import re
from collections.abc import Sequence

FLAG = "--split-input-file"
SEPARATOR = "// -----\n"
# An op that does not exist. Its error shows where in the output each input ends.
MARKER = "end_of_candidate"
MARKER_ERROR = re.compile(rf"^{MARKER}\n\^$", re.MULTILINE)


def join(texts: Sequence[str]) -> str:
    return f"\n{SEPARATOR}{MARKER}\n{SEPARATOR}".join(texts)


def split(output: str) -> list[str]:
    """What each input printed. A crash ends the run, and with it the list."""
    parts = MARKER_ERROR.split(output)
    return [part.rstrip("\n").rpartition("\n")[0] for part in parts[:-1]] + parts[-1:]
