"""Reading a refusal. gidgethub's own errors lump rate limits with other 403s, and lose GraphQL's headers."""

from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from bot.github.errors import Forbidden, GitHubError, Gone, Moved, Rejected, Unauthorized, Unavailable

RATE_LIMIT_PHRASES = ("rate limit", "abuse detection", "submitted too quickly")
GRAPHQL_RATE_LIMIT = "RATE_LIMIT"  # Spelt with and without a final ED.
ERRORS_BY_STATUS: dict[int, type[GitHubError]] = {
    HTTPStatus.UNAUTHORIZED: Unauthorized,
    HTTPStatus.FORBIDDEN: Forbidden,
    HTTPStatus.NOT_FOUND: Gone,
    HTTPStatus.REQUEST_TIMEOUT: Unavailable,
    HTTPStatus.GONE: Gone,
    HTTPStatus.UNPROCESSABLE_ENTITY: Rejected,
    HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS: Forbidden,
}


class Problem(BaseModel):
    """One entry of `errors`, from REST or GraphQL."""

    message: str = ""
    code: str = Field("", validation_alias=AliasChoices("code", AliasPath("extensions", "code")))
    field: str = ""
    type: str = ""
    path: tuple[str | int, ...] = ()

    def __str__(self) -> str:
        return self.message or f"{self.field} {self.code}".strip()


class Complaint(BaseModel):
    message: str = ""
    errors: list[Problem | str] | str = []

    @property
    def problems(self) -> list[Problem]:
        entries = [self.errors] if isinstance(self.errors, str) else self.errors
        return [Problem(message=entry) if isinstance(entry, str) else entry for entry in entries]

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.message, *map(str, self.problems)]))


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def succeeded(self) -> bool:
        return self.status < HTTPStatus.MULTIPLE_CHOICES or self.status == HTTPStatus.NOT_MODIFIED

    @property
    def is_rate_limit(self) -> bool:
        if self.succeeded:
            return b'"errors"' in self.body and any(map(self._is_graphql_limit, self._complaint().problems))
        is_spent = "retry-after" in self.headers or self.headers.get("x-ratelimit-remaining") == "0"
        if self.status == HTTPStatus.TOO_MANY_REQUESTS or (self.status == HTTPStatus.FORBIDDEN and is_spent):
            return True
        says_so = _names_a_limit(str(self._complaint()))
        return says_so and self.status in (HTTPStatus.FORBIDDEN, HTTPStatus.UNPROCESSABLE_ENTITY)

    def error(self, request: str) -> GitHubError:
        message = f"GitHub answered {self.status} to {request}: {self._complaint()}".removesuffix(": ")
        if self.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return Unavailable(message, self.status)
        if HTTPStatus.MULTIPLE_CHOICES <= self.status < HTTPStatus.BAD_REQUEST:
            return Moved(message, self.status, self.headers.get("location", ""))
        return ERRORS_BY_STATUS.get(self.status, GitHubError)(message, self.status)

    def _is_graphql_limit(self, problem: Problem) -> bool:
        """A secondary limit is promised no type."""
        is_typed = problem.type.startswith(GRAPHQL_RATE_LIMIT)
        return is_typed or "retry-after" in self.headers or _names_a_limit(problem.message)

    def _complaint(self) -> Complaint:
        try:
            return Complaint.model_validate_json(self.body)
        except ValidationError:  # A proxy's HTML page, or no body.
            return Complaint()


def _names_a_limit(reason: str) -> bool:
    return any(phrase in reason.lower() for phrase in RATE_LIMIT_PHRASES)
