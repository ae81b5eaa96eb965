"""What the bot concludes, each part with its evidence."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Component:
    name: str
    evidence: tuple[str, ...]
    score: float = 0.0


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    confidence: float
    apply: bool  # Sure enough to add unasked.
    reason: str  # Completes "because ...", with backticks round text from the report.
    suggest: bool = False  # Not sure enough to add, but worth a mention.
    create: bool = False  # The repository does not have it yet.
    tentative: bool = False  # Too often wrong to name in a comment. The review queue may still offer it.
    component: str | None = None  # The one that it stands for, if the prior proposed it.


class Relation(StrEnum):
    LIKELY = "likely"
    RECURRENCE = "recurrence"  # The same failure, but closed before this report.
    RELATED = "related"
    WEAK = "weak"  # Ranked, but shown only on request.


@dataclass(frozen=True, slots=True)
class Match:
    number: int
    score: float
    relation: Relation
    reasons: tuple[str, ...]
    is_open: bool
    repository: str | None = None  # Set for an upstream repository.
    is_proved: bool = False  # By running both inputs.
