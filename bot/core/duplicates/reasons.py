"""The evidence on two issues, in a maintainer's words."""

from collections.abc import Iterator
from itertools import islice

from bot.core.duplicates import judgement
from bot.core.duplicates.evidence import Evidence
from bot.core.duplicates.fingerprint import Crash
from bot.core.failures.compare import SAME
from bot.core.failures.failure import Kind

MAX_REASONS = 4
MAX_TOP_FRAMES = 5
_MESSAGE_NOUNS = {
    Kind.ASSERTION: "assertion",
    Kind.CHECK_FAILED: "failed check",
    Kind.FATAL_ERROR: "fatal error",
    Kind.SANITIZER: "sanitizer error",
    Kind.EXCEPTION: "exception",
}


def give_reasons(crash: Crash | None, evidence: Evidence) -> tuple[str, ...]:
    """Strongest first. Text from a report appears only as a name between backticks."""
    of_crash = (*_what_failed(crash, evidence), *_where(crash, evidence)) if crash else ()
    return tuple(islice((*of_crash, *_of_text(evidence)), MAX_REASONS)) or ("a few words in common",)


def _what_failed(crash: Crash, evidence: Evidence) -> Iterator[str]:
    noun = _MESSAGE_NOUNS.get(crash.kind, "error")
    if evidence.message >= judgement.SAME_WORDING and evidence.comparison.message is SAME:
        yield f"same {noun}"
    elif evidence.same_signature and not crash.generic:
        yield "same failure"
    elif evidence.message >= judgement.SAME_WORDING:
        yield f"nearly the same {noun}"
    elif evidence.errors >= judgement.SAME_WORDING:
        yield "same diagnostics"


def _where(crash: Crash, evidence: Evidence) -> Iterator[str]:
    if evidence.stack.equal_from_top > 1:
        yield f"same top {min(evidence.stack.equal_from_top, MAX_TOP_FRAMES)} frames"
    elif evidence.stack.equal_from_top:
        yield "same top frame"
    elif evidence.same_offsets:
        yield "same addresses in the binary"
    elif evidence.stack.similarity >= judgement.SIMILAR_STACK:
        yield "similar frames"
    if evidence.same_pass:
        yield "same pass"
    if evidence.same_op:
        yield f"same op `{crash.op}`"


def _of_text(evidence: Evidence) -> Iterator[str]:
    if evidence.shape >= judgement.SIMILAR_INPUT:
        yield "nearly the same input" if evidence.shape >= judgement.SAME_INPUT else "similar input"
    if evidence.flags >= judgement.SAME_FLAGS:
        yield "similar command"
    if evidence.title >= judgement.SIMILAR_TEXT:
        yield "similar title"
    if max(evidence.prose, evidence.title_in_text) >= judgement.SIMILAR_TEXT:
        yield "similar description"
