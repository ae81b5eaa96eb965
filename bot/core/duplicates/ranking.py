"""Order the candidates, and say what each is to the query."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp

from bot.core.duplicates import doubts, judgement
from bot.core.duplicates.evidence import Comparer, Evidence
from bot.core.duplicates.fingerprint import Entry
from bot.core.duplicates.rarity import Rarity
from bot.core.duplicates.reasons import give_reasons
from bot.core.duplicates.resolution import Resolution
from bot.core.verdict import Match, Relation

MAX_MATCHES = 10
JUDGED_CLUSTERS = 20  # The best by points. Any with the query's signature is judged too.
MAX_LINKS = 8  # Followed from a duplicate towards its cluster's canonical issue.
OPEN_BUG = 0.5  # An open issue with another input may be another bug, or a duplicate that nobody has marked.
BORROWED_REASONS = 3
TOGETHER_DAYS = 30  # The reports of one regression come within about this long.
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
    is_contrasted: bool  # The reporter says that it is something else.
    generic: bool  # Many bugs share the message of one of them.
    points: float


@dataclass(frozen=True, slots=True)
class _PlaceRecord:
    """What the tracker has seen where the query fails, by each cluster's canonical issue."""

    bugs: Mapping[int, float]  # How surely it is a bug of its own.
    linked: Counter[int]  # How many reports from here people have marked as its duplicates.

    def other_bugs(self, pair: _Pair) -> float:
        return sum(self.bugs.values()) - self.bugs.get(pair.canonical.number, 0)

    def vouches_for(self, pair: _Pair) -> bool:
        linked, fixed = self.linked[pair.canonical.number], sum(bug > OPEN_BUG for bug in self.bugs.values())
        return judgement.is_another_of_its_reports(pair.evidence, generic=pair.generic, linked=linked, fixed=fixed)


def rank_candidates(query: Entry, candidates: Iterable[Entry], tracker: SearchScope) -> tuple[Match, ...]:
    """One match for each cluster: its canonical issue, on the evidence of the member most like the query."""
    comparer = Comparer(query.fingerprint, tracker.rarity)
    pairs = sorted(
        _compare(query, comparer, candidates, tracker), key=lambda pair: (-pair.points, pair.canonical.number)
    )
    place = _survey_place(query, pairs)
    clusters: dict[int, tuple[_Pair, Relation]] = {}
    for pair in pairs:
        if len(clusters) < JUDGED_CLUSTERS or pair.evidence.same_signature:
            relation = _relate(query, pair, place)
            known = clusters.get(pair.canonical.number)
            if known is None or _STRENGTH[relation] > _STRENGTH[known[1]]:
                clusters[pair.canonical.number] = pair, relation
    if (leader := _find_leader(query, pairs, place)) and clusters[leader.canonical.number][1] is Relation.WEAK:
        clusters[leader.canonical.number] = leader, Relation.RELATED
    matches = best_matches(
        _as_match(pair, relation, _reasons(query, comparer, pair, relation, place), tracker)
        for pair, relation in clusters.values()
    )
    # Unlinked issues are seldom all one bug, so only those close to the best, or borne out by links, stay likely.
    vouched = {number for number, (pair, _) in clusters.items() if place.vouches_for(pair)}
    behind = {match.number for match in matches if match.score < matches[0].score * LIKELY_SHARE} - vouched
    return best_matches(
        replace(match, relation=Relation.RELATED)
        if match.relation is Relation.LIKELY and match.number in behind
        else match
        for match in matches
    )


def best_matches(matches: Iterable[Match]) -> tuple[Match, ...]:
    """Likely duplicates, then the rest by score. A recurrence scores low for being closed, but is never cut for it."""
    kept = sorted(matches, key=lambda match: (match.relation not in _SAME_BUG, -match.score))[:MAX_MATCHES]
    return tuple(sorted(kept, key=lambda match: (match.relation is not Relation.LIKELY, -match.score)))


def _survey_place(query: Entry, pairs: Iterable[_Pair]) -> _PlaceRecord:
    bugs: dict[int, float] = {}
    linked: Counter[int] = Counter()
    for pair in pairs:
        canonical = pair.canonical
        if not judgement.is_same_place(pair.evidence, generic=pair.generic):
            continue
        linked[canonical.number] += pair.candidate.number != canonical.number
        if _days_closed(query, canonical) is not None:
            bugs[canonical.number] = float(_resolution(canonical) is Resolution.FIXED)
        else:
            is_apart = pair.evidence.both_have_inputs and not judgement.has_same_trigger(pair.evidence)
            bugs.setdefault(canonical.number, OPEN_BUG * is_apart)
    return _PlaceRecord(bugs, linked)


def _find_leader(query: Entry, pairs: Sequence[_Pair], place: _PlaceRecord) -> _Pair | None:
    """The first, if no other cluster comes near it."""
    if not (pairs and query.fingerprint.crash):
        return None
    first = pairs[0]
    others = (pair.evidence for pair in pairs[:JUDGED_CLUSTERS] if pair.canonical.number != first.canonical.number)
    if _is_ruled_out(query, first) or place.other_bugs(first) >= judgement.CATCH_ALL_PLACE:
        return None
    return first if judgement.stands_out(first.evidence, max(map(judgement.weigh, others), default=0)) else None


def _compare(query: Entry, comparer: Comparer, candidates: Iterable[Entry], tracker: SearchScope) -> Iterator[_Pair]:
    mentioned = _find_mentioned(query, tracker)
    contrasted = _find_contrasted(query, tracker)
    for candidate in ({entry.number: entry for entry in candidates} | mentioned).values():
        if canonical := _find_canonical(candidate, tracker):
            evidence = comparer.compare(candidate.fingerprint)
            is_contrasted = canonical.number in contrasted
            is_mentioned = candidate.number in mentioned and not is_contrasted
            generic = any(each.crash and each.crash.generic for each in evidence.fingerprints)
            points = judgement.weigh(evidence) + _timeliness(query, canonical) + MENTIONED * is_mentioned
            yield _Pair(candidate, canonical, evidence, is_mentioned, is_contrasted, generic, points)


