"""Order the candidates, and say what each is to the query."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from math import exp

from bot.core.duplicates import judgement
from bot.core.duplicates.evidence import Comparer, Evidence
from bot.core.duplicates.fingerprint import Entry
from bot.core.duplicates.rarity import Rarity
from bot.core.duplicates.reasons import give_reasons
from bot.core.verdict import Match, Relation

MAX_MATCHES = 10
JUDGED_CLUSTERS = 20  # The best by points. Any with the query's signature is judged too.
MAX_LINKS = 8  # Followed from a duplicate towards its cluster's canonical issue.
CATCH_ALL_FIXES = 2  # A signature that was fixed this often is a check that many bugs trip.
BORROWED_REASONS = 3
LIKELY_SHARE = 0.9  # Of the best likely match's score.

# Points, on the scale of `weigh`. Most duplicates are of an issue that is still open, and many of a recent one.
MENTIONED = 2.0
RECENT, RECENT_DAYS = 1.5, 7
JUST_CLOSED, LONG_CLOSED, CLOSED_DAYS = -1.0, -3.5, 14
# A score is a logistic curve of the points.
HALF_SCORE_POINTS = 11.0
POINTS_SCALE = 3.0
_DAY_SECONDS = 86_400
_SAME_BUG = (Relation.LIKELY, Relation.RECURRENCE)
_STRENGTH = {Relation.WEAK: 0, Relation.RELATED: 1, Relation.RECURRENCE: 2, Relation.LIKELY: 2}


@dataclass(frozen=True, slots=True)
class SearchScope:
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
    is_mentioned: bool
    points: float


def rank_candidates(query: Entry, candidates: Iterable[Entry], tracker: SearchScope) -> tuple[Match, ...]:
    """One match for each cluster: its canonical issue, on the evidence of the member most like the query."""
    comparer = Comparer(query.fingerprint, tracker.rarity)
    pairs = sorted(
        _compare(query, comparer, candidates, tracker), key=lambda pair: (-pair.points, pair.canonical.number)
    )
    alike = {pair.canonical.number: pair.canonical for pair in pairs if pair.evidence.same_signature}.values()
    clusters: dict[int, tuple[_Pair, Relation]] = {}
    for pair in pairs:
        if len(clusters) < JUDGED_CLUSTERS or pair.evidence.same_signature:
            relation = _relate(query, pair, alike)
            known = clusters.get(pair.canonical.number)
            if known is None or _STRENGTH[relation] > _STRENGTH[known[1]]:
                clusters[pair.canonical.number] = pair, relation
    judged = _without_routine_failures(clusters.values())
    matches = best_matches(
        _as_match(pair, relation, _reasons(query, comparer, pair, relation, alike), tracker)
        for pair, relation in judged
    )
    # Unlinked issues are seldom all one bug, so only those close to the best stay likely.
    return best_matches(
        replace(match, relation=Relation.RELATED)
        if match.relation is Relation.LIKELY and match.score < matches[0].score * LIKELY_SHARE
        else match
        for match in matches
    )


def best_matches(matches: Iterable[Match]) -> tuple[Match, ...]:
    """Likely duplicates, then the rest by score. A recurrence scores low for being closed, but is never cut for it."""
    kept = sorted(matches, key=lambda match: (match.relation not in _SAME_BUG, -match.score))[:MAX_MATCHES]
    return tuple(sorted(kept, key=lambda match: (match.relation is not Relation.LIKELY, -match.score)))


def _without_routine_failures(judged: Collection[tuple[_Pair, Relation]]) -> Iterator[tuple[_Pair, Relation]]:
    """A failure that was closed again and again is a new bug each time. Only a like input points to one of them."""
    is_routine = sum(relation is Relation.RECURRENCE for _, relation in judged) > CATCH_ALL_FIXES
    for pair, relation in judged:
        is_arbitrary = is_routine and pair.evidence.shape < judgement.SAME_INPUT and not pair.is_mentioned
        yield pair, Relation.WEAK if is_arbitrary and relation is Relation.RECURRENCE else relation


def _compare(query: Entry, comparer: Comparer, candidates: Iterable[Entry], tracker: SearchScope) -> Iterator[_Pair]:
    mentioned = _find_mentioned(query, tracker)
    for candidate in ({entry.number: entry for entry in candidates} | mentioned).values():
        if canonical := _find_canonical(candidate, tracker):
            evidence = comparer.compare(candidate.fingerprint)
            is_mentioned = candidate.number in mentioned
            points = judgement.weigh(evidence) + _timeliness(query, canonical) + MENTIONED * is_mentioned
            yield _Pair(candidate, canonical, evidence, is_mentioned, points)


def _find_mentioned(query: Entry, tracker: SearchScope) -> dict[int, Entry]:
    numbers = () if tracker.name else query.fingerprint.mentions
    return {number: entry for number in numbers if number < tracker.below and (entry := tracker.find(number))}


def _find_canonical(candidate: Entry, tracker: SearchScope) -> Entry | None:
    """The last earlier issue along the candidate's duplicate links. None if people rejected one of them."""
    chain = {candidate.number: candidate}
    last = candidate
    while (link := last.duplicate_of) and link < tracker.below and len(chain) <= MAX_LINKS:
        if link in chain:  # Two issues were each marked as the other's duplicate.
            last = chain[min(chain)]
            break
        if not (original := tracker.find(link)):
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
    earlier_fixes = sum(_days_closed(pair.canonical, other) is not None for other in alike)
    catch_all = pair.evidence.same_signature and earlier_fixes >= CATCH_ALL_FIXES
    is_open = _days_closed(query, pair.canonical) is None
    if judgement.is_same_bug(pair.evidence, generic=generic, catch_all=catch_all):
        if judgement.rests_on_message(pair.evidence):
            is_rare = len(alike) <= CATCH_ALL_FIXES
            return Relation.RELATED if is_open and is_rare else Relation.WEAK
        if is_open:
            return Relation.LIKELY
        return Relation.RECURRENCE if judgement.may_have_come_back(pair.evidence, generic=generic) else Relation.WEAK
    return Relation.RELATED if judgement.is_related(pair.evidence, generic=generic) else Relation.WEAK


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


def _reasons(
    query: Entry, comparer: Comparer, pair: _Pair, relation: Relation, alike: Collection[Entry]
) -> tuple[str, ...]:
    """They stand beside the canonical issue, so they are its own, or else name the duplicate that they are true of."""
    reasons = give_reasons(query.fingerprint.crash, pair.evidence) + ("mentioned in this report",) * pair.is_mentioned
    if pair.candidate.number == pair.canonical.number:
        return reasons
    own = replace(pair, candidate=pair.canonical, evidence=comparer.compare(pair.canonical.fingerprint))
    if relation is not Relation.WEAK and _STRENGTH[_relate(query, own, alike)] >= _STRENGTH[relation]:
        return give_reasons(query.fingerprint.crash, own.evidence)
    return (f"through its duplicate #{pair.candidate.number} ({', '.join(reasons[:BORROWED_REASONS])})",)


def _as_match(pair: _Pair, relation: Relation, reasons: tuple[str, ...], tracker: SearchScope) -> Match:
    score = 1 / (1 + exp((HALF_SCORE_POINTS - pair.points) / POINTS_SCALE))
    canonical = pair.canonical
    return Match(canonical.number, round(score, 3), relation, reasons, canonical.is_open, tracker.name)
