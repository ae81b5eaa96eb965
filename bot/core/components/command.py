"""Clues in what was run: the tool, its flags, the target and the input."""

import re
from collections.abc import Iterator
from operator import itemgetter

from bot.core.components.clues import Clue, ClueOrigin, place_clues, quote
from bot.core.components.dialects import SCAFFOLDING
from bot.core.components.places import CATCH_ALL_WEIGHT, place_pass
from bot.core.profiles import Profile
from bot.core.profiles.profile import fold

_MAX_PASSES = 200
# Patterns that open with a literal are searched for far faster than those that open with a look-behind.
_FLAG = re.compile(r"""-(?<![\w-]-)-?([a-z][\w-]{0,80})(?:=["']?(\S{1,2000}))?""")
_PIPELINE_FLAGS = frozenset({"passes", "p", "pass-pipeline", "run-pass", "start-before", "stop-after"})
_PASS_NAME = re.compile(r"[a-z][a-z0-9]*(?:[.-][a-z0-9]+)*")
_TRIPLE = re.compile(r"""(?:triple|target|march)(?: = |[= ])["']?(?!triple)(\w{3,20})""")
_OP = re.compile(r"""(?m)(?:^|= ) {0,40}"?(([a-z_]{2,24})\.[a-zA-Z_.]{2,60})""")


def tool_clues(tool: str | None, profile: Profile) -> Iterator[Clue]:
    if tool and (area := profile.tools.get(tool)):
        yield Clue(area, ClueOrigin.TOOL, f"the tool is {quote(tool)}")


def flag_clues(command: str, profile: Profile) -> Iterator[Clue]:
    """The passes that flags name. The more components they span, the less each one counts."""
    places = {name: place for name in _pass_names(command) if any(place := place_pass(name, profile))}
    specific = {place.area for place in places.values() if place.area and place.area.weight >= CATCH_ALL_WEIGHT}
    for name, place in places.items():
        yield from place_clues(place, ClueOrigin.FLAG, f"the command runs {quote(name)}", 1 / max(len(specific), 1))


def target_clues(text: str, profile: Profile) -> Iterator[Clue]:
    for match in _TRIPLE.finditer(text):
        if area := profile.targets.get(match[1]):
            yield Clue(area, ClueOrigin.TARGET, f"the target is {quote(match[1])}")
            return


def input_clues(code: str, profile: Profile) -> Iterator[Clue]:
    """The dialects of the input's ops. They say little unless there is only one."""
    if profile.dialects:
        found = ((profile.dialects.get(fold(prefix)), op) for op, prefix in _OP.findall(code) if op not in SCAFFOLDING)
        ops = {area: op for area, op in found if area}
        yield from (
            Clue(area, ClueOrigin.INPUT, f"the input has {quote(op)}", 1 / len(ops)) for area, op in ops.items()
        )


def call_clues(code: str, profile: Profile) -> Iterator[Clue]:
    """A script builds its model and then hands it on, and the last to be given it is the one that fails."""
    made = [(code.rfind(call), call, area) for call, area in profile.calls if call in code]
    if made:
        _, call, area = max(made, key=itemgetter(0))
        yield Clue(area, ClueOrigin.CALL, f"the script uses {quote(call)}")


def _pass_names(command: str) -> list[str]:
    names = []
    for flag, value in _FLAG.findall(command):
        if flag in _PIPELINE_FLAGS:
            names += [name for name in _PASS_NAME.findall(value) if "." not in name]  # `func.func(...)` only nests.
        # A pass's options are `key=value`. A flag with a bare value, or in camel case, is a setting.
        elif (not value or "=" in value) and flag.islower():
            names.append(flag)
    return list(dict.fromkeys(names))[:_MAX_PASSES]
