"""Which comments are about the issue's own failure. Anybody can comment, so the author's failure stands."""

from dataclasses import replace

from bot.core.failures import find_failures
from bot.core.failures.compare import SAME, compare
from bot.core.failures.failure import Failure, Kind
from bot.core.invocation.languages import TELLING_LINE
from bot.core.text.document import Document, parse
from bot.core.text.patterns import Pattern
from bot.core.text.thread import Thread

_CRASH = Pattern(r"(?i:crash|assert|abort|\bfault|segfault|segv|panic|unreachable|\bdies\b)|\bICE\b")
_TROUBLE = Pattern(r"(?i:fail|error|broken)")  # Wishes use these words too, but have no input.


def without_other_failures(thread: Thread, noise_frames: tuple[str, ...] = ()) -> Thread:
    """Without what somebody else posted with another failure, ahead of it, or since then without this one."""
    if not any(thread.commenters):
        return thread
    authors = _keeping(thread, [not commenter for commenter in thread.commenters])
    report = parse(authors)
    own, own_input = find_failures(report, noise_frames), _input_lines(report)
    # Somebody else may add the trace that the author left out, but not make a crash of a wish or a question.
    said = "\n".join((authors.title, authors.body, *authors.comments))
    is_open = not own and (_CRASH.occurs_in(said) or (bool(own_input) and _TROUBLE.occurs_in(said)))
    with_other_input = set[int]()
    first, latest, so_far = dict[int, bool](), dict[int, bool](), list[bool | None]()  # Is their failure this one?
    for comment, commenter in zip(thread.comments, thread.commenters, strict=True):
        if commenter:
            linked = tuple(a for a in thread.attachments if a.url in comment and a not in authors.attachments)
            document = parse(Thread("", comment, attachments=linked))
            if _input_lines(document) - own_input:
                with_other_input.add(commenter)
            if theirs := find_failures(document, noise_frames):
                is_other_input = commenter in with_other_input
                if is_open and not is_other_input:
                    own, is_open = theirs, False
                latest[commenter] = all(any(_is_view(one, other, is_other_input) for one in own) for other in theirs)
                first.setdefault(commenter, latest[commenter])
        so_far.append(latest.get(commenter))
    kept = [
        first.get(who, True) if is_it is None else is_it for who, is_it in zip(thread.commenters, so_far, strict=True)
    ]
    return thread if all(kept) else _keeping(thread, kept)


def _input_lines(document: Document) -> set[str]:
    """Those that show a language. They tell the author's input, whole or in part, from another."""
    return {line.strip() for line in document.text.split("\n") if TELLING_LINE.match(f"\n{line}\n")}


def _is_view(own: Failure, other: Failure, is_other_input: bool) -> bool:
    """A bare signal is like any crash, so a trace explains it only if it can be of the author's input."""
    if own.signature == other.signature or SAME in (compare(own, other).likeness, compare(other, own).likeness):
        return not (_says_nothing(own) and is_other_input)
    return _says_nothing(own) and not is_other_input and bool(compare(own, other).likeness)


def _says_nothing(failure: Failure) -> bool:
    return failure.kind is Kind.SIGNAL and not any(frame.function for frame in failure.frames)


def _keeping(thread: Thread, kept: list[bool]) -> Thread:
    comments = tuple(comment for comment, is_kept in zip(thread.comments, kept, strict=True) if is_kept)
    commenters = tuple(commenter for commenter, is_kept in zip(thread.commenters, kept, strict=True) if is_kept)
    attachments = tuple(a for a in thread.attachments if any(a.url in post for post in (thread.body, *comments)))
    return replace(thread, comments=comments, commenters=commenters, attachments=attachments)
