"""The target that a failure needs, where its command leaves that to the reporter's machine or to a link."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.core.failures.failure import Failure
from bot.core.invocation import Invocation
from bot.core.invocation.tools import tool_for
from bot.core.reproduce.guesses import HOST, TABLE, hinted_target
from bot.core.reproduce.tidy import SYSTEM_HEADER
from bot.core.reproducer import Reproducer
from bot.core.text.document import Document
from bot.core.text.excerpts import excerpt
from bot.core.text.patterns import Pattern

_FAMILIES = [
    (Pattern(rf"(?i)\b(?:{row['words']})"), Pattern(row["triples"]), row["usual"]) for row in TABLE["families"]
]
_MODULE_TRIPLE = Pattern(r'(?m)^\s*target triple = "([\w.-]{1,60})"')
_TRIPLE = re.compile(r"(?<![\w./-])[a-z]\w{2,15}+(?:-[a-z][\w.]{1,20}+){2,3}+(?<!\.)(?![\w/-])")
_PAST_PARSER = Pattern(r"lib/(?:CodeGen|Target|Transforms|MC)/")
_OFFLOADS = Pattern(r"offload|openmp-targets|-fsycl|cuda|\bhip\b|-xhip|\.cu\b")
_SAMPLE_SIZE = 6000


def with_target(reproducer: Reproducer, failure: Failure | None, document: Document) -> Iterator[Reproducer]:
    """With the target first, if it needs one. The command as it was follows, for a run may bear it out."""
    command, *later = reproducer.stages
    code = "".join(text[:_SAMPLE_SIZE] for text in reproducer.files.values())
    if failure and not reproducer.steps and _is_for_host(command, code):
        stated, usual = _target_of(command, code, failure, document)
        if reproducer.assembled and not (stated or usual or SYSTEM_HEADER.search(code)):
            stated = _foreign(failure.target)
        # Of a command that the reporter gave, nothing is doubted.
        if target := stated or (usual if reproducer.assembled else None):
            stages = (command.adding(*_spelled(target, command)), *later)
            yield replace(reproducer, stages=stages, guessed=reproducer.guessed or not stated)
    yield reproducer


def _is_for_host(command: Invocation, code: str) -> bool:
    if command.named("target", "triple", "mtriple", "arch", "driver-mode") or "-march=native" in command.arguments:
        return False
    if _OFFLOADS.occurs_in(" ".join(command.arguments)):  # The triple in its log is the device's.
        return False
    if tool_for(command.tool).family == "llc":  # It obeys the module's triple, which clang overrides.
        return bool(code) and not (command.named("march") or _MODULE_TRIPLE.occurs_in(code))
    return command.tool in ("clang", "clang++", "flang", "flang-new")


def _target_of(command: Invocation, code: str, failure: Failure, document: Document) -> tuple[str | None, str | None]:
    """The one that the thread states, and the usual one of a family that it only names."""
    if module := _MODULE_TRIPLE.search(code):
        return _foreign(module[1]), None
    signs = " ".join((document.title, *failure.passes[:1], failure.file or ""))
    for words, triples, usual in _FAMILIES:
        if words.occurs_in(signs):
            written = (failure.target or "", *_TRIPLE.findall(excerpt(document.text)))
            return next(filter(triples.occurs_in, written), hinted_target(command, "")), usual
    if hinted := hinted_target(command, ""):
        return _foreign(failure.target) or hinted, None
    # The reporter's machine is no matter to the parser, and its headers are not to be had elsewhere.
    is_late = failure.passes or _PAST_PARSER.occurs_in(failure.file or "")
    return _foreign(failure.target) if is_late and not SYSTEM_HEADER.search(code) else None, None


def _foreign(target: str | None) -> str | None:
    return None if not target or HOST.match(target) else target


def _spelled(target: str, command: Invocation) -> tuple[str, ...]:
    if command.named("cc1", "fc1"):
        return ("-triple", target)
    return (f"-mtriple={target}" if tool_for(command.tool).family == "llc" else f"--target={target}",)
