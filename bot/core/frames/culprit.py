"""From a whole trace to the frames that tell about the bug, culprit first."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from bot.core.failure import Frame
from bot.core.frames.formats import RawFrame
from bot.core.frames.paths import base_name, source_path
from bot.core.frames.roles import Role, is_system_module, role_of

MAX_FRAMES = 30
_DEEPEST_FRAME_READ = 300
# A stripped crash handler is at most this many frames deep. System code below more frames than that started the thread.
_DEEPEST_HANDLER = 5
_SHARED_FRAMES_KEPT_ABOVE = 3
_LONGEST_MODULE_NAME = 100
# A stack has overflowed if functions that each come this often make up this much of it, and it never reaches its entry.
_FEWEST_TURNS = 4
_CYCLE_SHARE = 0.75


@dataclass(frozen=True, slots=True)
class Stack:
    frames: tuple[Frame, ...] = ()
    cycle: frozenset[str] = frozenset()  # The functions of an endless recursion, whose top frame is arbitrary.


def select_frames(raw_frames: Iterable[RawFrame], noise_frames: tuple[str, ...] = ()) -> Stack:
    """Drop handler, helper and driver frames, and repeats."""
    kept: dict[object, RawFrame] = {}
    helpers: list[RawFrame] = []
    turns: Counter[str] = Counter()
    for depth, frame in enumerate(islice(raw_frames, _DEEPEST_FRAME_READ)):
        role = _role(frame, noise_frames)
        if role is Role.HANDLER:
            if depth <= _DEEPEST_HANDLER or (len(kept) <= _DEEPEST_HANDLER and not turns):
                kept.clear()
                helpers.clear()
                turns.clear()
        elif role is Role.ENTRY:
            helpers.append(frame)
            turns.clear()
            break
        elif role is Role.HELPER:
            helpers.append(frame)
        else:
            if frame.function:
                turns[frame.function] += 1
            if (role is Role.SUSPECT or len(kept) < _SHARED_FRAMES_KEPT_ABOVE) and (frame.function or frame.offset):
                kept.setdefault(frame.function or frame, frame)
            if len(kept) == MAX_FRAMES:
                break
    return Stack(tuple(map(_tidy, kept.values() or helpers[:1])), _cycle(turns))


def _role(frame: RawFrame, noise_frames: tuple[str, ...]) -> Role:
    role = role_of(frame.function, noise_frames) if frame.function else Role.SUSPECT
    if role is Role.SUSPECT and frame.module and is_system_module(_module_name(frame.module)):
        return Role.HANDLER
    return role


def _module_name(module: str) -> str:
    return base_name(module)[:_LONGEST_MODULE_NAME]


def _tidy(frame: RawFrame) -> Frame:
    file = source_path(frame.file) if frame.file else None
    return Frame(frame.function, file, frame.line, _module_name(frame.module) if frame.module else None, frame.offset)


def _cycle(turns: Counter[str]) -> frozenset[str]:
    cycle = {function: count for function, count in turns.items() if count >= _FEWEST_TURNS}
    return frozenset(cycle if sum(cycle.values()) >= _CYCLE_SHARE * turns.total() else ())
