"""Checking a webhook delivery, and cutting it down to a notice of what to look at again."""

from collections.abc import Mapping
from typing import Annotated
from urllib.parse import parse_qs

from gidgethub import ValidationFailure, sansio
from pydantic import BaseModel, Field, ValidationError

from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.errors import UserError
from bot.core.slash_commands import PREFIX
from bot.github.models import GitHubRepository, Login, NullableText, Present
from bot.repository_settings import CONFIG_PATH

MAX_BODY_BYTES = 25 * 2**20
MAX_COMMITS_LISTED = 2048
FORM = "application/x-www-form-urlencoded"
# Each event that the bot follows, and the parts that its payload must have.
EVENTS = {
    "issues": ("repository", "issue"),
    "issue_comment": ("repository", "issue", "comment"),
    "label": ("repository",),
    "repository": ("repository",),
    "push": ("repository",),
    "installation": ("installation",),
    "installation_repositories": ("installation",),
}
IGNORED_ACTIONS = {"assigned", "unassigned", "milestoned", "demilestoned", "pinned", "unpinned", "typed", "untyped"}


class BadSignatureError(UserError):
    pass


class BadDeliveryError(UserError):
    pass


class Notice(BaseModel):
    """What is stored of a delivery. It holds none of anybody's text, which may be deleted while it waits."""

    event: str
    action: str = ""
    installation_id: int | None = None
    repository: GitHubRepository | None = None
    sender: str | None = None
    number: int | None = None
    is_pull_request: bool = False
    comment_id: int | None = None
    mentions_command: bool = False
    marked_comment_author: str | None = None  # Set if the comment starts with the bot's marker.
    label: str | None = None


class _Identified(BaseModel):
    id: Annotated[int, Field(ge=0, lt=2**63)]


class _PayloadIssue(BaseModel):
    number: Annotated[int, Field(gt=0, lt=2**31)]
    pull_request: Present = False


class _PayloadComment(BaseModel):
    id: int | None = None
    body: NullableText = ""
    user: Login = None


class _PayloadLabel(BaseModel):
    name: str


class _Commit(BaseModel):
    added: list[str] = []
    modified: list[str] = []
    removed: list[str] = []


class _Payload(BaseModel):
    action: str = ""
    installation: _Identified | None = None
    repository: GitHubRepository | None = None
    sender: Login = None
    issue: _PayloadIssue | None = None
    comment: _PayloadComment | None = None
    label: _PayloadLabel | None = None
    ref: str = ""
    forced: bool = False
    commits: list[_Commit] = []

    @property
    def may_change_config(self) -> bool:
        if self.repository is None or self.ref != f"refs/heads/{self.repository.default_branch}":
            return False
        is_fully_listed = not self.forced and 0 < len(self.commits) < MAX_COMMITS_LISTED
        return not is_fully_listed or any(CONFIG_PATH in (*c.added, *c.modified, *c.removed) for c in self.commits)


def read_delivery(headers: Mapping[str, str], body: bytes, secret: str) -> tuple[str, Notice | None]:
    """A delivery's id and notice, or no notice if there is nothing to do."""
    signature = headers.get("x-hub-signature-256", "")
    if not signature.startswith("sha256="):
        raise BadSignatureError("The X-Hub-Signature-256 header is missing, or is not sha256=HEX.")
    try:
        sansio.validate_event(body, signature=signature, secret=secret)
    except (ValidationFailure, TypeError) as error:
        raise BadSignatureError("The signature does not match this body and GITHUB_WEBHOOK_SECRET.") from error
    event, delivery_id = (_header(headers, name) for name in ("X-GitHub-Event", "X-GitHub-Delivery"))
    if headers.get("content-type", "").startswith(FORM):
        body = parse_qs(body.decode(errors="replace")).get("payload", [""])[0].encode()
    return delivery_id, read_notice(event, body)


def _header(headers: Mapping[str, str], name: str) -> str:
    value = headers.get(name, "")
    if not (value.isascii() and 0 < len(value) <= 200):
        raise BadDeliveryError(f"The {name} header is missing or malformed.")
    return value


def read_notice(event: str, body: bytes) -> Notice | None:
    if event not in EVENTS:
        return None
    try:
        payload = _Payload.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadDeliveryError(f"Bad {event} body: {'.'.join(map(str, first['loc']))} {first['msg']}.") from error
    if missing := [part for part in EVENTS[event] if getattr(payload, part) is None]:
        raise BadDeliveryError(f"Bad {event} body: it has no {missing[0]}.")
    if payload.action in IGNORED_ACTIONS or (event == "push" and not payload.may_change_config):
        return None
    comment = payload.comment or _PayloadComment()
    return Notice(
        event=event,
        action=payload.action,
        installation_id=payload.installation.id if payload.installation else None,
        repository=payload.repository,
        sender=payload.sender,
        number=payload.issue.number if payload.issue else None,
        is_pull_request=bool(payload.issue and payload.issue.pull_request),
        comment_id=comment.id,
        mentions_command=PREFIX in comment.body.lower(),
        marked_comment_author=comment.user if comment.body.startswith(TRIAGE_MARKER) else None,
        label=payload.label.name if payload.label else None,
    )
