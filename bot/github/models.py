"""GitHub's objects, cut down to what the bot uses. Each is read from REST, webhook or GraphQL JSON."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

DELETED_USER = "ghost"


def _login(user: Any) -> Any:
    login = user.get("login") if isinstance(user, dict) else user
    if isinstance(user, dict) and user.get("__typename") == "Bot":  # GraphQL leaves out REST's suffix.
        return f"{str(login).removesuffix('[bot]')}[bot]"
    return None if login == DELETED_USER else login


def _names(labels: Any) -> Any:
    labels = labels.get("nodes") if isinstance(labels, dict) else labels
    return [label.get("name") if isinstance(label, dict) else label for label in labels or ()]


Login = Annotated[str | None, BeforeValidator(_login)]  # None for a deleted user.
NullableText = Annotated[str, BeforeValidator(lambda value: value or "")]
Present = Annotated[bool, BeforeValidator(lambda value: value is not None and value is not False)]
OpenState = Annotated[bool, BeforeValidator(lambda state: state in (True, "open", "OPEN"))]


class GitHubModel(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True)


class GitHubRepository(GitHubModel):
    id: int
    full_name: str
    private: bool = True  # Hidden unless known to be public.
    archived: bool = False
    default_branch: str = "main"


class GitHubIssue(GitHubModel):
    id: int
    number: int
    title: NullableText = ""
    body: NullableText = ""
    author: Login = Field(None, validation_alias="user")
    is_open: OpenState = Field(True, validation_alias="state")
    state_reason: Annotated[str, AfterValidator(str.lower)] | None = None
    locked: bool = False
    is_pull_request: Present = Field(False, validation_alias="pull_request")
    labels: Annotated[tuple[str, ...], BeforeValidator(_names)] = ()
    comment_count: int = Field(0, validation_alias=AliasChoices("comments", AliasPath("comment_page", "total")))
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None


class Comment(GitHubModel):
    id: int
    body: NullableText = ""
    author: Login = Field(None, validation_alias="user")
    created_at: datetime
    updated_at: datetime


class LabelEvent(GitHubModel):
    name: str
    added: bool
    actor: Login = None
    created_at: datetime


class DuplicateMark(GitHubModel):
    original: int | None  # None in a reopening, which undoes any link.
    actor: Login = None
    created_at: datetime


class DuplicateMarks(GitHubModel):
    """Within the issue's own repository."""

    standing: tuple[DuplicateMark, ...] = ()  # The last is the one that GitHub shows.
    undone: tuple[DuplicateMark, ...] = ()  # Each with the time of its undoing.

    @property
    def original(self) -> int | None:
        return self.standing[-1].original if self.standing else None


class IssueEvents(GitHubModel):
    labels: list[LabelEvent] = []  # Oldest first. Each label is named as it was at the time.
    transferred_at: datetime | None = None
    reopenings: tuple[DuplicateMark, ...] = ()
    closed_by: str | None = None  # Who closed it last.
    has_marks: bool = False  # Of a duplicate, made or undone. Only GraphQL says of which issue.


class RepositoryLabel(GitHubModel):
    id: int
    name: str
    description: NullableText = ""
    archived: Present = Field(False, validation_alias="archived_at")


class AppDetails(GitHubModel):
    slug: str
    owner: Login = None
    permissions: dict[str, str] = {}
    events: tuple[str, ...] = ()


class Installation(GitHubModel):
    id: int
    # An enterprise has a slug where a user or organization has a login.
    account: str = Field("", validation_alias=AliasChoices(AliasPath("account", "login"), AliasPath("account", "slug")))
    suspended: Present = Field(False, validation_alias="suspended_at")
    permissions: dict[str, str] = {}


class Delivery(GitHubModel):
    """One attempt to send a webhook. Attempts at the same event share its `guid`."""

    id: int
    guid: str
    delivered_at: datetime
    status_code: int = 0  # 0 where the bot did not answer.

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status_code < 300


class Permissions(GitHubModel):
    """A person's rights in a repository. Older servers leave out `triage` and `maintain`."""

    admin: bool = False
    maintain: bool = False
    push: bool = False
    triage: bool = False

    @property
    def can_triage(self) -> bool:
        return self.triage or self.push or self.maintain or self.admin


def timestamp(moment: datetime) -> str:
    """The form that GitHub's `since` filters take."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
