"""Which issue the people with the triage role hold a closed one to be a duplicate of."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bot.core.duplicates import find_duplicate_link
from bot.core.slash_commands import Mistyped, SlashCommand, Verb
from bot.github.models import Comment, DuplicateMarks, GitHubIssue

MAX_COMMENTERS = 20  # Each costs a role check, and anybody can comment.


class _Statement(NamedTuple):
    """That the issue is, or is not, a duplicate of `original`."""

    original: int | None
    when: tuple[datetime, int]  # Comments of one second are in the order of their ids.
    login: str | None  # Who needs the role for it to count. None where GitHub itself demands the role.


@dataclass(frozen=True, slots=True)
class LinkStatements:
    links: Sequence[_Statement] = ()  # The last outranks the others.
    denials: Sequence[_Statement] = ()

    @property
    def logins(self) -> list[str]:
        """Whose role decides. The earliest, so that no later crowd can push a triager out."""
        statements = sorted((*self.links, *self.denials), key=lambda statement: statement.when)
        logins = dict.fromkeys(each.login for each in statements if each.login)
        return list(logins)[:MAX_COMMENTERS] if self.links else []

    def original(self, triagers: Collection[str]) -> int | None:
        links, denials = (
            [each for each in statements if each.login is None or each.login in triagers]
            for statements in (self.links, self.denials)
        )
        for link in reversed(links):
            if not any(denial.when > link.when and denial.original == link.original for denial in denials):
                return link.original
        return None


def link_statements(
    repository: str,
    issue: GitHubIssue,
    marks: DuplicateMarks,
    comments: Sequence[Comment],
    commands: Sequence[tuple[Comment, Sequence[SlashCommand | Mistyped]]],
) -> LinkStatements:
    said = [
        _Statement(original, (comment.created_at, comment.id), comment.author)
        for comment in comments
        if comment.author
        and (original := find_duplicate_link([comment.body], repository))
        and not any(u.created_at >= comment.created_at and u.original in (None, original) for u in marks.undone)
    ]
    # Without the role, only its author can close an issue as a duplicate.
    marked = [
        _Statement(mark.original, (mark.created_at, 0), mark.actor if mark.actor == issue.author else None)
        for mark in marks.standing
        if mark.actor or issue.author
    ]
    denials = [
        _Statement(command.number, (comment.created_at, comment.id), comment.author)
        for comment, parsed in commands
        for command in parsed
        if isinstance(command, SlashCommand) and command.verb is Verb.NOT_DUPLICATE
    ]
    return LinkStatements([link for link in (*said, *marked) if link.original != issue.number], denials)
