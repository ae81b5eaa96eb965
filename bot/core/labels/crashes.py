"""The labels that say that a report is of a crash, and what running it showed."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from bot.core.labels.scheme import LabelScheme
from bot.core.profiles import Profile
from bot.core.runs.reproduction import Reproduction, Status
from bot.core.runs.validity import Validity
from bot.core.verdict import Label

_CRASH = "the report shows a crash"
_BY_VALIDITY = {Validity.VALID: "a compiler accepts the input", Validity.INVALID: "a compiler rejects the input"}
_REGRESSION = "the release before it passes"
_CONFIRMED = "a run shows the failure"
NAMED_VERSION = "the report names that version"
# The report or the comment has said these already.
PLAIN_REASONS = (_CRASH, *_BY_VALIDITY.values(), _REGRESSION, _CONFIRMED, NAMED_VERSION)
_SURE, _LIKELY = 0.99, 0.8
_VERSION = re.compile(r"(?:TF ?)?\d\.\d[\w.]*+")
_RIVALS = re.compile(r"(crash)-on-(?:in)?valid|(regression):.+", re.IGNORECASE)


def crash_labels(scheme: LabelScheme, profile: Profile, reproduction: Reproduction | None) -> Iterator[Label]:
    def label(name: str | None, reason: str, *, is_sure: bool) -> list[Label]:
        apply = bool(name and is_sure and scheme.may_apply(name))
        return [Label(name, _SURE if is_sure else _LIKELY, apply, reason, suggest=not apply)] if name else []

    by_run = [
        each
        for name, reason, is_sure in (findings(reproduction) if reproduction else ())
        for each in label(scheme.run_label(name, profile), reason, is_sure=is_sure)
    ]
    if crash := scheme.crash_label(profile):
        is_replaced = any(each.apply and each.reason in _BY_VALIDITY.values() for each in by_run)
        may_apply = scheme.may_apply(crash)
        yield Label(crash, _SURE, may_apply and not is_replaced, _CRASH, tentative=may_apply and is_replaced)
    yield from by_run


def without_removed(labels: Sequence[Label], removed: Collection[str]) -> list[Label]:
    """Where a person took off the label that stood in for the plain one, that is due again."""
    is_due = any(label.name in removed and label.reason in _BY_VALIDITY.values() for label in labels)
    return [
        replace(label, apply=True, tentative=False) if is_due and label.reason == _CRASH and label.tentative else label
        for label in labels
        if label.name not in removed
    ]


def findings(reproduction: Reproduction) -> list[tuple[str, str, bool]]:
    """Each label's usual name, its reason, and whether the runs leave no doubt of it."""
    found, is_confirmed = [], reproduction.status is Status.CONFIRMED
    if (validity := reproduction.validity) and reproduction.is_of_reported_input:
        found.append((f"crash-on-{validity}", _BY_VALIDITY[validity], True))
    if since := reproduction.dating.since:
        found.append((f"regression:{since}", _REGRESSION, True))
    return [*found, ("confirmed", _CONFIRMED, True)] if is_confirmed else found


def is_outranked(label: str, given: Iterable[str]) -> bool:
    """Whether a person has already said as much, or otherwise: an issue has one validity, version and first release."""
    given = list(given)
    if _VERSION.fullmatch(label):
        return any(map(_VERSION.fullmatch, given))
    questions = {(found[1] or found[2]).lower() for name in given if (found := _RIVALS.fullmatch(name))}
    return any(re.match(rf"{question}\b", label, re.IGNORECASE) for question in questions)
