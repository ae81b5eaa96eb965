"""A report that only says in words that the compiler crashes."""

from bot.core.failures.build import read_build
from bot.core.failures.failure import Failure, Kind
from bot.core.scripts import framework_of
from bot.core.text.document import Document
from bot.core.text.excerpts import opening
from bot.core.text.patterns import Pattern

_CRASH = Pattern(
    r"(?i:crash|seg(?:mentation)?[ -]?fault|sig(?:segv|sev|abrt|ill|fpe|bus)|\bsegv\b|internal compiler error"
    r"|\bassert(?:ion|s)\b|unreachable executed|stack overflow)|\bICE\b"
)
_SCRIPT_CRASH = Pattern(r"(?i)\babort|core[ -]?dump|\bcheck[ -]fail|floating[ -]point exception|kernel (?:dies|died)")
_DENIAL = Pattern(r"(?i)(?:\b(?:no|not|never|without)|n['\x{2019}]t) (?:an? |any )?(?:crash|assert|seg|ice\b)\w*")
# Then it is the compiled program that crashes, or nothing does.
_OTHER_TROUBLE = Pattern(r"(?i)miscompil|wrong[ -]code|at run ?-?time|\bhang|infinite loop|\brfc\b|feature request")


def find_claim(document: Document) -> Failure | None:
    """It has nothing to compare but the release that the report names."""
    if _OTHER_TROUBLE.occurs_in(document.title):
        return None
    said = _DENIAL.sub("", f"{document.title}\n{opening(document, code=False)}")
    if not (_CRASH.occurs_in(said) or (_SCRIPT_CRASH.occurs_in(said) and framework_of(document.text))):
        return None
    return Failure(Kind.CLAIM, None, signature="", **read_build(document.text, []))


def title_claims_crash(title: str) -> bool:
    return _CRASH.occurs_in(_DENIAL.sub("", title)) and not _OTHER_TROUBLE.occurs_in(title)
