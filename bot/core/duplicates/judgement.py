"""Turn the evidence on a pair of issues into a score, a relation and reasons."""

from math import sqrt

from bot.core.duplicates.evidence import Evidence
from bot.core.duplicates.fingerprint import Crash


def weigh(e: Evidence) -> float:
    return (
        2.5 * sqrt(e.title)
        + 14 * sqrt(e.title_in_text)
        + 1 * sqrt(e.prose)
        + 6 * sqrt(e.words)
        + 3 * sqrt(e.phrases)
        + 3 * sqrt(e.errors)
        + 5 * sqrt(e.shape)
        + 3.5 * sqrt(e.frames)
        + 2 * e.same_signature
    )


def is_same_bug(ours: Crash, theirs: Crash | None, evidence: Evidence) -> bool:
    return evidence.same_signature and (not ours.generic or evidence.top_frames > 1)


def is_related(evidence: Evidence) -> bool:
    return evidence.same_signature or evidence.top_frames > 1


def give_reasons(ours: Crash | None, evidence: Evidence) -> tuple[str, ...]:
    return ("same failure",) if evidence.same_signature else ("similar text",)
