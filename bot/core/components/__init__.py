"""Which part of the compiler a report is about, from its profile alone, with no training."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from bot.core.components.clues import Clue, ClueOrigin
from bot.core.components.command import flag_clues, input_clues, target_clues, tool_clues
from bot.core.components.mentions import pattern_clues, phrase_clues, prose_clues, title_clues
from bot.core.components.trace import failure_clues
from bot.core.failures.failure import Failure
from bot.core.profiles import Profile
from bot.core.profiles.profile import fold
from bot.core.reproducer import Reproducer
from bot.core.text.document import Document
from bot.core.text.excerpts import excerpt, opening
from bot.core.verdict import Component

# Sources repeat each other, so each further one counts for this much of the one before.
_OVERLAP = 0.8
# An upstream pass or target needs one of these: on another project's repository, `arm` is only a word.
_FIRM = frozenset({ClueOrigin.FRAME, ClueOrigin.OP, ClueOrigin.ACTIVITY, ClueOrigin.TAG, ClueOrigin.FLAG})
_LEAST_BEST_SCORE = 0.25  # More than a target, or a word in the prose, is worth alone.
_LEAST_SHARE_OF_BEST = 0.15
_MAX_COMPONENTS = 6
_MAX_REASONS = 3


def find_components(
    document: Document, failure: Failure | None, reproducer: Reproducer | None, profile: Profile
) -> tuple[Component, ...]:
    """The likely components, best first, each with its strongest reasons."""
    components = sorted(_weigh(_find_clues(document, failure, reproducer, profile), profile), key=lambda c: -c.score)
    if not components or components[0].score < _LEAST_BEST_SCORE:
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
    yield from input_clues(opening(document, code=True), profile)
    yield from title_clues(document.title, profile)
    yield from prose_clues(opening(document, code=False), profile)
    yield from phrase_clues(document.title, text, profile)
    yield from pattern_clues(document.title, failure.message if failure else None, profile)


def _weigh(clues: Iterable[Clue], profile: Profile) -> Iterator[Component]:
    """Only the best clue from each source counts, so that a deep trace or a long command cannot outvote the rest."""
    best: dict[str, dict[ClueOrigin, tuple[float, str]]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for area, source, reason, share in clues:
        by_source = best[spellings.setdefault(fold(area.component), area.component)]
        strength = source.strength * share * area.weight
        if source not in by_source or strength > by_source[source][0]:
            by_source[source] = strength, reason
    for name, by_source in best.items():
        if (known := profile.area(name)) and known.upstream and not known.dialects and _FIRM.isdisjoint(by_source):
            continue
        found = sorted(by_source.values(), reverse=True)
        score = sum(strength * _OVERLAP**rank for rank, (strength, _) in enumerate(found))
        yield Component(name, tuple(reason for _, reason in found[:_MAX_REASONS]), round(score, 3))
