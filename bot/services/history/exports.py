"""Read a repository's export: JSON Lines, or what `gh issue list --json` or `gh api` prints. Any may be gzipped."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TextIO

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.duplicates import find_duplicate_link
from bot.core.errors import UserError
from bot.core.text.document import MAX_CHARACTERS
from bot.core.text.thread import Thread, number_commenters
from bot.services.history.json_records import RecordReader

GZIP_MAGIC = b"\x1f\x8b"
MARKER_PREFIX = TRIAGE_MARKER.removesuffix("-->")  # Each of the bot's own comments starts so.
# The nearest that an export comes to the triage role.
INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_NEVER = "0001-01-01T00:00:00Z"  # Go's zero time, which `gh` can print for none.
_REPOSITORY = r"[\w.-]+/[\w.-]+"
_ISSUE_URL = rf"https?://[^/]+/(?:(?:api/v3/)?repos/)?({_REPOSITORY})/issues/\d+"


def _storable(text: str) -> str:
    """JSON can spell half a surrogate pair and NUL, which no database takes."""
    return text.encode(errors="replace").decode().replace("\0", "")


ExportedText = Annotated[str, BeforeValidator(lambda value: _storable(value) if isinstance(value, str) else value)]
Time = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]
Number = Annotated[int, Field(gt=0, lt=2**31)]
ExportedState = Annotated[Literal["open", "closed"], BeforeValidator(lambda state: str(state).strip().lower())]
ExportedLabel = Annotated[
    ExportedText, BeforeValidator(lambda label: label.get("name") if isinstance(label, dict) else label)
]
ExportedAuthor = Annotated[
    ExportedText | None,
    BeforeValidator(lambda author: author.get("login") if isinstance(author, dict) else author),
    Field(validation_alias=AliasChoices("author", "user")),
]


class _Exported(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, loc_by_alias=False)


class ExportedComment(_Exported):
    body: ExportedText
    author: ExportedAuthor = None
    author_association: str | None = None
    created_at: Time | None = None

    @property
    def may_link(self) -> bool:
        return self.author_association is None or self.author_association.upper() in INSIDERS

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"body": value} if isinstance(value, str) else value


class ExportedThread(_Exported):
    title: ExportedText = ""
    body: ExportedText = ""
    author: ExportedAuthor = None
    comments: tuple[ExportedComment, ...] = ()

    @property
    def thread(self) -> Thread:
        said = [comment for comment in self.comments if not comment.body.startswith(MARKER_PREFIX)]
        commenters = number_commenters(self.author, [comment.author for comment in said])
        return Thread(self.title, self.body, tuple(comment.body for comment in said), commenters=commenters)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        fields = {name: field for name, field in value.items() if name == "title" or field not in (None, "", _NEVER)}
        if "body" in value:
            fields.setdefault("body", "")
        if isinstance(fields.get("comments"), int):  # The REST API gives only their count.
            del fields["comments"]
        if url := re.fullmatch(_ISSUE_URL, str(fields.get("html_url") or fields.get("url"))):
            fields.setdefault("repo", url[1])
        return fields


class ExportedIssue(ExportedThread):
    repo: Annotated[str, Field(pattern=f"^{_REPOSITORY}$")] | None = None  # None: only the user can say.
    number: Number
    title: ExportedText
    body: ExportedText
    created_at: Time | None = None
    closed_at: Time | None = None
    state: ExportedState | None = None
    state_reason: str | None = None
    labels: tuple[ExportedLabel, ...] = ()
    duplicate_of: Number | None = None
    linked_at: Time | None = None  # When `duplicate_of` was set, if the export shows it.

    @property
    def is_open(self) -> bool:
        return self.state == "open" if self.state else self.closed_at is None

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if len(self.title) + len(self.body) > MAX_CHARACTERS:
            raise ValueError(f"the title and body have more than {MAX_CHARACTERS:,} characters")
        return self

    @model_validator(mode="after")
    def _link_from_comments(self) -> Self:
        given = self.duplicate_of
        for comment in self.comments:
            number = find_duplicate_link([comment.body], self.repo) if comment.may_link else None
            if number and number != self.duplicate_of and given is None:
                self.duplicate_of, self.linked_at = number, None
            if number and number == self.duplicate_of:
                self.linked_at = self.linked_at or comment.created_at
        if self.duplicate_of == self.number:
            self.duplicate_of = self.linked_at = None
        return self


@dataclass(frozen=True, slots=True)
class BadLine:
    number: int
    cause: str


def read_export(path: Path) -> Iterator[ExportedIssue | BadLine]:
    """Each issue in the file's order, holding one at a time. Raises `UserError` if the file cannot be read on."""
    try:
        with path.open("rb") as file:
            raw = gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP_MAGIC) else file
            encoding = json.detect_encoding(raw.peek(4)[:4])
            with io.TextIOWrapper(raw, encoding, errors="surrogateescape") as text:
                yield from _read_text(text)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def good_issues(path: Path, complain: Callable[[str], object]) -> Iterator[ExportedIssue]:
    for line in read_export(path):
        if isinstance(line, BadLine):
            complain(f"line {line.number}: {line.cause}")
        else:
            yield line


def read_thread(saved: str) -> Thread:
    """One issue, as `gh issue view --json` prints it."""
    first, *others = islice(RecordReader(io.StringIO(saved), "number"), 2)
    if first.damage:
        raise UserError(first.damage)
    if others:
        raise UserError("more than one issue; use `replay` for an export")
    try:
        return ExportedThread.model_validate(first.value).thread
    except ValidationError as error:
        raise UserError(_causes(error)) from error


def _read_text(text: TextIO) -> Iterator[ExportedIssue | BadLine]:
    last_line, after = 0, ""
    for record in RecordReader(text, "number"):
        if isinstance(record.value, dict) and record.value.get("pull_request"):  # The REST API lists those too.
            continue
        issue = record.damage or _validate(record.value)
        if isinstance(issue, str):
            # `gh` prints a whole array on one line.
            yield BadLine(record.line, issue + after * (record.line == last_line))
        else:
            last_line, after = record.line, f", after issue {issue.number}"
            yield issue


def _validate(value: object) -> ExportedIssue | str:
    """The issue, or what is wrong with it."""
    if not isinstance(value, dict):
        return "expected an object with `number`, `title` and `body`"
    try:
        return ExportedIssue.model_validate(value)
    except ValidationError as error:
        return _causes(error)


def _causes(error: ValidationError) -> str:
    return "; ".join(map(_describe, error.errors()[:3]))


def _describe(fault: ErrorDetails) -> str:
    field, message = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    return f"`{field}`: {message}" if field else message
