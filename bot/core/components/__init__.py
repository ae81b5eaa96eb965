"""Which part of the compiler a report is about, from knowledge alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from bot.core.components.clues import Clue, Source, command_clues, failure_clues, target_clues, tool_clues
from bot.core.components.mentions import pattern_clues, phrase_clues, prose_clues, title_clues
from bot.core.document import Document
from bot.core.failure import Failure
from bot.core.excerpts import excerpt, opening
from bot.core.profiles import Profile
from bot.core.profiles.profile import fold
from bot.core.reproducer import Reproducer
from bot.core.verdict import Component

# What one clue from each source is worth. A top frame is the unit.
STRENGTH = {
    Source.FRAME: 1.0,
    Source.PASS: 0.8,
    Source.TAG: 0.7,
    Source.OP: 0.7,
    Source.FLAG: 0.45,
    Source.TITLE: 0.4,
    Source.PHRASE: 0.25,
    Source.PROSE: 0.15,
    Source.TOOL: 0.3,
    Source.TARGET: 0.2,
}
_MAX_COMPONENTS = 6
_MAX_REASONS = 3
_LEAST_SHARE_OF_BEST = 0.15


def find_components(
    document: Document, failure: Failure | None, reproducer: Reproducer | None, profile: Profile
) -> tuple[Component, ...]:
    """The likely components, best first, each with its strongest reasons."""
    components = sorted(_weigh(_find_clues(document, failure, reproducer, profile), profile), key=lambda c: -c.score)
    return tuple(c for c in components[:_MAX_COMPONENTS] if c.score >= _LEAST_SHARE_OF_BEST * components[0].score)


def _find_clues(
    document: Document, failure: Failure | None, reproducer: Reproducer | None, profile: Profile
) -> Iterator[Clue]:
    text = excerpt(document.text)
    stages = reproducer.stages if reproducer else ()
    command = " ".join(argument for stage in stages for argument in stage.arguments)
    tool = stages[-1].tool if stages else None
    if failure:
        yield from failure_clues(failure, profile)
        command, tool = command or failure.arguments or "", failure.tool or tool
    yield from command_clues(excerpt(command) or text, profile)
    yield from target_clues(f"{excerpt(command)} {text}", profile)
    yield from tool_clues(tool, profile)
    yield from title_clues(document.title, profile)
    yield from prose_clues(opening(document, code=False), profile)
    yield from phrase_clues(document.title, text, profile)
    yield from pattern_clues(document.title, failure and failure.message, profile)


def _weigh(clues: Iterable[Clue], profile: Profile) -> Iterator[Component]:
    """Only the best clue from each source counts, so that a deep trace or a long command cannot outvote the rest."""
    best: dict[str, dict[Source, tuple[float, str]]] = defaultdict(dict)
    names: dict[str, str] = {}
    for area, source, reason, share in clues:
        name = area.name if area.labels or not area.parent else area.parent
        name = names.setdefault(fold(name), name)
        strength = STRENGTH[source] * share * area.weight
        if strength > best[name].get(source, (0.0,))[0]:
            best[name][source] = strength, reason
    for name, by_source in best.items():
        found = sorted(by_source.values(), reverse=True)
        reasons = tuple(reason for _, reason in found[:_MAX_REASONS])
        yield Component(name, reasons, round(sum(strength for strength, _ in found), 3))
