"""Everything in a failure and its command that points to a component."""

import math
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from bot.core.components.dialects import dialect_of_op
from bot.core.components.places import CATCH_ALL_WEIGHT, Place, place_code, place_pass
from bot.core.failure import Failure, Frame
from bot.core.profiles.area import Area
from bot.core.profiles.profile import Profile

# How much of its strength a clue keeps for each other component that comes before it.
_DECAY = 0.45
_OTHER_END = 0.4
_MAX_FLAGS = 200
_HEADER_SUFFIX = ".h"  # An assertion in a header is usually the caller's mistake.
_MAX_QUOTED_LENGTH = 80
_PASS_NAME = re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*")
_PIPELINE_FLAGS = frozenset({"passes", "p", "pass-pipeline", "run-pass", "start-before", "stop-after"})
_FLAG = re.compile(r"""(?<![\w-])--?([a-z][\w-]{0,80})(?:=["']?(\S{1,2000}))?""")
_TRIPLE = re.compile(r"""(?:triple|target|march)(?: = |[= ])["']?(\w{3,20})""")


class Source(Enum):
    """Where a clue was found."""

    FRAME = "frame"
    PASS = "pass"
    OP = "op"
    FLAG = "flag"
    TARGET = "target"
    TOOL = "tool"
    TAG = "tag"
    TITLE = "title"
    PHRASE = "phrase"
    PROSE = "prose"


class Clue(NamedTuple):
    area: Area
    source: Source
    reason: str  # Completes "because ...".
    share: float = 1.0  # Of its source's full strength.


def quote(text: str) -> str:
    """A stranger's text as one short code span."""
    line = " ".join(text[: 2 * _MAX_QUOTED_LENGTH].replace("`", "'").split())
    return f"`{line}`" if len(line) <= _MAX_QUOTED_LENGTH else f"`{line[:_MAX_QUOTED_LENGTH]}…`"


def failure_clues(failure: Failure, profile: Profile) -> Iterator[Clue]:
    yield from _in_turn(_frame_places(failure, profile), Source.FRAME)
    places = ((place_pass(name, profile), f"it failed in the pass {quote(name)}") for name in failure.passes)
    yield from _in_turn(places, Source.PASS)
    if failure.op and profile.dialects and (area := dialect_of_op(failure.op, profile)):
        yield Clue(area, Source.OP, f"the failing op is {quote(failure.op)}")


def command_clues(command: str, profile: Profile) -> Iterator[Clue]:
    """The passes that flags name. The more components they span, the less each one counts."""
    places = {name: place for name in _pass_names(command) if any(place := place_pass(name, profile))}
    specific = {place.area for place in places.values() if place.area and place.area.weight >= CATCH_ALL_WEIGHT}
    for name, place in places.items():
        yield from place_clues(place, Source.FLAG, f"the command runs {quote(name)}", 1 / max(len(specific), 1))


def target_clues(text: str, profile: Profile) -> Iterator[Clue]:
    for match in _TRIPLE.finditer(text):
        if area := profile.targets.get(match[1]):
            yield Clue(area, Source.TARGET, f"the target is {quote(match[1])}")
            return


def tool_clues(tool: str | None, profile: Profile) -> Iterator[Clue]:
    if tool and (area := profile.tools.get(tool)):
        yield Clue(area, Source.TOOL, f"the tool is {quote(tool)}")


def place_clues(place: Place, source: Source, reason: str, share: float = 1.0) -> Iterator[Clue]:
    if place.area:
        yield Clue(place.area, source, reason, share)
    if place.converts_to:
        yield Clue(place.converts_to, source, reason, share * _OTHER_END)


def _frame_places(failure: Failure, profile: Profile) -> Iterator[tuple[Place, str]]:
    """Each place once, since a trace stays in one for many frames."""
    seen = {Place(None)}
    if failure.file and not failure.file.endswith(_HEADER_SUFFIX):
        seen.add(place := place_code(None, failure.file, profile))
        yield place, f"it failed in {quote(failure.file)}"
    for depth, frame in enumerate(failure.frames):
        if (place := place_code(frame.function, frame.file, profile)) not in seen:
            seen.add(place)
            yield place, _describe(frame, depth)
    if failure.file and (place := place_code(None, failure.file, profile)) not in seen:
        yield place, f"it failed in {quote(failure.file)}"


def _describe(frame: Frame, depth: int) -> str:
    subject = "a caller" if depth else "the top frame"
    folder, _, basename = (frame.file or "").rpartition("/")
    if folder and len(folder) <= _MAX_QUOTED_LENGTH:
        return f"{subject} is in {quote(folder)}"
    if not frame.function:
        return f"{subject} is in {quote(basename)}"
    return f"{subject} is {quote(frame.function)}" + (f" in {quote(basename)}" if basename else "")


def _in_turn(places: Iterable[tuple[Place, str]], source: Source) -> Iterator[Clue]:
    """Innermost first. Shared code takes little from the callers below it, and nothing from its own component."""
    earlier: dict[str, Area] = {}
    for place, reason in places:
        name = place.area.name if place.area else None
        rivals = (area for area in earlier.values() if name != (area.name if area.labels else area.parent or area.name))
        share = math.prod(1 - (1 - _DECAY) * min(area.weight, 1) for area in rivals)
        yield from place_clues(place, source, reason, share)
        if place.area:
            earlier[place.area.name] = place.area


def _pass_names(command: str) -> list[str]:
    names: dict[str, None] = {}
    for flag, value in _FLAG.findall(command)[:_MAX_FLAGS]:
        names |= dict.fromkeys(_PASS_NAME.findall(value) if flag in _PIPELINE_FLAGS else [flag])
    return [name for name in names if name not in ("builtin", "func", "module", "function", "loop")][:_MAX_FLAGS]
