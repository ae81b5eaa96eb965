"""What a report lacks, and what it holds that was not read."""

import re
from dataclasses import dataclass

from bot.core.document import Document
from bot.core.failure import Failure, Kind
from bot.core.links import find_links, short_link_id
from bot.core.reproduce.sources import find_sources
from bot.core.reproducer import Reproducer

_VERSION = re.compile(
    r"(?<![\w.])v?\d{1,3}\.\d{1,2}(?:\.\d|\.x|git|-|rc)|(?<![\w/])(?=[a-f]*+\d)(?=\d*+[a-f])[0-9a-f]{7,40}\b|\br\d{6}\b"
    r"|\b(?:clang|llvm|flang|mlir|llc|opt|lld|rustc?|tf|tensorflow|triton|release|version)[+ :_-]{0,4}v?\d"
    r"|\b(?:trunk|nightly|master|tip of tree|latest|top of tree|commit|revision|bisect\w*|build-?bot|builder)\b"
    r"|(?-i:\b(?:HEAD|ToT)\b)|\b(?:on|at|from|current|recent|upstream|llvm|today's) `?main\b|main branch|started with"
    r"|compiler-explorer|godbolt|/(?:commit|pull)/|(?<![\w&])#\d{3,7}\b(?! 0x)",
    re.IGNORECASE,
)
# Any other link may lead to the input: a repository, a gist, a notebook, a screenshot.
_OTHER_LINK = re.compile(r"https?://(?!\S{0,200}?(?:/issues|/pull/|/commit/|bugs\.|bug-?report|/bz\d|getting_started))")
_WITHHELD = re.compile(
    r"(?i)(?:can(?:no|')t|not (?:allowed|able|permitted) to|unable to) (?:share|provide|publish|post)|proprietary"
)
_SAMPLE_SIZE = 50_000


@dataclass(frozen=True, slots=True)
class Gaps:
    input: bool = False
    version: bool = False
    symbols: bool = False
    unread_files: tuple[str, ...] = ()  # Their names.
    unread_explorer_link: bool = False


def find_gaps(document: Document, failure: Failure | None, reproducer: Reproducer | None) -> Gaps:
    if not failure:
        return Gaps()
    read = {attachment.url for attachment in document.thread.attachments}
    unread = [link for link in find_links(document.thread) if link not in read]
    files = tuple(link.rpartition("/")[2] for link in unread if not short_link_id(link))
    text = document.text[:_SAMPLE_SIZE]
    return Gaps(
        input=not unread and not failure.test and _lacks_input(document, text, reproducer),
        version=not (failure.version or failure.commit or failure.test or unread or _VERSION.search(text)),
        symbols=not files and _lacks_symbols(text, failure),
        unread_files=files,
        unread_explorer_link=len(files) < len(unread),
    )


def _lacks_symbols(text: str, failure: Failure) -> bool:
    """Only where the trace is what tells this bug from others."""
    needs_trace = failure.kind is Kind.SIGNAL or (failure.kind is Kind.ASSERTION and failure.generic)
    has_trace = any(frame.module for frame in failure.frames) or "Stack dump without symbol names" in text
    return needs_trace and has_trace and not any(frame.function for frame in failure.frames)


def _lacks_input(document: Document, text: str, reproducer: Reproducer | None) -> bool:
    if reproducer and not reproducer.missing_files:
        return False
    if _OTHER_LINK.search(text) or _WITHHELD.search(text):
        return False
    return not find_sources(document, [])
