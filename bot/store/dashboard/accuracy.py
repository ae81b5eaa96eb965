"""How the bot's labels fared with people."""

from dataclasses import dataclass

import numpy as np

from bot.store.dashboard.board import Board, count
from bot.store.dashboard.columns import Numbers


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


@dataclass(frozen=True, slots=True)
class Accuracy:
    labels: list[LabelScore]  # Component labels, and any other that the bot has applied; the most applied first.
    overall: LabelScore  # Of component labels. A failure that carries several counts once.


def measure_accuracy(board: Board) -> Accuracy:
    names, chosen, carried = board.ledger.names, board.ledger.chosen, board.ledger.carried

    def tally(codes: Numbers) -> list[int]:
        counts: list[int] = np.bincount(codes, minlength=len(names)).tolist()
        return counts

    counted = board.failures[chosen["slot"]]
    # Shadow mode leaves nothing to remove, so there a person overrules the bot by choosing another component.
    is_component = names.where(board.labeller.is_component_label, chosen["name"])
    passed_over = is_component & board.labelled_by_person[chosen["slot"]] & ~chosen["kept"]
    applied = tally(chosen["name"][counted])
    kept = tally(chosen["name"][counted & chosen["kept"]])
    overruled = tally(chosen["name"][counted & (chosen["refused"] | passed_over)])
    met = board.failures & board.issues["met"]
    met[chosen["slot"][counted]] = True
    carried_by = tally(carried["name"][met[carried["slot"]]])

    scores = []
    for code in np.flatnonzero(np.add(applied, carried_by)).tolist():
        label = str(names[code])
        if (is_component_label := board.labeller.is_component_label(label)) or applied[code]:
            scores.append(
                LabelScore(label, is_component_label, applied[code], kept[code], overruled[code], carried_by[code])
            )
    parts = [score for score in scores if score.is_component]
    overall = LabelScore(
        label="All components",
        is_component=True,
        applied=sum(score.applied for score in parts),
        kept=sum(score.kept for score in parts),
        overruled=sum(score.overruled for score in parts),
        carried_by=count(met & board.labelled),
    )
    return Accuracy(sorted(scores, key=lambda score: (-score.applied, -score.carried_by, score.label)), overall)
