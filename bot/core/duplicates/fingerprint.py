"""What duplicate search keeps of an issue."""

import re
from dataclasses import dataclass
from datetime import datetime

from bot.core.duplicates.mentions import find_mentions
from bot.core.duplicates.passages import Passages, sort_lines
from bot.core.duplicates.resolution import Resolution
from bot.core.duplicates.terms import pack, phrases, shapes, words
from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.failures.signature import frame_names
from bot.core.reproducer import Reproducer
from bot.core.text.document import Document

MAX_TERMS = 120  # Of each kind.
MAX_FRAMES = 16
OFFSET_FRAMES = 5
MAX_FLAGS = 24
MAX_FAILURES = 3
MAX_COMPLAINTS = 3
TEXT_CHARACTERS = 1500
MESSAGE_CHARACTERS = 400
NAME_CHARACTERS = 80
NAMELESS = "?"

_LINK = re.compile(r"https?://[^\s)>\]]+")
_FOLDERS = re.compile(r"(?<![\w.+:/\\-])[\w.+:/\\-]{0,300}[/\\]")
# What any input may have, whatever its bug. In LLVM IR it can be most of a reduced one.
_BOILERPLATE = re.compile(r"(?m)^(?:target (?:datalayout|triple)|source_filename|attributes #|; |!\w|#include).*\n?")
_FLAG = re.compile(r"[A-Za-z][\w.+-]{1,60}")
_NOT_NAME = re.compile(r"[^\w.:+~-]+")


@dataclass(frozen=True, slots=True)
class Crash:
    """The main failure, in the parts that are compared."""

    kind: Kind
    signature: str
    other_signatures: str = ""  # Of the thread's other failures, such as another build's.
    generic: bool = False
    text: str = ""  # Its message.
    message: str = ""  # The words and phrases of that.
    detail: str = ""  # Those of its template arguments, and of the diagnostic printed before it.
    pass_name: str = ""
    op: str = ""
    offsets: str = ""  # The top unnamed frames, which are equal only within one build.


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """Each text holds distinct terms, joined by spaces."""

    crash: Crash | None = None
    frames: str = ""  # Culprit first.
    title: str = ""
    prose: str = ""  # Without the title's words.
    names: str = ""  # The other words: those of the messages, frames and input.
    phrases: str = ""  # From the title and the messages.
    errors: str = ""  # From ordinary diagnostics.
    shape: str = ""  # Of the input.
    flags: str = ""  # Of the command.
    subject: str = ""  # The words of the title and the input that the failure does not supply.
    mentions: tuple[int, ...] = ()  # Issue numbers.
    contrasts: tuple[int, ...] = ()  # Those of issues that the reporter says are something else.

    @property
    def failure(self) -> Failure | None:
        """As much of it as was kept."""
        if not (crash := self.crash):
            return None
        frames = tuple(Frame(None if term == NAMELESS else term[1:]) for term in self.frames.split())
        passes = (crash.pass_name,) if crash.pass_name else ()
        kind, message, signature = crash.kind, crash.text or None, crash.signature
        return Failure(kind, message, signature, frames=frames, generic=crash.generic, op=crash.op, passes=passes)

    def terms(self) -> set[str]:
        """All that an issue can be found by."""
        texts = [self.frames, self.title, self.prose, self.names, self.phrases, self.errors, self.shape, self.flags]
        texts.append(self.subject)
        if crash := self.crash:
            texts += (crash.signature, crash.other_signatures, crash.message, crash.detail, crash.offsets)
        return set(" ".join(texts).split()) - {NAMELESS}


@dataclass(frozen=True, slots=True)
class Entry:
    """One issue as duplicate search knows it."""

    id: int
    repository_id: int
    number: int
    fingerprint: Fingerprint
    created_at: datetime | None = None
    closed_at: datetime | None = None
    is_open: bool = True
    duplicate_of: int | None = None  # A number in the same repository.
    resolution: Resolution = Resolution.FIXED  # It means nothing while the issue is open.


