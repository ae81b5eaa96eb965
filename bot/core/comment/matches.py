"""The lines that name other issues."""

import re
from collections.abc import Mapping

from bot.core.comment.markup import code, prose
from bot.core.verdict import Match, Relation

# Never "Duplicate of #N": GitHub marks an issue as a duplicate on those words.
_LEADS = {
    Relation.LIKELY: "**Likely duplicate:**",
    Relation.RECURRENCE: "**Seen before** in",
    Relation.RELATED: "**Possibly related:**",
    Relation.WEAK: "**Similar:**",
}
_MOST_REASONS = 3
_REPOSITORY = re.compile(r"[\w-]{1,39}/[\w.-]{1,100}", re.ASCII)


def match_lines(matches: tuple[Match, ...], most: Mapping[Relation, int], total: int) -> list[str]:
    """The surest relations first, with at most so many of each and so many in all."""
    shown = ([match for match in matches if match.relation is relation][:count] for relation, count in most.items())
    return [_line(match) for alike in shown for match in alike][:total]


def _line(match: Match) -> str:
    state = "open" if match.is_open else "closed"
    if match.relation is Relation.RECURRENCE:
        state = "closed before this report, so it may have come back"
    reasons = ", ".join(map(prose, match.reasons[:_MOST_REASONS]))
    lead = "**Same bug as**" if match.is_proved and match.relation is Relation.LIKELY else _LEADS[match.relation]
    return f"{lead} {_reference(match)} ({state})" + (f": {reasons}" if reasons else "")


def _reference(match: Match) -> str:
    if match.repository is None:
        return f"#{match.number}"
    return quiet_link(f"{match.repository}#{match.number}", match.repository, match.number)


def quiet_link(text: str, repository: str | None, number: int) -> str:
    """To an issue or a pull request. A link through this host leaves no backlink there."""
    if not (repository and _REPOSITORY.fullmatch(repository)):
        return code(text)
    return f"[{code(text)}](https://redirect.github.com/{repository}/issues/{number})"
