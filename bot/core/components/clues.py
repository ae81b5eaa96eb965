"""One pointer from a report to a component."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from bot.core.components.places import Place
from bot.core.profiles.area import Area
from bot.core.verdict import Component

MAX_QUOTED_LENGTH = 80
_OTHER_END_SHARE = 0.3
_OTHER_END_REMARK = ", which converts to it"


class ClueOrigin(Enum):
    """Where a clue was found, and what one from there is worth. A top frame is the unit."""

    PATTERN = "pattern", 1.3  # One that was written to name this component.
    FRAME = "frame", 1.0
    OP = "op", 0.9  # The op that failed.
    ACTIVITY = "activity", 0.8  # What the stack dump says that the compiler was doing.
    TAG = "tag", 0.7  # `[X86]` in the title.
    CALL = "call", 0.5  # Where a script hands its model on.
    CALLER = "caller", 0.45  # Code that the reporter traced the failure to.
    FLAG = "flag", 0.45
    TITLE = "title", 0.4
    TYPE = "type", 0.3  # An assertion's template arguments.
    TOOL = "tool", 0.3
    INPUT = "input", 0.3
    PHRASE = "phrase", 0.3
    PROSE = "prose", 0.2
    TARGET = "target", 0.2

    def __init__(self, _name: str, strength: float) -> None:
        self.strength = strength


class Clue(NamedTuple):
    area: Area
    source: ClueOrigin
    reason: str  # Completes "because ...".
    share: float = 1.0  # Of its source's full strength.


def place_clues(place: Place, source: ClueOrigin, reason: str, share: float = 1.0) -> Iterator[Clue]:
    if place.area:
        yield Clue(place.area, source, reason, share)
    if place.converts_to and place.area:
        yield Clue(place.converts_to, source, reason + _OTHER_END_REMARK, share * _OTHER_END_SHARE)
    elif place.converts_to:
        yield Clue(place.converts_to, source, reason, share * _OTHER_END_SHARE)


def is_other_end(component: Component) -> bool:
    """Whether its best evidence is that a conversion from another dialect ends in it."""
    return component.evidence[0].endswith(_OTHER_END_REMARK)


def quote(text: str) -> str:
    """A stranger's text as one short code span."""
    line = " ".join(text[: 2 * MAX_QUOTED_LENGTH].replace("`", "'").split())
    return f"`{line}`" if len(line) <= MAX_QUOTED_LENGTH else f"`{line[:MAX_QUOTED_LENGTH]}…`"
