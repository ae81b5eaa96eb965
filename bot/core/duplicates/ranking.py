"""Order the candidates, and say what each is to the query."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from math import exp

from bot.core.duplicates.evidence import Comparer, Evidence
from bot.core.duplicates.fingerprint import Entry
from bot.core.duplicates.judgement import is_related, is_same_bug, weigh
from bot.core.duplicates.rarity import Rarity
from bot.core.duplicates.reasons import give_reasons
from bot.core.verdict import Match, Relation

MAX_MATCHES = 10
MAX_LINKS = 8  # Followed from a duplicate towards its cluster's canonical issue.
CATCH_ALL_FIXES = 2  # A signature that was fixed this often is a check that many bugs trip.
LIKELY_SHARE = 0.8  # Of the best likely match's score.

# Points, on the scale of `weigh`. Most duplicates are of an issue that is still open, and many of a recent one.
MENTIONED = 2.0
RECENT, RECENT_DAYS = 1.5, 7
JUST_CLOSED, LONG_CLOSED, CLOSED_DAYS = -1.0, -3.5, 14
# A score is a logistic curve of the points.
HALF_SCORE_POINTS = 11.0
POINTS_SCALE = 3.0
_DAY_SECONDS = 86_400
_STRENGTH = {Relation.WEAK: 0, Relation.RELATED: 1, Relation.RECURRENCE: 2, Relation.LIKELY: 2}


@dataclass(frozen=True, slots=True)
class Tracker:
    """The tracker that is searched, and the part of it that the query may be pointed to."""

    rarity: Rarity
    find: Callable[[int], Entry | None]  # By number.
    below: int
    rejected: Collection[int] = ()
    name: str | None = None  # Set for an upstream tracker.


@dataclass(frozen=True, slots=True)
class _Pair:
    """The query and one candidate."""

    candidate: Entry
    canonical: Entry
    evidence: Evidence
    points: float


def rank_candidates(query: Entry, candidates: Iterable[Entry], tracker: Tracker) -> tuple[Match, ...]:
    """One match for each cluster: its canonical issue, on the evidence of the member most like the query."""
    comparer = Comparer(query.fingerprint, tracker.rarity)
    pairs = []
    for candidate in {entry.number: entry for entry in (*candidates, *_mentioned(query, tracker))}.values():
        if canonical := _find_canonical(candidate, tracker):
            evidence = comparer.compare(candidate.fingerprint)
            points = weigh(evidence) + _timeliness(query, canonical) + MENTIONED * _mentions(query, candidate)
            pairs.append(_Pair(candidate, canonical, evidence, points))
    pairs.sort(key=lambda pair: (-pair.points, pair.canonical.number))

    alike = {pair.canonical.number: pair.canonical for pair in pairs if pair.evidence.same_signature}.values()
    clusters: dict[int, tuple[_Pair, Relation]] = {}
    for pair in pairs:
        relation = _relate(query, pair, alike)
        known = clusters.get(pair.canonical.number)
        if known is None or _STRENGTH[relation] > _STRENGTH[known[1]]:
            clusters[pair.canonical.number] = pair, relation
    return best_matches(_as_match(query, pair, relation, tracker) for pair, relation in clusters.values())


def best_matches(matches: Iterable[Match]) -> tuple[Match, ...]:
    """Likely duplicates, then the rest by score. Those far behind the best likely one are only related."""
    ranked = sorted(matches, key=lambda match: (match.relation is not Relation.LIKELY, -match.score))[:MAX_MATCHES]
    return tuple(
        replace(match, relation=Relation.RELATED)
        if match.relation is Relation.LIKELY and match.score < ranked[0].score * LIKELY_SHARE
        else match
        for match in ranked
    )


def _mentioned(query: Entry, tracker: Tracker) -> list[Entry]:
    numbers = () if tracker.name else query.fingerprint.mentions
    return [entry for number in numbers if number < tracker.below and (entry := tracker.find(number))]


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


def _relate(query: Entry, pair: _Pair, alike: Collection[Entry]) -> Relation:
    """`alike` holds the canonical issues that have the query's signature."""
    ours, theirs = query.fingerprint.crash, pair.candidate.fingerprint.crash
    if ours is None:
        return Relation.WEAK
    generic = ours.generic or bool(theirs and theirs.generic)
    # Issues closed before the candidate was filed cannot be unmarked duplicates of it: they were other bugs.
    earlier_fixes = (
        sum(_days_closed(pair.canonical, other) is not None for other in alike) if pair.evidence.same_signature else 0
    )
    if is_same_bug(pair.evidence, generic=generic, catch_all=earlier_fixes >= CATCH_ALL_FIXES):
        return Relation.LIKELY if _days_closed(query, pair.canonical) is None else Relation.RECURRENCE
    return Relation.RELATED if is_related(pair.evidence, generic=generic) else Relation.WEAK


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


def _as_match(query: Entry, pair: _Pair, relation: Relation, tracker: Tracker) -> Match:
    reasons = give_reasons(query.fingerprint.crash, pair.evidence)
    if _mentions(query, pair.candidate):
        reasons += ("mentioned in this report",)
    if pair.candidate.number != pair.canonical.number:
        reasons += ("found through one of its duplicates",)
    score = 1 / (1 + exp((HALF_SCORE_POINTS - pair.points) / POINTS_SCALE))
    canonical = pair.canonical
    return Match(canonical.number, round(score, 3), relation, reasons, canonical.is_open, tracker.name)
