"""What a report lacks, and what it holds that was not read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.core.failures.failure import Failure, Kind
from bot.core.invocation.languages import TELLING_LINE
from bot.core.reproduce.sources import find_sources
from bot.core.reproduce.whereabouts import (
    Whereabouts,
    find_whereabouts,
    is_generated,
    names_public_model,
    says_attached,
)
from bot.core.reproducer import Reproducer
from bot.core.text.document import Document
from bot.core.text.links import find_links, short_link_id

# Generous, since asking for a version that is there is worse than not asking. Searched for in lower case.
_VERSION_SIGNS = (
    r"v?\d{1,3}\.\d{1,2}(?:\.\d|\.x|git|-|rc)",
    r"(?<!/)(?=[a-f]{0,39}+\d)(?=\d{0,39}+[a-f])[0-9a-f]{7,40}\b|r\d{6}\b",
    r"(?:clang|llvm|flang|mlir|llc|opt|lld|rustc?|tf|tensorflow|triton|release|version)[+ :_-]{0,4}v?\d",
    r"(?:trunk|nightly|master|t[io]p of (?:the )?tree|tot|latest|commit|revision|bisect\w{0,3}|build-?bot|builder)\b",
    r"(?:on|at|from|git|current|recent|upstream|llvm|today's) `?(?:main|head)\b|main branch|started with",
    r"compiler-explorer|godbolt|pull/\d",
)
_VERSION = re.compile(rf"\b(?:{'|'.join(_VERSION_SIGNS)})")
# Any other link may lead to the input: a repository, a gist, a notebook, a screenshot.
_OTHER_LINK = re.compile(
    r"https?://(?!github\.com/llvm/llvm-project/(?:pull|commit)/)"
    r"(?!\S{0,200}?(?:/issues|bugs\.|bug-?report|/bz\d|getting_started))"
    r"|(?<![/.])github\.com/(?!llvm/)"
)
_WITHHELD = re.compile(
    r"(?i)(?:can(?:no|')t|not (?:allowed|able|permitted) to|unable to) (?:share|provide|publish|post)"
    r"|proprietary|closed.source|confidential|private (?:code|project|repo)"
)
_PROMISED = re.compile(
    r"(?i)(?:will|'ll|trying to|attempts?|working on)\b[^.\n]{0,40}?(?:minimal|minimi[sz]|reduc|reproducer|test ?case)"
)
# The input is a project that is being built from source, or one of the compiler's own tests.
_KNOWN_PROJECT = re.compile(
    r"stage[0-3]\b|\./configure|git clone|git://|cmake +-|bazel\b[^\n]{0,80}? (?:test|build) |test-suite|\btests?/\w"
    r"|\b(?:run-pass|run-fail|compile-fail)/\w"
)
_INLINE_SOURCE = re.compile(r"(?i)(?:input|code|program|like)[^`\n]{0,20}+`[^`\n;{]{0,200}+[;{]|[;}]`")
_INPUT_SIGNS = (_OTHER_LINK, _WITHHELD, _PROMISED, _KNOWN_PROJECT, _INLINE_SOURCE, TELLING_LINE)
_STEPS = re.compile(r"(?i)to repro|repro(?:duction|ducer|duce)?(?: steps|:)")
_STATEMENT_END = re.compile(r"(?m)[;{}]$")
# Their failures come from a session, and not from a file.
_INTERACTIVE_TOOL = re.compile(r"(?i)\b(?:lldb|clangd|repl|rusti)\b")
_SAMPLE_SIZE = 50_000
_LONGEST_SNIPPET = 500


@dataclass(frozen=True, slots=True)
class Gaps:
    input: bool = False
    version: bool = False
    symbols: bool = False
    unread_files: tuple[str, ...] = ()  # Their names.
    unread_explorer_link: bool = False
    whereabouts: tuple[Whereabouts, ...] = ()  # Of files that the command needs, and that are to be had elsewhere.

    def not_located(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if all(each.name != name for each in self.whereabouts)]


def find_gaps(document: Document, failure: Failure | None, reproducer: Reproducer | None) -> Gaps:
    if not failure:
        return Gaps()
    read = {attachment.url for attachment in document.thread.attachments}
    unread = [link for link in find_links(document.thread) if link not in read]
    files = tuple(link.rpartition("/")[2] for link in unread if not short_link_id(link))
    text = document.text
    if len(text) > 2 * _SAMPLE_SIZE:
        text = text[:_SAMPLE_SIZE] + text[-_SAMPLE_SIZE:]
    may_ask = not (unread or failure.test) and _is_logged(document, failure)
    missing = reproducer.missing_files if reproducer else ()
    whereabouts = find_whereabouts(text, missing, files)
    is_located = bool(missing) and len(whereabouts) == len(missing)
    return Gaps(
        input=may_ask and not is_located and _lacks_input(document, text, failure, reproducer),
        version=may_ask and not (failure.version or failure.commit or _VERSION.search(text.lower())),
        symbols=not files and _lacks_symbols(text, failure),
        unread_files=files,
        unread_explorer_link=len(files) < len(unread),
        whereabouts=whereabouts,
    )


def _is_logged(document: Document, failure: Failure) -> bool:
    """A failure that only the title names is mostly a developer's note on a known problem."""
    return bool(failure.position > len(document.title) or failure.frames) or any(b.is_code for b in document.blocks)


def _lacks_symbols(text: str, failure: Failure) -> bool:
    """Only where the trace is what tells this bug from others."""
    needs_trace = failure.kind is Kind.SIGNAL or (failure.kind is Kind.ASSERTION and failure.generic)
    has_trace = any(frame.module for frame in failure.frames) or "Stack dump without symbol names" in text
    return needs_trace and has_trace and not any(frame.function for frame in failure.frames)


def _lacks_input(document: Document, text: str, failure: Failure, reproducer: Reproducer | None) -> bool:
    if reproducer and not reproducer.missing_files:
        return False
    if any(sign.search(text) for sign in _INPUT_SIGNS) or says_attached(text) or names_public_model(text):
        return False
    if not reproducer and is_generated(text):
        return False
    if not reproducer and (_STEPS.search(text) or _INTERACTIVE_TOOL.search(document.title)):
        return False
    return not (_has_snippet(document, failure) or find_sources(document, []))


def _has_snippet(document: Document, failure: Failure) -> bool:
    """Code that is too slight to be offered as the input may still be all that a maintainer needs."""
    log = document.block_at(failure.position)
    snippets = (block.text for block in document.blocks if block.is_code and block is not log)
    return any(len(text) < _LONGEST_SNIPPET and _STATEMENT_END.search(text) for text in snippets)
