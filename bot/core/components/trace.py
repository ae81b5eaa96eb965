"""Clues in the failure itself: its frames, running passes and failing op."""

import math
import re
from collections.abc import Iterable, Iterator

from bot.core.components.clues import MAX_QUOTED_LENGTH, Clue, ClueOrigin, place_clues, quote
from bot.core.components.dialects import dialect_of_function, dialect_of_op
from bot.core.components.places import Place, place_code, place_pass
from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.profiles import Profile

# How much of its strength a clue loses to each other component that comes before it.
_LOSS = 0.55
_MAX_PASSES = 4
_PRINTER_PASS = "Assembly Printer"
_HEADER_SUFFIX = ".h"  # An assertion in a header is usually the caller's mistake.
# A build with shared libraries names each after its folder: `libMLIRTosaToLinalg.so`, `libLLVMX86CodeGen.so`.
_LIBRARY = re.compile(r"lib(?:LLVM|MLIR|CIRCT|clang)([A-Z]\w+)")
_TARGET_NODE = re.compile(r"(?<== )(\w{2,20}ISD)::\w{1,60}")  # `t4: i32 = X86ISD::CMOV`.
_TEMPLATE_ARGUMENTS = re.compile(r"<.{0,400}>")


def failure_clues(failure: Failure, profile: Profile) -> Iterator[Clue]:
    yield from _in_turn(_frame_places(failure, profile), ClueOrigin.FRAME)
    yield from _in_turn(_activity_places(failure, profile), ClueOrigin.ACTIVITY)
    if failure.op and profile.dialects and (area := dialect_of_op(failure.op, profile)):
        # An op's verifier is its dialect's own code.
        source = ClueOrigin.FRAME if area.everywhere and failure.kind is Kind.VERIFIER else ClueOrigin.OP
        yield Clue(area, source, f"the failing op is {quote(failure.op)}")
    if node := _TARGET_NODE.search(failure.message or ""):
        yield from place_clues(
            place_code(node[1], None, profile), ClueOrigin.OP, f"the failing node is {quote(node[0])}"
        )
    if failure.template_arguments and (area := dialect_of_function(failure.template_arguments, profile)):
        yield Clue(area, ClueOrigin.TYPE, f"the assertion is about {quote(failure.template_arguments)}")


def _frame_places(failure: Failure, profile: Profile) -> Iterable[tuple[Place, str]]:
    """Each place once, since a trace stays in one for many frames."""
    places: dict[Place, str] = {}
    own = {place_code(None, failure.file, profile): f"it failed in {quote(failure.file)}"} if failure.file else {}
    if failure.file and not failure.file.endswith(_HEADER_SUFFIX):
        places |= own
    for depth, frame in enumerate(failure.frames):
        library = _LIBRARY.match(frame.module or "")
        place = place_code(frame.function, frame.file or (library and library[1]), profile)
        if place not in places:
            places[place] = f"{'a caller' if depth else 'the top frame'} is {_describe(frame)}"
    return [*places.items(), *(item for item in own.items() if item[0] not in places)]


def _describe(frame: Frame) -> str:
    folder, _, basename = (frame.file or "").rpartition("/")
    if folder and len(folder) <= MAX_QUOTED_LENGTH:
        return f"in {quote(folder)}"
    if not frame.function:
        return f"in {quote(basename or frame.module or '')}"
    function = quote(_TEMPLATE_ARGUMENTS.sub("", frame.function))
    return f"{function} in {quote(basename)}" if basename else function


def _activity_places(failure: Failure, profile: Profile) -> Iterator[tuple[Place, str]]:
    for name in failure.passes[:_MAX_PASSES]:
        yield place_pass(_without_target(name), profile), f"it failed in the pass {quote(name)}"
    if failure.context and not failure.passes:
        for phrase, area in profile.phrases.find(failure.context[0]):
            yield Place(area), f"the stack dump has {quote(phrase)}"


def _without_target(name: str) -> str:
    """`X86 Assembly Printer` is almost all shared code. Where the target's own part fails, a frame says so."""
    return _PRINTER_PASS if name.endswith(_PRINTER_PASS) else name


def _in_turn(places: Iterable[tuple[Place, str]], source: ClueOrigin) -> Iterator[Clue]:
    """Innermost first. Shared code takes little from the callers below it, and nothing from its own component."""
    earlier: dict[str, tuple[str, float]] = {}
    for place, reason in places:
        component = place.area and place.area.component
        share = math.prod(kept for other, kept in earlier.values() if other != component)
        yield from place_clues(place, source, reason, share)
        if place.area:
            earlier[place.area.name] = place.area.component, 1 - _LOSS * min(place.area.weight, 1)
