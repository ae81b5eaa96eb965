"""From a whole trace to the frames that tell about the bug, culprit first."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from bot.core.failures.failure import Frame
from bot.core.failures.frames.formats import RawFrame
from bot.core.failures.frames.paths import base_name, source_path
from bot.core.failures.frames.roles import Role, is_listed, role_of

MAX_FRAMES = 30
_DEEPEST_FRAME_READ = 300
_DEEPEST_HANDLER = 16
_MOST_NAMELESS_HANDLERS = 5
_SHARED_FRAMES_KEPT_ABOVE = 3
_LONGEST_MODULE_NAME = 100
# A stack has overflowed if functions that each come this often make up this much of it, and it never reaches its entry.
_FEWEST_TURNS = 4
_CYCLE_SHARE = 0.75


@dataclass(frozen=True, slots=True)
class CulpritStack:
    frames: tuple[Frame, ...] = ()
    cycle: frozenset[str] = frozenset()  # The functions of an endless recursion, whose top frame is arbitrary.
    handlers: tuple[str, ...] = ()  # They show how the program ended.


@dataclass(slots=True)
class _Walk:
    """What lies below the last handler frame so far."""

    kept: dict[str, RawFrame] = field(default_factory=dict)
    dropped: list[RawFrame] = field(default_factory=list)
    turns: Counter[str] = field(default_factory=Counter)

    def add(self, frame: RawFrame, role: Role) -> None:
        if role is Role.HELPER:
            # A C++ helper at least names the data that went wrong. A Python wrapper names nothing.
            if not frame.is_python:
                self.dropped.append(frame)
            return
        if not (frame.function or frame.offset):
            return
        key = frame.function or f"{frame.offset:x}"
        self.turns[key] += 1
        if role is Role.SUSPECT or len(self.kept) < _SHARED_FRAMES_KEPT_ABOVE:
            self.kept.setdefault(key, frame)

    @property
    def could_be_handler(self) -> bool:
        return len(self.kept) <= _MOST_NAMELESS_HANDLERS and not any(frame.function for frame in self.kept.values())


def select_frames(raw_frames: Iterable[RawFrame], noise_frames: tuple[str, ...] = ()) -> CulpritStack:
    """Drop handler, helper and driver frames, and repeats."""
    walk = _Walk()
    handlers = []
    is_signal_delivered = False
    for depth, frame in enumerate(islice(raw_frames, _DEEPEST_FRAME_READ)):
        module = _module_name(frame.module or "")
        role = _role(frame, module, noise_frames)
        is_systems = is_listed("modules", "system", module)
        if role is Role.ENTRY:
            if frame.function == "main" or "::" in (frame.function or ""):
                walk.dropped.append(frame)
            walk.turns.clear()
            break
        if role is Role.HANDLER:
            handlers.append(frame.function or "")
            if depth < _DEEPEST_HANDLER or walk.could_be_handler:
                walk = _Walk()
        elif not is_systems:
            walk.add(frame, role)
        # The first frame of the system's delivered the signal. Later ones were called, or started the thread.
        elif not is_signal_delivered and walk.could_be_handler:
            walk = _Walk()
        is_signal_delivered |= is_systems
        if len(walk.kept) == MAX_FRAMES:
            break
    return CulpritStack(tuple(map(_tidy, walk.kept.values() or walk.dropped[:1])), _cycle(walk.turns), tuple(handlers))


def _role(frame: RawFrame, module: str, noise_frames: tuple[str, ...]) -> Role:
    if frame.function:
        return role_of(frame.function, noise_frames, is_python=frame.is_python)
    return Role.ENTRY if is_listed("modules", "entry", module) else Role.SUSPECT


def _module_name(module: str) -> str:
    return base_name(module)[:_LONGEST_MODULE_NAME]


def _tidy(frame: RawFrame) -> Frame:
    file = source_path(frame.file) if frame.file else None
    return Frame(frame.function, file, frame.line, _module_name(frame.module) if frame.module else None, frame.offset)


def _cycle(turns: Counter[str]) -> frozenset[str]:
    cycle = {function: count for function, count in turns.items() if count >= _FEWEST_TURNS}
    return frozenset(cycle if sum(cycle.values()) >= _CYCLE_SHARE * turns.total() else ())
