"""What people wrote: the pipeline's only input."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Attachment:
    """Text that the thread only links to, or the output of a run of its reproducer."""

    url: str
    name: str
    text: str
    command: str | None = None  # The compiler and options, where the link holds them.


@dataclass(frozen=True, slots=True)
class Thread:
    title: str
    body: str
    comments: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()

    def extends(self, earlier: "Thread") -> bool:
        """Whether all of the earlier thread's text is still here."""
        has_posts = earlier.body in self.body and set(earlier.comments) <= set(self.comments)
        return has_posts and set(earlier.attachments) <= set(self.attachments)
