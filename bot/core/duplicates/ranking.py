"""Order the candidates, and say what each is to the query."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from math import exp

from bot.core.duplicates.evidence import Comparer, Evidence
from bot.core.duplicates.fingerprint import Entry
from bot.core.duplicates.judgement import give_reasons, is_related, is_same_bug, weigh
from bot.core.duplicates.rarity import Rarity
from bot.core.verdict import Match, Relation

MAX_MATCHES = 10
MAX_LINKS = 8  # Followed from a duplicate towards its cluster's canonical issue.

# Points, on the scale of `weigh`. Most duplicates are of an issue that is still open, and many of a recent one.
MENTIONED = 1.5
RECENT, RECENT_DAYS = 1.5, 7
JUST_CLOSED, LONG_CLOSED, CLOSED_DAYS = -1.5, -3.0, 14
# A score is a logistic curve of the points.
HALF_SCORE_POINTS = 16.0
POINTS_SCALE = 4.0
_DAY_SECONDS = 86_400
_SHOWN_FIRST = (Relation.LIKELY, Relation.RECURRENCE)


@dataclass(frozen=True, slots=True)
class Tracker:
    """The tracker that is searched, and the part of it that the query may be pointed to."""

    rarity: Rarity
    find: Callable[[int], Entry | None]  # By number.
    below: int
    rejected: Collection[int] = ()
    name: str | None = None  # Set for an upstream tracker.


@dataclass(frozen=True, slots=True)
class _Judged:
    points: float
    relation: Relation
    evidence: Evidence
    candidate: Entry
    canonical: Entry


def rank_candidates(query: Entry, candidates: Iterable[Entry], tracker: Tracker) -> tuple[Match, ...]:
    """One match for each cluster: its canonical issue, on the evidence of the member most like the query."""
    comparer = Comparer(query.fingerprint, tracker.rarity)
    clusters: dict[int, list[_Judged]] = {}
    for candidate in candidates:
        if canonical := _find_canonical(candidate, tracker):
            evidence = comparer.compare(candidate.fingerprint)
            points = weigh(evidence) + _timeliness(query, canonical) + MENTIONED * _mentions(query, candidate)
            judged = _Judged(points, _relate(query, candidate, canonical, evidence), evidence, candidate, canonical)
            clusters.setdefault(canonical.number, []).append(judged)
    best = sorted((min(members, key=_order) for members in clusters.values()), key=_order)
    return tuple(_as_match(query, judged, tracker) for judged in best[:MAX_MATCHES])


def best_matches(matches: Iterable[Match]) -> tuple[Match, ...]:
    """Merge the matches from several trackers."""
    return tuple(sorted(matches, key=lambda match: (match.relation not in _SHOWN_FIRST, -match.score))[:MAX_MATCHES])


def _order(judged: _Judged) -> tuple[bool, float, int]:
    return judged.relation not in _SHOWN_FIRST, -judged.points, judged.canonical.number


def _find_canonical(candidate: Entry, tracker: Tracker) -> Entry | None:
    """The last earlier issue along the candidate's duplicate links. None if people rejected one of them."""
    chain = {candidate.number: candidate}
    last = candidate
    while last.duplicate_of and last.duplicate_of < tracker.below and len(chain) <= MAX_LINKS:
        if last.duplicate_of in chain:  # Two issues were each marked as the other's duplicate.
            last = chain[min(chain)]
            break
        if not (original := tracker.find(last.duplicate_of)):
            break
        last = chain[original.number] = original
    return None if any(number in tracker.rejected for number in chain) else last


def _relate(query: Entry, candidate: Entry, canonical: Entry, evidence: Evidence) -> Relation:
    if not (crash := query.fingerprint.crash):
        return Relation.WEAK
    if is_same_bug(crash, candidate.fingerprint.crash, evidence):
        return Relation.LIKELY if _days_closed(query, canonical) is None else Relation.RECURRENCE
    return Relation.RELATED if is_related(evidence) else Relation.WEAK


def _days_closed(query: Entry, earlier: Entry) -> float | None:
    """How long it had been closed when the query was filed. None if it was still open then."""
    if earlier.is_open:
        return None
    if not (query.created_at and earlier.closed_at):
        return CLOSED_DAYS
    days = (query.created_at - earlier.closed_at).total_seconds() / _DAY_SECONDS
    return days if days >= 0 else None


def _timeliness(query: Entry, earlier: Entry) -> float:
    points = 0.0
    if query.created_at and earlier.created_at:
        days = abs((query.created_at - earlier.created_at).total_seconds()) / _DAY_SECONDS
        points += RECENT * RECENT_DAYS / (RECENT_DAYS + days)
    if (closed := _days_closed(query, earlier)) is not None:
        points += JUST_CLOSED + LONG_CLOSED * closed / (closed + CLOSED_DAYS)
    return points


def _mentions(query: Entry, candidate: Entry) -> bool:
    return query.repository_id == candidate.repository_id and candidate.number in query.fingerprint.mentions


def _as_match(query: Entry, judged: _Judged, tracker: Tracker) -> Match:
    reasons = give_reasons(query.fingerprint.crash, judged.evidence)
    if _mentions(query, judged.candidate):
        reasons += ("mentioned in this report",)
    if judged.candidate.number != judged.canonical.number:
        reasons += ("found through one of its duplicates",)
    score = 1 / (1 + exp((HALF_SCORE_POINTS - judged.points) / POINTS_SCALE))
    canonical = judged.canonical
    return Match(canonical.number, round(score, 3), judged.relation, reasons, canonical.is_open, tracker.name)