def take_fingerprint(document: Document, failures: tuple[Failure, ...], reproducer: Reproducer | None) -> Fingerprint:
    """Reads a bounded part of the text, however long it is."""
    passages = sort_lines(document)
    title = document.title[:MESSAGE_CHARACTERS]
    written = "\n".join(passages.prose)
    messages = _messages(failures, passages)
    errors = "\n".join(passages.errors[:MAX_COMPLAINTS])
    frames = _frames(failures[0]) if failures else []
    code = _input(reproducer, passages)

    title_words = words(title)
    prose_words = words(_LINK.sub(" ", written[:TEXT_CHARACTERS]))
    other_words = words("\n".join((messages, errors, *frames, code)))
    failure_words = set(words("\n".join((messages, *frames))))
    mentions = find_mentions(written)
    return Fingerprint(
        crash=_crash(failures[0], failures[1:]) if failures else None,
        frames=" ".join(frames),
        title=pack(title_words, MAX_TERMS),
        prose=pack(_without(prose_words, set(title_words)), MAX_TERMS),
        names=pack(_without(other_words, {*title_words, *prose_words}), MAX_TERMS),
        phrases=pack(phrases(title) + phrases(messages) + phrases(errors), MAX_TERMS),
        errors=_wording(errors),
        shape=pack(shapes(code), MAX_TERMS),
        flags=pack(_flags(reproducer), MAX_FLAGS),
        subject=pack(_without(title_words + words(code), failure_words), MAX_TERMS),
        mentions=mentions.alike,
        contrasts=mentions.unlike,
    )


def _crash(failure: Failure, others: tuple[Failure, ...]) -> Crash:
    nameless = [frame for frame in failure.frames[:OFFSET_FRAMES] if not frame.function and frame.offset]
    offsets = "+".join(f"{frame.offset:x}" for frame in nameless)
    has_message = failure.kind is not Kind.SIGNAL  # A signal's name says nothing of the bug.
    return Crash(
        kind=failure.kind,
        signature=_name(failure.signature),
        other_signatures=pack((_name(other.signature) for other in others if not other.generic), MAX_FAILURES),
        generic=failure.generic,
        text=(failure.message or "")[:MESSAGE_CHARACTERS],
        message=_wording(failure.message or "") if has_message else "",
        detail=_wording(f"{failure.template_arguments or ''}\n{failure.diagnostic or ''}"),
        pass_name=_name(failure.passes[0]) if failure.passes else "",
        op=_name(failure.op or ""),
        offsets=f"@{offsets}" if len(nameless) > 1 else "",
    )


def _frames(failure: Failure) -> list[str]:
    """A function counts once, however often it recurses. Nameless frames stay, to keep the others' depths."""
    names = iter(frame_names(failure))
    frames: list[str] = []
    for frame in failure.frames:
        term = f"@{_name(next(names))}" if frame.function else NAMELESS
        if term == NAMELESS or term not in frames:
            frames.append(term)
    return frames[:MAX_FRAMES]


def _flags(reproducer: Reproducer | None) -> list[str]:
    """The options and passes that were run. Those that every command has are too common to count."""
    arguments = [argument for stage in reproducer.stages for argument in stage.arguments] if reproducer else []
    options = " ".join(argument for argument in arguments if argument.startswith("-"))
    return [f"-{flag}" for flag in _FLAG.findall(options[:TEXT_CHARACTERS])]


def _messages(failures: tuple[Failure, ...], passages: Passages) -> str:
    """What the failures say. A tool whose crashes the bot cannot read still has lines that look like one."""
    said = [
        text[:MESSAGE_CHARACTERS]
        for failure in failures[:MAX_FAILURES]
        for text in (failure.message, failure.template_arguments, failure.diagnostic, failure.file)
        if text
    ]
    return _FOLDERS.sub("", "\n".join(said or passages.crashes[:MAX_COMPLAINTS]))


def _input(reproducer: Reproducer | None, passages: Passages) -> str:
    files = reproducer.files.values() if reproducer else ()
    code = "\n".join([text[: 2 * TEXT_CHARACTERS] for text in files] or passages.code)
    return _BOILERPLATE.sub("", code[: 2 * TEXT_CHARACTERS])[:TEXT_CHARACTERS]


def _wording(text: str) -> str:
    text = text[:MESSAGE_CHARACTERS]
    return pack(words(text) + phrases(text), MAX_TERMS)


def _name(text: str) -> str:
    """One term, which is also safe between backticks."""
    return _NOT_NAME.sub("-", text[:NAME_CHARACTERS])


def _without(terms: list[str], known: set[str]) -> list[str]:
    return [term for term in terms if term not in known]