def _find_contrasted(query: Entry, tracker: SearchScope) -> set[int]:
    """By their canonical issues: what is unlike a duplicate is unlike its original."""
    named = filter(None, map(tracker.find, () if tracker.name else query.fingerprint.contrasts))
    return {canonical.number for entry in named if (canonical := _find_canonical(entry, tracker))}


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


def _relate(query: Entry, pair: _Pair, place: _PlaceRecord) -> Relation:
    if query.fingerprint.crash is None or _is_ruled_out(query, pair):
        return Relation.WEAK
    evidence, other_bugs = pair.evidence, place.other_bugs(pair)
    is_open = _days_closed(query, pair.canonical) is None
    resolution = _resolution(pair.canonical)
    can_be_original = is_open and resolution is not Resolution.DUPLICATE
    if can_be_original and place.vouches_for(pair):
        return Relation.RELATED if doubts.is_only_a_symptom(evidence) else Relation.LIKELY
    if judgement.is_same_bug(evidence, generic=pair.generic, other_bugs=other_bugs):
        if judgement.rests_on_message(evidence):
            return Relation.RELATED if is_open and len(place.bugs) < judgement.CATCH_ALL_PLACE else Relation.WEAK
        if _is_in_doubt(query, pair):
            return Relation.RELATED
        if can_be_original:
            return Relation.LIKELY
        is_sure = judgement.may_have_come_back(evidence, is_mentioned=pair.is_mentioned, other_bugs=other_bugs)
        return Relation.RECURRENCE if is_sure and resolution is Resolution.FIXED else Relation.RELATED
    # Of the many that a catch-all has held, any one would be an arbitrary choice.
    is_arbitrary = other_bugs >= judgement.CATCH_ALL_PLACE and not (is_open and judgement.has_same_trigger(evidence))
    is_related = not is_arbitrary and judgement.is_related(evidence, generic=pair.generic)
    return Relation.RELATED if is_related else Relation.WEAK


def _is_in_doubt(query: Entry, pair: _Pair) -> bool:
    days = _days_apart(query, pair.candidate)
    is_thin = doubts.is_thin(pair.evidence, is_recent=days is not None and days <= TOGETHER_DAYS)
    return doubts.is_only_a_symptom(pair.evidence) or (is_thin and not pair.is_mentioned)


def _is_ruled_out(query: Entry, pair: _Pair) -> bool:
    """By the reporter, or for being a closed duplicate that leads nowhere."""
    is_duplicate = _resolution(pair.canonical) is Resolution.DUPLICATE
    return pair.is_contrasted or (is_duplicate and pair.canonical.duplicate_of in (None, query.number))


def _resolution(entry: Entry) -> Resolution | None:
    if entry.is_open:
        return None
    return Resolution.DUPLICATE if entry.duplicate_of else entry.resolution


def _days_closed(query: Entry, earlier: Entry) -> float | None:
    """How long it had been closed when the query was filed. None if it was still open then."""
    if earlier.is_open:
        return None
    if not (query.created_at and earlier.closed_at):
        return CLOSED_DAYS
    days = (query.created_at - earlier.closed_at).total_seconds() / _DAY_SECONDS
    return days if days >= 0 else None


def _days_apart(query: Entry, earlier: Entry) -> float | None:
    if not (query.created_at and earlier.created_at):
        return None
    return abs((query.created_at - earlier.created_at).total_seconds()) / _DAY_SECONDS


def _timeliness(query: Entry, earlier: Entry) -> float:
    points = 0.0
    if (days := _days_apart(query, earlier)) is not None:
        points += RECENT * RECENT_DAYS / (RECENT_DAYS + days)
    if (closed := _days_closed(query, earlier)) is not None:
        points += JUST_CLOSED + LONG_CLOSED * closed / (closed + CLOSED_DAYS)
    return points


def _reasons(query: Entry, comparer: Comparer, pair: _Pair, relation: Relation, place: _PlaceRecord) -> tuple[str, ...]:
    """They stand beside the canonical issue, so they are its own, or else name the duplicate that they are true of."""
    reasons = give_reasons(query.fingerprint.crash, pair.evidence) + ("mentioned in this report",) * pair.is_mentioned
    if pair.is_contrasted:
        reasons = (*reasons[: BORROWED_REASONS - 1], "but this report says that it differs")
    if _resolution(pair.canonical) is Resolution.DUPLICATE and (original := pair.canonical.duplicate_of):
        reasons = (f"its original is #{original}", *reasons)  # Which is later than the query, or not stored.
    if pair.candidate.number == pair.canonical.number:
        return reasons
    own = replace(pair, candidate=pair.canonical, evidence=comparer.compare(pair.canonical.fingerprint))
    if relation is not Relation.WEAK and _STRENGTH[_relate(query, own, place)] >= _STRENGTH[relation]:
        return give_reasons(query.fingerprint.crash, own.evidence)
    return (f"through its duplicate #{pair.candidate.number} ({', '.join(reasons[:BORROWED_REASONS])})",)


def _as_match(pair: _Pair, relation: Relation, reasons: tuple[str, ...], tracker: SearchScope) -> Match:
    score = 1 / (1 + exp((HALF_SCORE_POINTS - pair.points) / POINTS_SCALE))
    canonical = pair.canonical
    return Match(canonical.number, round(score, 3), relation, reasons, canonical.is_open, tracker.name)
