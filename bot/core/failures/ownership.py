"""Which comments are about the issue's own failure. Anybody can comment, so the author's failure stands."""

from dataclasses import replace

from bot.core.failures import find_failures
from bot.core.failures.compare import SAME, compare
from bot.core.failures.failure import Failure, Kind
from bot.core.invocation.languages import TELLING_LINE
from bot.core.text.document import parse
from bot.core.text.patterns import Pattern
from bot.core.text.thread import Thread

_TROUBLE = Pattern(r"(?i:crash|fail|error|assert|abort|fault|segv|broken|panic|unreachable|\bdies\b)|\bICE\b")


def without_other_failures(thread: Thread, noise_frames: tuple[str, ...] = ()) -> Thread:
    """Without what somebody else posted with another failure, or has posted since then without this one."""
    if not any(thread.commenters):
        return thread
    authors = _keeping(thread, [not commenter for commenter in thread.commenters])
    own = find_failures(parse(authors), noise_frames)
    # Somebody else may add the trace that the author left out, but not make a crash of a wish or a question.
    is_open = not own and _TROUBLE.occurs_in("\n".join((authors.title, authors.body, *authors.comments)))
    kept, strays = list[bool](), set[int]()
    for comment, commenter in zip(thread.comments, thread.commenters, strict=True):
        linked = tuple(a for a in thread.attachments if a.url in comment and a not in authors.attachments)
        document = parse(Thread("", comment, attachments=linked)) if commenter else None
        if document and (theirs := find_failures(document, noise_frames)):
            if is_open:
                own, is_open = theirs, False
            has_input = TELLING_LINE.search(f"\n{document.text}") is not None
            is_about_it = all(any(_is_view(one, other, has_input) for one in own) for other in theirs)
            (strays.discard if is_about_it else strays.add)(commenter)
        kept.append(commenter not in strays)
    return thread if all(kept) else _keeping(thread, kept)


def _is_view(own: Failure, other: Failure, has_input: bool) -> bool:
    """A bare signal is like any crash, so a trace explains it only if it can be of the author's input."""
    if own.signature == other.signature or SAME in (compare(own, other).likeness, compare(other, own).likeness):
        return not (_says_nothing(own) and has_input)
    return _says_nothing(own) and not has_input and bool(compare(own, other).likeness)


def _says_nothing(failure: Failure) -> bool:
    return failure.kind is Kind.SIGNAL and not any(frame.function for frame in failure.frames)


def _keeping(thread: Thread, kept: list[bool]) -> Thread:
    comments = tuple(comment for comment, is_kept in zip(thread.comments, kept, strict=True) if is_kept)
    commenters = tuple(commenter for commenter, is_kept in zip(thread.commenters, kept, strict=True) if is_kept)
    attachments = tuple(a for a in thread.attachments if any(a.url in post for post in (thread.body, *comments)))
    return replace(thread, comments=comments, commenters=commenters, attachments=attachments)
