"""Two stacks, lined up."""

from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from bot.core.failures.failure import Failure, Frame

COMPARED_FRAMES = 10


class FramePair(NamedTuple):
    ours: Frame | None
    theirs: Frame | None
    is_same: bool


def side_by_side(ours: Failure | None, theirs: Failure | None) -> list[FramePair]:
    """Frames of the same function share a row, even where one build inlined what the other did not."""
    left, right = _named(ours), _named(theirs)
    matcher = SequenceMatcher(None, [frame.function for frame in left], [frame.function for frame in right])
    return [
        FramePair(one, other, change == "equal")
        for change, left_start, left_end, right_start, right_end in matcher.get_opcodes()
        for one, other in zip_longest(left[left_start:left_end], right[right_start:right_end])
    ]


def _named(failure: Failure | None) -> list[Frame]:
    return [frame for frame in failure.frames if frame.function][:COMPARED_FRAMES] if failure else []
