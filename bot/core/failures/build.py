"""Which build failed: its version, its commit and its target."""

import re
from typing import Any

from bot.core.failures.frames.traces import Trace

_NUMBER = r"(\d{1,2}\.\d{1,2}(?:\.\d{1,2})?(?:git|-?rc\d|-nightly|-beta|-dev)?)(?![\d])"
_HASH = r"([0-9a-f]{7,40})\b"
_TRIPLE = r"([a-z][\w.]{1,20}+(?:-[\w.]{0,30}+){0,3})"
_LABEL_END = r"[:*`=\s]{1,8}+"
# A nightly's `GIT_VERSION` counts commits from the tag v1.12.1, and its real version follows.
_TENSORFLOW_VERSION = (
    rf"Tensor[Ff]low [Vv]ersion(?: \(use command below\))?{_LABEL_END}(?:v1\.12\.1-\d{{1,7}}-g\w{{7,40}}+ ?)?+"
    rf"(?i:(?:tf|tensorflow)(?:[-_]nightly|-[cg]pu)?[ =_-]{{0,3}}|v)?{_NUMBER}"
)
# In TensorFlow's issue form, the compiler that built it.
_COMPILER_FIELD = re.compile(r"### GCC/[Cc]ompiler [Vv]ersion\s{1,8}+[^\n]*+|GCC/[Cc]ompiler [Vv]ersion[^\n]*+")

# Each starts with a literal and repeats within a bound. What a tool prints is listed before what people write.
_VERSIONS = (
    rf"lang(?:-new)? version {_NUMBER}",
    rf"LLVM version:? {_NUMBER}",
    rf"rustc {_NUMBER}",
    _TENSORFLOW_VERSION,
    rf"mlir version {_NUMBER}",
    rf"LLVM {_NUMBER}",
    rf"MLIR {_NUMBER}",
    r"llvm-(\d\d)/bin/",
    r"libLLVM(?:-|\.so\.)(\d\d)\b",
    rf"lang[ -]{_NUMBER}",
    r"LLVM (\d\d)\b",
)
_COMMITS = (
    rf"llvm-project(?:\.git)?/? {_HASH}",
    rf"rustc \d[\w.-]{{1,24}}+ \({_HASH}",
    rf"ommit(?:-hash| hash| id| ID)?{_LABEL_END}{_HASH}",
    rf"git version{_LABEL_END}{_HASH}",
    rf"evision{_LABEL_END}{_HASH}",
)
_TARGETS = (
    rf"triple[= ]{_TRIPLE}(?<=[\w-]{{3}})(?= -|\n| \S{{1,80}}\.|`)",
    rf"-target[= ]{_TRIPLE}",
    rf"Target: {_TRIPLE}",
    rf"target triple = \"{_TRIPLE}",
)
# A log names its build near its ends.
_REACH = 100_000


def read_build(text: str, traces: list[Trace]) -> dict[str, Any]:
    """As the fields of a `Failure`."""
    # Traces are most of a report, and their first frame says as much of the build as all of them.
    starts = [0, *(trace.end for trace in traces)]
    ends = [*(trace.lines[0].end for trace in traces), len(text)]
    text = "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    if len(text) > 2 * _REACH:
        text = f"{text[:_REACH]}\n{text[-_REACH:]}"
    # A script's report may name the machine's clang too.
    patterns = (_TENSORFLOW_VERSION, *_VERSIONS) if "import tensorflow" in text else _VERSIONS
    version = _first(patterns, _COMPILER_FIELD.sub("", text))
    return {"version": version, "commit": _first(_COMMITS, text), "target": _first(_TARGETS, text)}


def _first(patterns: tuple[str, ...], text: str) -> str | None:
    return next((found[1] for pattern in patterns if (found := re.search(pattern, text))), None)
