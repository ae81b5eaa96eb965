"""Everything that the bot reads from and writes to one repository."""

import base64
from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from datetime import datetime
from http import HTTPStatus
from urllib.parse import quote

from cachetools import TTLCache
from pydantic import AliasPath, Field, RootModel

from bot.github import models
from bot.github.connection import Connection, parse
from bot.github.errors import Forbidden, GitHubError, Gone, Moved, Rejected, Uninstalled
from bot.github.history import History

MAX_COMMENT_LENGTH = 65_536
MAX_LABEL_DESCRIPTION_LENGTH = 100
REMEMBERED_ROLES = 10_000
ROLE_SECONDS = 3600
TRIAGE_ROLES = frozenset({"triage", "write", "maintain", "admin"})


class _IssueEvent(models.GitHubModel):
    event: str
    label: str | None = Field(None, validation_alias=AliasPath("label", "name"))
    actor: models.Login = None
    created_at: datetime


class _Reaction(models.GitHubModel):
    user: models.Login = None


class _Collaborator(models.GitHubModel):
    permission: str = ""  # Says "read" for a triager, so it cannot decide alone.
    role_name: str | None = None  # May be a custom role, whose base shows only in the other two.
    rights: models.Permissions | None = Field(None, validation_alias=AliasPath("user", "permissions"))

    @property
    def can_triage(self) -> bool:
        return bool({self.permission, self.role_name} & TRIAGE_ROLES or (self.rights and self.rights.can_triage))


class _Content(models.GitHubModel):
    encoding: str | None = None
    content: str | None = None


