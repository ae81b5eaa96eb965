"""What can go wrong with a request, sorted by what the caller should do about it."""

# ruff: noqa: N818 (named for what happened, as HTTP names its statuses)

from bot.core.errors import UserError


class GitHubError(UserError):
    """The message names the request and GitHub's reason, and never holds a token."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Gone(GitHubError):
    """Deleted (410), or missing or unreadable (404)."""


class Moved(GitHubError):
    """The issue was transferred or its repository renamed. `RepositoryClient.details` tells which."""

    def __init__(self, message: str, status: int = 301, location: str = "") -> None:
        super().__init__(message, status)
        self.location = location


class Unauthorized(GitHubError):
    """The key or token is wrong, revoked or expired, and renewing it did not help."""


class Forbidden(GitHubError):
    """A locked issue, an archived repository, a suspended installation or a missing permission."""


class Uninstalled(Forbidden):
    """The installation no longer exists. Not `Gone`, since it says nothing about the thing asked for."""


class Rejected(GitHubError):
    """GitHub refuses the content of the request, so sending it again cannot help."""


class RateLimited(GitHubError):
    """Nothing was done. Try again in `retry_after` seconds."""

    def __init__(self, retry_after: float, resource: str = "core") -> None:
        super().__init__(f"GitHub's rate limit is reached; try again in {retry_after:.0f} s")
        self.retry_after = retry_after
        self.resource = resource  # REST ("core") and GraphQL are limited separately.


class Unavailable(GitHubError):
    """No usable answer came. A write may or may not have happened."""
