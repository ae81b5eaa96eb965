"""Order the candidates, and say what each is to the query."""

from collections.abc import Callable, Iterable

from bot.core.duplicates.fingerprint import Entry
from bot.core.duplicates.rarity import Rarity
from bot.core.verdict import Match, Relation

MAX_MATCHES = 10


def rank_candidates(
    query: Entry,
    candidates: Iterable[Entry],
    rarity: Rarity,
    *,
    look_up: Callable[[int], Entry | None],
    may_name: Callable[[int], bool],
) -> list[Match]:
    weights = rarity.weights()
    total = sum(weights.values()) or 1
    matches = []
    for entry in candidates:
        if may_name(entry.number):
            score = sum(weights.get(term, 0) for term in entry.fingerprint.terms()) / total
            relation, reasons = Relation.WEAK, ("similar text",)
            if query.fingerprint.signature and query.fingerprint.signature == entry.fingerprint.signature:
                closed = entry.closed_at and query.created_at and entry.closed_at < query.created_at
                score, reasons = (1 + score) / 2, ("same failure",)
                relation = Relation.RECURRENCE if closed else Relation.LIKELY
            matches.append(Match(entry.number, round(score, 3), relation, reasons, entry.is_open))
    return matches


def best_matches(matches: Iterable[Match]) -> tuple[Match, ...]:
    return tuple(sorted(matches, key=lambda match: (-match.score, match.number))[:MAX_MATCHES])
