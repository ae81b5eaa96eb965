"""Which part of the compiler a report is about, from its profile alone, with no training."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from bot.core.components.clues import Clue, ClueOrigin
from bot.core.components.command import call_clues, flag_clues, input_clues, target_clues, tool_clues
from bot.core.components.mentions import caller_clues, pattern_clues, phrase_clues, prose_clues, title_clues
from bot.core.components.trace import failure_clues
from bot.core.failures.failure import Failure
from bot.core.profiles import GENERIC, Profile
from bot.core.profiles.area import Area
from bot.core.profiles.profile import fold
from bot.core.reproducer import Reproducer
from bot.core.text.document import Document
from bot.core.text.excerpts import excerpt, opening
from bot.core.verdict import Component

# Sources repeat each other, so each further one counts for this much of the one before.
_OVERLAP = 0.8
# An upstream pass or target needs one of these: on another project's repository, `arm` is only a word.
_FIRM = frozenset({ClueOrigin.FRAME, ClueOrigin.OP, ClueOrigin.ACTIVITY, ClueOrigin.TAG, ClueOrigin.FLAG})
_IN_ITS_CODE = frozenset({ClueOrigin.FRAME, ClueOrigin.CALLER})
_MENTIONS = frozenset({ClueOrigin.TITLE, ClueOrigin.INPUT, ClueOrigin.PROSE})
_COMMON_SHARE = 0.4
_LEAST_BEST_SCORE = 0.25  # More than a target, or a word in the prose, is worth alone.
_LEAST_FAINT_SCORE = 0.1
_LEAST_SHARE_OF_BEST = 0.15
_MAX_COMPONENTS = 6
_MAX_REASONS = 3


def find_components(
    document: Document, failure: Failure | None, reproducer: Reproducer | None, profile: Profile, *, faint: bool = False
) -> tuple[Component, ...]:
    """The likely components, best first, each with its strongest reasons. `faint` ones are not worth naming."""
    components = sorted(_weigh(_find_clues(document, failure, reproducer, profile), profile), key=lambda c: -c.score)
    if not components or components[0].score < (_LEAST_FAINT_SCORE if faint else _LEAST_BEST_SCORE):
        return ()
    return tuple(c for c in components[:_MAX_COMPONENTS] if c.score >= _LEAST_SHARE_OF_BEST * components[0].score)


def _find_clues(
    document: Document, failure: Failure | None, reproducer: Reproducer | None, profile: Profile
) -> Iterator[Clue]:
    text = excerpt(document.text)
    stages = reproducer.stages if reproducer else ()
    command = excerpt(" ".join(argument for stage in stages for argument in stage.arguments))
    tool = stages[-1].tool if stages else None
    if failure:
        yield from failure_clues(failure, profile)
        command, tool = command or excerpt(failure.arguments or ""), failure.tool or tool
    yield from tool_clues(tool, profile)
    yield from flag_clues(command or text, profile)
    yield from target_clues(f"{command} {text}", profile)
    code, prose = opening(document, code=True), opening(document, code=False)
    yield from input_clues(code, profile)
    yield from call_clues(code, profile)
    yield from title_clues(document.title, profile)
    yield from prose_clues(prose, profile)
    yield from caller_clues(prose, profile)
    yield from phrase_clues(document.title, text, profile)
    yield from pattern_clues(document.title, failure.message if failure else None, profile)


def _is_common(area: Area, source: ClueOrigin, profile: Profile) -> bool:
    """Whether reports on any component have such a clue: the project's own dialect, or upstream's in its input."""
    if area.everywhere:
        return source not in _IN_ITS_CODE
    return area.upstream and bool(area.dialects) and source in _MENTIONS and profile.name != GENERIC


def _weigh(clues: Iterable[Clue], profile: Profile) -> Iterator[Component]:
    """Only the best clue from each source counts, so that a deep trace or a long command cannot outvote the rest."""
    best: dict[str, dict[ClueOrigin, tuple[float, str]]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for area, source, reason, share in clues:
        by_source = best[spellings.setdefault(fold(area.component), area.component)]
        strength = source.strength * share * area.weight * (_COMMON_SHARE if _is_common(area, source, profile) else 1)
        if source not in by_source or strength > by_source[source][0]:
            by_source[source] = strength, reason
    for name, by_source in best.items():
        if (known := profile.area(name)) and known.upstream and not known.dialects and _FIRM.isdisjoint(by_source):
            continue
        found = sorted(by_source.values(), reverse=True)
        score = sum(strength * _OVERLAP**rank for rank, (strength, _) in enumerate(found))
        yield Component(name, tuple(dict.fromkeys(reason for _, reason in found[:_MAX_REASONS])), round(score, 3))
