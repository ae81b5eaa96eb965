"""What duplicate search keeps of an issue."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from bot.core.document import Document
from bot.core.duplicates.passages import Passages, sort_lines
from bot.core.duplicates.terms import pack, phrases, shapes, words
from bot.core.failure import Failure, Kind
from bot.core.reproducer import Reproducer

MAX_TERMS = 120  # Of each kind.
MAX_FRAMES = 16
MAX_FAILURES = 3
MAX_COMPLAINTS = 3
MAX_MENTIONS = 8
TEXT_CHARACTERS = 1500
MESSAGE_CHARACTERS = 400
NAME_CHARACTERS = 80

_LINK = re.compile(r"https?://[^\s)>\]]+")
_FOLDERS = re.compile(r"(?<![\w.+:/\\-])[\w.+:/\\-]{0,300}[/\\]")
_MENTION = re.compile(r"(?:#(?<![\w&]#)|/issues/)(\d{1,9})\b")
_SYMBOL = re.compile(r"(?: - | in )([\w:<>]{3,200})")
_SYMBOL_HASH = re.compile(r"::h[0-9a-f]{16}\w*|\d{3,}")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NOT_NAME = re.compile(r"[^\w.:+~-]+")


@dataclass(frozen=True, slots=True)
class Crash:
    """The main failure, in the parts that are compared."""

    kind: Kind
    signature: str
    generic: bool = False
    message: str = ""  # Its words and phrases.
    detail: str = ""  # Those of its template arguments, and of the diagnostic printed before it.
    file: str = ""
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
    mentions: tuple[int, ...] = ()  # Issue numbers.

    def terms(self) -> set[str]:
        """All that an issue can be found by."""
        crash = self.crash
        exact = (
            f"{crash.signature} {crash.message} {crash.detail} {crash.offsets} {crash.pass_name} {crash.op}"
            if crash
            else ""
        )
        texts = (exact, self.frames, self.title, self.prose, self.names, self.phrases, self.errors, self.shape)
        return set(" ".join(texts).split())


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


def take_fingerprint(document: Document, failures: tuple[Failure, ...], reproducer: Reproducer | None) -> Fingerprint:
    """Reads a bounded part of the text, however long it is."""
    passages = sort_lines(document)
    title = document.title[:MESSAGE_CHARACTERS]
    written = "\n".join(passages.prose)
    messages = _messages(failures, passages)
    errors = "\n".join(passages.errors[:MAX_COMPLAINTS])
    functions = _functions(failures, passages)
    code = _input(reproducer, passages)

    title_words = words(title)
    prose_words = words(_LINK.sub(" ", written[:TEXT_CHARACTERS]))
    other_words = words("\n".join((messages, errors, *functions[: MAX_FRAMES // 2], code)))
    return Fingerprint(
        crash=_crash(failures[0]) if failures else None,
        frames=pack((f"@{function}" for function in functions), MAX_FRAMES),
        title=pack(title_words, MAX_TERMS),
        prose=pack(_without(prose_words, title_words), MAX_TERMS),
        names=pack(_without(other_words, title_words + prose_words), MAX_TERMS),
        phrases=pack(phrases(title) + phrases(messages) + phrases(errors), MAX_TERMS),
        errors=_wording(errors),
        shape=pack(shapes(code), MAX_TERMS),
        mentions=tuple(dict.fromkeys(map(int, _MENTION.findall(written[:10_000]))))[:MAX_MENTIONS],
    )


def _crash(failure: Failure) -> Crash:
    offsets = [
        f"{_name(frame.module)}@{frame.offset:x}" for frame in failure.frames[:4] if frame.module and frame.offset
    ]
    return Crash(
        kind=failure.kind,
        signature="=" + "".join(failure.signature.split())[:MESSAGE_CHARACTERS],
        generic=failure.generic or not failure.message,
        message=_wording(failure.message or ""),
        detail=_wording(f"{failure.template_arguments or ''}\n{failure.diagnostic or ''}"),
        file=_name((failure.file or "").rpartition("/")[2]),
        pass_name=_name(failure.passes[0]) if failure.passes else "",
        op=_name(failure.op or ""),
        offsets=pack(offsets, MAX_FRAMES),
    )


def _messages(failures: tuple[Failure, ...], passages: Passages) -> str:
    """What the failures say. A tool whose crashes the bot cannot read still has lines that look like one."""
    said = [
        text[:MESSAGE_CHARACTERS]
        for failure in failures[:MAX_FAILURES]
        for text in (failure.message, failure.template_arguments, failure.diagnostic, failure.file)
        if text
    ]
    return _FOLDERS.sub("", "\n".join(said or passages.crashes[:MAX_COMPLAINTS]))


def _functions(failures: tuple[Failure, ...], passages: Passages) -> list[str]:
    names = [frame.function for frame in failures[0].frames if frame.function] if failures else []
    if not names:
        names = [_SYMBOL_HASH.sub("", name) for name in _SYMBOL.findall("\n".join(passages.trace))]
    return [_short_name(name) for name in names[: 2 * MAX_FRAMES]]


def _short_name(function: str) -> str:
    """Class and method alone: builds differ in how they print namespaces and template arguments."""
    function, removed = function[:MESSAGE_CHARACTERS], "<" in function
    while removed:
        function, removed = _TEMPLATE_ARGUMENTS.subn("", function)
    return _name("::".join(function.split("::")[-2:]))


def _input(reproducer: Reproducer | None, passages: Passages) -> str:
    files = reproducer.files.values() if reproducer else ()
    return "\n".join([text[:TEXT_CHARACTERS] for text in files] or passages.code)[:TEXT_CHARACTERS]


def _wording(text: str) -> str:
    text = text[:MESSAGE_CHARACTERS]
    return pack(words(text) + phrases(text), MAX_TERMS)


def _name(text: str) -> str:
    """One term, which is also safe between backticks."""
    return _NOT_NAME.sub("-", text[:NAME_CHARACTERS])


def _without(terms: list[str], others: Iterable[str]) -> list[str]:
    known = set(others)
    return [term for term in terms if term not in known]
