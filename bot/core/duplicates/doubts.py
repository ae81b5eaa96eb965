"""Why two reports that look like one bug may still be two. A match in doubt is only possibly related."""

import tomllib
from functools import cache
from importlib.resources import files

from bot.core.duplicates import judgement
from bot.core.duplicates.evidence import Evidence
from bot.core.text.patterns import Pattern, any_of


def is_only_a_symptom(evidence: Evidence) -> bool:
    """Whether the failure is one that unrelated causes share, trace and all, and the inputs do not make up for it."""
    if _shows(evidence, "machine"):
        return evidence.shape < judgement.SAME_INPUT
    return _shows(evidence, "late_checks") and not judgement.has_similar_input(evidence)


def is_thin(evidence: Evidence, *, is_recent: bool) -> bool:
    """Whether little agrees but the place. `is_recent`: filed together, as the reports of one regression are."""
    if evidence.same_offsets or judgement.has_same_trigger(evidence):
        return False
    is_one_path = evidence.stack.equal_from_top >= judgement.ENOUGH_SHARED_FRAMES and not evidence.stack.other_caller
    return not (is_one_path or is_recent or evidence.same_pass or evidence.same_op or _is_told_alike(evidence))


def _is_told_alike(evidence: Evidence) -> bool:
    # Titles quote the message, so they count only where that is not what agrees.
    title = 0 if evidence.message >= judgement.SIMILAR_WORDING else evidence.title
    return max(title, evidence.prose) >= judgement.SIMILAR_TEXT or evidence.errors >= judgement.SAME_WORDING


def _shows(evidence: Evidence, symptom: str) -> bool:
    return any(each.crash and _symptoms()[symptom].occurs_in(each.crash.text) for each in evidence.fingerprints)


@cache
def _symptoms() -> dict[str, Pattern]:
    data = tomllib.loads(files(__package__).joinpath("symptoms.toml").read_text(encoding="utf-8"))
    return {symptom: Pattern(any_of(patterns)) for symptom, patterns in data.items()}
