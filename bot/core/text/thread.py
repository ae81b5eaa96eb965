"""What people wrote: the pipeline's only input."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file that the thread only links to, or the output of a run of its reproducer."""

    url: str
    name: str
    text: str
    command: str | None = None  # The compiler and options, where the link holds them.
    is_binary: bool = False  # Then `text` is its Base64.


@dataclass(frozen=True, slots=True)
class Thread:
    title: str
    body: str
    comments: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    commenters: tuple[int, ...] = ()  # One for each comment: 0 is the author, and others count from 1.

    def is_authors(self, post: int) -> bool:
        """Of the body, which is post 0; then of each comment; then of each attachment, by who links to it."""
        if post == 0 or not any(self.commenters):
            return True
        if post <= len(self.comments):
            return not self.commenters[post - 1]
        own = (text for text, commenter in zip(self.comments, self.commenters, strict=True) if not commenter)
        return any(self.attachments[post - len(self.comments) - 1].url in text for text in (self.body, *own))

    def extends(self, earlier: "Thread") -> bool:
        """Whether all of the earlier thread's text is still here."""
        has_posts = earlier.body in self.body and set(earlier.comments) <= set(self.comments)
        return has_posts and set(earlier.attachments) <= set(self.attachments)


def number_commenters(author: str | None, logins: Sequence[str | None]) -> tuple[int, ...]:
    """For `Thread.commenters`, which tells people apart without naming them."""
    numbers = {author: 0}
    return tuple(numbers.setdefault(login, len(numbers)) for login in logins)
