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
