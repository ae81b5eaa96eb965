"""What is kept of a report in order to rank its labels, and to learn from it later."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from bot.core.components.mentions import MAX_TITLE_LENGTH
from bot.core.failures.claim import title_claims_crash
from bot.core.failures.failure import Failure, Kind
from bot.core.profiles import Profile
from bot.core.profiles.files import read_header
from bot.core.reproducer import Reproducer
from bot.core.runs import order_of
from bot.core.text.document import Document
from bot.core.text.excerpts import excerpt, opening
from bot.core.verdict import Component

_CRASHES = (Kind.ASSERTION, Kind.UNREACHABLE, Kind.FATAL_ERROR, Kind.CHECK_FAILED, Kind.SIGNAL, Kind.SANITIZER)
_VERIFIER_ABORT = re.compile(r"Broken (?:module|function) found|Found \d{1,9} machine code errors")
_WORD = re.compile(r"[a-z_][a-z0-9_+]{1,39}")
_STOP_WORDS = frozenset({
    "an", "and", "are", "as", "at", "be", "but", "by", "can", "do", "does", "for", "from", "has", "have", "if", "in",
    "into", "is", "it", "its", "no", "not", "of", "on", "or", "so", "that", "the", "this", "to", "was", "we", "when",
    "which", "will", "with", "you",
})  # fmt: skip
_FRAMES = 8
_FLAGS = 20
_WORDS = 80
_TERM_LENGTH = 80


class Field(NamedTuple):
    weight: float  # How much a shared term of this kind makes two reports alike.
    phrase: str  # Completes "earlier reports ...".


FIELDS = {
    "signature": Field(3.0, "of the same failure"),
    "component": Field(4.0, "from {}"),
    "kind": Field(3.0, "with this kind of failure"),
    "pass": Field(2.0, "that failed in the pass {}"),
    "op": Field(2.0, "about the op {}"),
    "tool": Field(2.0, "about the tool {}"),
    "file": Field(1.5, "with a frame in {}"),
    "folder": Field(1.5, "with a frame in {}"),
    "scope": Field(1.5, "with a frame in {}"),
    "function": Field(1.0, "with the frame {}"),
    "flag": Field(1.0, "with the flag {}"),
    "message": Field(0.7, "with {} in the message"),
    "title": Field(1.5, "with {} in the title"),
    "prose": Field(0.5, "that mention {}"),
    "code": Field(0.5, "with {} in their code"),
}


@dataclass(frozen=True, slots=True)
class LabelEvidence:
    profile: str
    components: tuple[Component, ...] = ()  # Each with its best reason only.
    terms: str = ""  # `field:text` words with spaces between, which is far smaller than a list.
    has_failure: bool = False  # It shows one, or its title says that there is a crash.
    is_crash: bool = False
    release: str | None = None  # The reporter's, if the profile has labels for releases.
    ruled_out: tuple[str, ...] = ()  # The parts of the profile that the report cannot be about.
    tool: str | None = None  # The one that failed.


def gather_evidence(
    document: Document,
    failure: Failure | None,
    reproducer: Reproducer | None,
    components: tuple[Component, ...],
    profile: Profile,
) -> LabelEvidence:
    """The result has a bounded size, however long the report is."""
    terms = [*_text_terms(document), *(f"component:{component.name}" for component in components[:1])]
    if failure:
        terms += _failure_terms(failure)
    if reproducer:
        terms += _command_terms(reproducer)
    return LabelEvidence(
        profile=profile.name,
        components=tuple(Component(c.name, c.evidence[:1], c.score) for c in components),
        terms=" ".join(dict.fromkeys("_".join(term[:_TERM_LENGTH].split()) for term in terms)),
        has_failure=failure is not None or title_claims_crash(document.title),
        is_crash=failure is not None and _is_crash(failure, document),
        release=_release(failure, document) if failure and read_header(profile.name).version_labels else None,
        ruled_out=tuple(sorted(set(read_header(profile.name).parts) - {area.file for area in profile.areas})),
        tool=failure.tool if failure else None,
    )


def _is_crash(failure: Failure, document: Document) -> bool:
    """A verifier that rejects the input only prints an error. One that catches a pass's mistake aborts."""
    if failure.kind is Kind.VERIFIER:
        return bool(failure.frames and not failure.op) or _VERIFIER_ABORT.search(excerpt(document.text)) is not None
    return failure.kind in _CRASHES


def _release(failure: Failure, document: Document) -> str | None:
    """Triagers count a nightly build with the last release, since the one that it is named after is yet to come."""
    if len(order := order_of(failure.version)) < 2:
        return None
    major, minor, *_ = order
    nightly = rf"{major}\.{minor}\.0[-.]dev|[Vv]ersion\s{{1,8}}+tf[-_]nightly[ =]{{1,2}}+{major}\.{minor}\b"
    is_nightly = re.search(nightly, excerpt(document.text)) is not None
    return f"{major}.{minor - is_nightly}"


def _text_terms(document: Document) -> Iterator[str]:
    yield from (f"title:{word}" for word in _words(document.title[:MAX_TITLE_LENGTH]))
    yield from (f"prose:{word}" for word in _words(opening(document, code=False)))
    yield from (f"code:{word}" for word in _words(opening(document, code=True)))


def _failure_terms(failure: Failure) -> Iterator[str]:
    yield f"signature:{failure.signature}"
    yield f"kind:{failure.kind}"
    yield from (f"message:{word}" for word in _words((failure.message or "")[:MAX_TITLE_LENGTH]))
    yield from (f"pass:{name}" for name in failure.passes[:1])
    yield from (f"{field}:{name}" for field, name in (("tool", failure.tool), ("op", failure.op)) if name)
    frames = failure.frames[:_FRAMES]
    for file in filter(None, (failure.file, *(frame.file for frame in frames))):
        *folders, basename = file.split("/")[-3:]
        yield f"file:{basename}"
        yield from (f"folder:{outer}/{inner}" for outer, inner in pairwise(folders))
    for function in filter(None, (frame.function for frame in frames)):
        scope, _, name = function.partition("<")[0].rpartition("::")
        yield f"function:{name}"
        if scope:
            yield f"scope:{scope}"


def _command_terms(reproducer: Reproducer) -> Iterator[str]:
    flags = (word for stage in reproducer.stages for word in stage.arguments if word[:1] == "-" and "/" not in word)
    return (f"flag:{flag.lstrip('-')}" for flag in islice(flags, _FLAGS))


def _words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(_WORD.findall(text.lower())) if word not in _STOP_WORDS][:_WORDS]
