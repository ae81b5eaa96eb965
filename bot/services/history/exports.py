"""Read a repository's export: JSON Lines, or the array that `gh issue list --json` prints. Either may be gzipped."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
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

from bot.core.duplicates import find_duplicate_link
from bot.core.errors import UserError
from bot.core.text.document import MAX_CHARACTERS
from bot.core.text.thread import Thread, number_commenters

GZIP_MAGIC = b"\x1f\x8b"
CHUNK_CHARACTERS = 1 << 16
MAX_ISSUE_CHARACTERS = 2 * MAX_CHARACTERS  # As JSON, with its comments.
MAX_INDENT = 8
_NEVER = "0001-01-01T00:00:00Z"  # Go's zero time, which `gh` can print for none.
_REPOSITORY = r"[\w.-]+/[\w.-]+"
_ISSUE_URL = rf"https?://[^/]+/({_REPOSITORY})/issues/\d+"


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
    created_at: Time | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"body": value} if isinstance(value, str) else value


class ExportedIssue(_Exported):
    repo: Annotated[str, Field(pattern=f"^{_REPOSITORY}$")] | None = None  # None: only the user can say.
    number: Number
    title: ExportedText
    body: ExportedText
    author: ExportedAuthor = None
    created_at: Time | None = None
    closed_at: Time | None = None
    state: ExportedState | None = None
    labels: tuple[ExportedLabel, ...] = ()
    comments: tuple[ExportedComment, ...] = ()
    duplicate_of: Number | None = None
    linked_at: Time | None = None  # When `duplicate_of` was set, if the export shows it.

    @property
    def is_open(self) -> bool:
        return self.state == "open" if self.state else self.closed_at is None

    @property
    def thread(self) -> Thread:
        commenters = number_commenters(self.author, [comment.author for comment in self.comments])
        return Thread(self.title, self.body, tuple(comment.body for comment in self.comments), commenters=commenters)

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
        if url := re.fullmatch(_ISSUE_URL, str(fields.get("url"))):
            fields.setdefault("repo", url[1])
        return fields

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if len(self.title) + len(self.body) > MAX_CHARACTERS:
            raise ValueError(f"the title and body have more than {MAX_CHARACTERS:,} characters")
        return self

    @model_validator(mode="after")
    def _link_from_comments(self) -> Self:
        given = self.duplicate_of
        for comment in self.comments:
            number = find_duplicate_link([comment.body], self.repo)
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
            with io.TextIOWrapper(raw, encoding, errors="replace") as text:
                yield from _read_text(text)
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def good_issues(path: Path, complain: Callable[[str], object]) -> Iterator[ExportedIssue]:
    for line in read_export(path):
        if isinstance(line, BadLine):
            complain(f"line {line.number}: {line.cause}")
        else:
            yield line


def _read_text(text: TextIO) -> Iterator[ExportedIssue | BadLine]:
    """Read objects one after another, whatever lines, commas and array brackets lie between them."""
    decoder, between = json.JSONDecoder(), re.compile(r"[\s,\[\]\ufeff]*")
    buffer, position, line = "", 0, 1
    while True:
        start = between.match(buffer, position).end()  # type: ignore[union-attr]
        line += buffer.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(buffer, start)
        except (ValueError, RecursionError) as error:
            # JSON's strings hold no line breaks, so only an error on the buffer's last line can be a cut.
            may_be_cut = buffer.find("\n", getattr(error, "pos", start)) < 0
            if may_be_cut and (more := text.read(max(CHUNK_CHARACTERS, len(buffer) - start))):
                if len(buffer) - start > MAX_ISSUE_CHARACTERS:
                    raise UserError(f"line {line}: no whole issue in {MAX_ISSUE_CHARACTERS:,} characters") from None
                buffer, position = buffer[start:] + more, 0
                continue
            if start == len(buffer):
                return
            yield BadLine(line, f"not valid JSON ({getattr(error, 'msg', 'too large or too deep')})")
            position = _next_object(buffer, start)
        else:
            yield _validate(value, line)
        line += buffer.count("\n", start, position)


def _next_object(buffer: str, start: int) -> int:
    """Where to go on after the broken object at `start`: the next line that opens one at no deeper an indent."""
    indent = min(start - buffer.rfind("\n", 0, start) - 1, MAX_INDENT)
    found = re.compile(rf"\n[ \t]{{0,{indent}}}[^\s}}\]]").search(buffer, start)
    return found.start() if found else len(buffer)


def _validate(value: object, line: int) -> ExportedIssue | BadLine:
    if not isinstance(value, dict):
        return BadLine(line, "expected an object with `number`, `title` and `body`")
    try:
        return ExportedIssue.model_validate(value)
    except ValidationError as error:
        return BadLine(line, "; ".join(map(_describe, error.errors()[:3])))


def _describe(fault: ErrorDetails) -> str:
    field, message = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    return f"`{field}`: {message}" if field else message