class RepositoryClient:
    """Every write is idempotent, except `create_comment`."""

    def __init__(self, connection: Connection, full_name: str) -> None:
        self._connection = connection
        self._url = repository_url(full_name)
        self._roles: MutableMapping[str, bool] = TTLCache(REMEMBERED_ROLES, ROLE_SECONDS)
        self.history = History(connection, full_name)

    async def details(self) -> models.GitHubRepository:
        """The one call that follows a rename, so `full_name` in the result is the current name."""
        try:
            return await self._connection.read(models.GitHubRepository, self._url)
        except Moved as moved:
            return await self._connection.read(models.GitHubRepository, moved.location or self._url)

    async def issue(self, number: int) -> models.GitHubIssue:
        return await self._connection.read(models.GitHubIssue, f"{self._url}/issues/{number}")

    async def comments(self, number: int) -> list[models.Comment]:
        return await self._connection.read_all(models.Comment, f"{self._url}/issues/{number}/comments")

    async def events(self, number: int) -> models.IssueEvents:
        events = await self._connection.read_all(_IssueEvent, f"{self._url}/issues/{number}/events")
        labels = [
            models.LabelEvent(name=e.label, added=e.event == "labeled", actor=e.actor, created_at=e.created_at)
            for e in sorted(events, key=lambda event: event.created_at)
            if e.label and e.event in ("labeled", "unlabeled")
        ]
        transfers = (event.created_at for event in events if event.event == "transferred")
        reopenings = (
            models.DuplicateMark(original=None, created_at=e.created_at) for e in events if e.event == "reopened"
        )
        closings = sorted((e for e in events if e.event == "closed"), key=lambda event: event.created_at)
        return models.IssueEvents(
            labels=labels,
            transferred_at=max(transfers, default=None),
            reopenings=tuple(reopenings),
            closed_by=(closings[-1].actor or models.DELETED_USER) if closings else None,
            has_marks=any(event.event in ("marked_as_duplicate", "unmarked_as_duplicate") for event in events),
        )

    async def labels(self) -> list[models.RepositoryLabel]:
        return await self._connection.read_all(models.RepositoryLabel, f"{self._url}/labels")

    async def has_label(self, name: str) -> bool:
        with _missing_is_fine():
            label = await self._connection.read(models.RepositoryLabel, f"{self._url}/labels/{_segment(name)}")
            return not label.archived
        return False

    async def updated_issues(self, since: datetime) -> list[models.GitHubIssue]:
        """Issues and pull requests in any state, oldest first."""
        # In order of creation, a change between two pages can repeat an issue but never push one out of sight.
        url = f"{self._url}/issues?state=all&sort=created&direction=asc&since={models.timestamp(since)}"
        issues = await self._connection.read_all(models.GitHubIssue, url)
        return list({issue.id: issue for issue in issues}.values())

    async def add_labels(self, number: int, names: Iterable[str]) -> None:
        """GitHub creates any of them that the repository lacks."""
        if labels := list(names):
            await self._connection.write("POST", f"{self._url}/issues/{number}/labels", {"labels": labels})

    async def remove_label(self, number: int, name: str) -> None:
        with _missing_is_fine():
            await self._connection.write("DELETE", f"{self._url}/issues/{number}/labels/{_segment(name)}")

    async def create_label(self, name: str, description: str) -> None:
        label = {"name": name, "description": description[:MAX_LABEL_DESCRIPTION_LENGTH]}
        try:
            await self._connection.write("POST", f"{self._url}/labels", label)
        except Rejected:
            if not any(existing.name.lower() == name.lower() for existing in await self.labels()):
                raise

    async def create_comment(self, number: int, body: str) -> models.Comment:
        """After `Unavailable` the comment may exist: read the thread before trying again."""
        url = f"{self._url}/issues/{number}/comments"
        return parse(models.Comment, await self._connection.write("POST", url, _comment(body), repeatable=False))

    async def update_comment(self, id: int, body: str) -> None:
        await self._connection.write("PATCH", f"{self._url}/issues/comments/{id}", _comment(body))

    async def delete_comment(self, id: int) -> None:
        with _missing_is_fine():
            await self._connection.write("DELETE", f"{self._url}/issues/comments/{id}")

    async def react(self, comment_id: int, content: str) -> None:
        url = f"{self._url}/issues/comments/{comment_id}/reactions"
        await self._connection.write("POST", url, {"content": content})

    async def reactors(self, comment_id: int) -> set[str]:
        reactions = await self._connection.read_all(_Reaction, f"{self._url}/issues/comments/{comment_id}/reactions")
        return {reaction.user for reaction in reactions if reaction.user}

    async def close_as_duplicate(self, number: int, original_id: int) -> None:
        """Takes the original's `id`, not its number. GitHub ignores this for an issue that is already closed."""
        change = {"state": "closed", "state_reason": "duplicate", "duplicate_issue_id": original_id}
        await self._connection.write("PATCH", f"{self._url}/issues/{number}", change)

    async def close_as_completed(self, number: int) -> None:
        change = {"state": "closed", "state_reason": "completed"}
        await self._connection.write("PATCH", f"{self._url}/issues/{number}", change)

    async def reopen(self, number: int) -> None:
        await self._connection.write("PATCH", f"{self._url}/issues/{number}", {"state": "open"})

    async def can_triage(self, login: str) -> bool:
        with _missing_is_fine():
            role = await self._connection.read(_Collaborator, f"{self._url}/collaborators/{_segment(login)}/permission")
            return role.can_triage
        return False

    async def triagers(self, logins: Iterable[str], *, remember: bool = False) -> frozenset[str]:
        """Those with the role. A token without push access is told of nobody. `remember` suits a long history."""
        roles = self._roles if remember else {}
        found = set()
        for login in set(logins):
            if (has_role := roles.get(login)) is None:
                try:
                    has_role = roles[login] = await self.can_triage(login)
                except Uninstalled:
                    raise
                except Forbidden:
                    has_role = roles[login] = False
            if has_role:
                found.add(login)
        return frozenset(found)

    async def file(self, path: str) -> bytes | None:
        """A file on the default branch, or None if there is none. One that cannot be read is an error."""
        with _missing_is_fine():
            url = f"{self._url}/contents/{'/'.join(map(_segment, path.split('/')))}"
            found = (await self._connection.read(RootModel[_Content | list[_Content]], url)).root
            if isinstance(found, list) or found.encoding != "base64":  # A list is a folder's entries.
                raise GitHubError(f"{path} is not a plain file of at most 1 MB")
            return base64.b64decode(found.content or "")
        return None


def repository_url(full_name: str) -> str:
    owner, _, name = full_name.partition("/")
    if not owner or not name or "/" in name:
        raise GitHubError(f"{full_name!r} is not a repository's name: write it as OWNER/NAME")
    return f"/repos/{_segment(owner)}/{_segment(name)}"


def _segment(name: str) -> str:
    # These would address the parent instead, and a DELETE there takes every label off the issue.
    if name in ("", ".", ".."):
        raise Rejected(f"GitHub has no address for the name {name!r}")
    return quote(name, safe="")


def _comment(body: str) -> dict[str, str]:
    if len(body) > MAX_COMMENT_LENGTH:
        raise Rejected(f"A comment holds at most {MAX_COMMENT_LENGTH:,} characters, and this one has {len(body):,}")
    return {"body": body}


@contextmanager
def _missing_is_fine() -> Iterator[None]:
    try:
        yield
    except Gone as gone:
        if gone.status != HTTPStatus.NOT_FOUND:
            raise
