"""What duplicate search keeps of an issue."""

import re
from dataclasses import dataclass
from datetime import datetime

from bot.core.document import Document
from bot.core.failure import Failure
from bot.core.reproducer import Reproducer


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """Each text is a set of terms, joined by spaces."""

    signature: str | None = None  # None: the report holds no failure.
    message: str = ""
    frames: str = ""
    title: str = ""
    prose: str = ""

    def terms(self) -> set[str]:
        return set(f"{self.signature or ''} {self.message} {self.frames} {self.title} {self.prose}".split())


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
    title, prose = _words(document.title), _words(document.text[:2000])
    if not failures:
        return Fingerprint(title=title, prose=prose)
    failure = failures[0]
    frames = " ".join((frame.function or "").replace(" ", "") for frame in failure.frames[:10])
    return Fingerprint("".join(failure.signature.split()), _words(failure.message or ""), frames, title, prose)


def _words(text: str) -> str:
    return " ".join(dict.fromkeys(re.findall(r"\w{2,40}", text.lower())))
