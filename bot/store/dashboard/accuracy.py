"""How the bot's labels fared with people."""

from collections import Counter
from dataclasses import dataclass

from pydantic_core import from_json
from sqlalchemy import func

from bot.store.dashboard.scope import Scope, summary


@dataclass(frozen=True, slots=True)
class LabelScore:
    label: str
    is_component: bool
    applied: int  # By the bot, or would have been in shadow mode.
    kept: int
    overruled: int  # The rest are from shadow mode, and wait for a person to label the issue.
    carried_by: int  # Failures that the bot met when they were filed, and that have the label now.

    @property
    def precision(self) -> float | None:
        return self.kept / (self.kept + self.overruled) if self.kept + self.overruled else None

    @property
    def coverage(self) -> float | None:
        return min(self.kept / self.carried_by, 1) if self.carried_by else None


def label_scores(scope: Scope, *, components_only: bool = False) -> tuple[list[LabelScore], LabelScore]:
    """Each component label and any other that the bot has applied, the most applied first; and all components'."""
    applied, kept, overruled, carried_by = tallies = [Counter[str]() for _ in range(4)]
    labelled = 0  # A failure that carries several component labels counts once.
    scored = scope.select(func.count()).where(summary.outcomes.is_not(None))
    for count, text in scope.fetch(scored.add_columns(summary.outcomes).group_by(summary.outcomes)):
        outcomes, components, by_person = from_json(text)
        labelled += count if components else 0
        for name in components:
            carried_by[name] += count
        for name, is_kept in outcomes.items():
            applied[name] += count
            # Shadow mode leaves nothing to remove, so there a person overrules the bot by choosing another component.
            if is_kept is not None or (by_person and scope.is_component(name)):
                (kept if is_kept else overruled)[name] += count
    if not components_only:
        others = {name for name in applied if not scope.is_component(name)}
        for count, labels in scope.fetch(scored.add_columns(summary.labels).group_by(summary.labels)):
            for name in others.intersection(labels.split("\n")):
                carried_by[name] += count
    names = [name for name in applied | carried_by if scope.is_component(name) or not components_only]
    scores = [LabelScore(name, scope.is_component(name), *(tally[name] for tally in tallies)) for name in names]
    totals = [sum(tally[name] for name in filter(scope.is_component, tally)) for tally in (applied, kept, overruled)]
    overall = LabelScore("All components", True, totals[0], totals[1], totals[2], labelled)
    return sorted(scores, key=lambda score: (-score.applied, -score.carried_by, score.label)), overall
