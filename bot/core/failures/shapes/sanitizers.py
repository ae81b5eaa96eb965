"""Reports of AddressSanitizer and its kin, and of UndefinedBehaviorSanitizer."""

from bot.core.failures.failure import Kind
from bot.core.failures.shapes import SITE
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_REPORT = Pattern(r"(ERROR|WARNING|SUMMARY): (\w+Sanitizer): (.+?)(?: on | at | \(| /|: | \S+:\d| in |`|$)")
_SUMMARY_SITE = Pattern(rf" {SITE}")
_RUNTIME_CHECK = Pattern(rf"(\w+Sanitizer):? CHECK failed: {SITE} \"(.+)\"")
_UNDEFINED = Pattern(rf"{SITE}(?::\d+)?: runtime error: (.+)")


def _read_report(line: Line) -> Sighting | None:
    if check := _RUNTIME_CHECK.search(line.text):
        return Sighting(Kind.SANITIZER, Rank.SANITIZER, f"{check[1]}: CHECK failed: {check[4]}").at(check)
    if not (found := _REPORT.search(line.text)):
        return None
    is_summary = found[1] == "SUMMARY"
    site = _SUMMARY_SITE.search(line.onward) if is_summary else None
    message = f"{found[2]}: {found[3].strip()}"
    return Sighting(Kind.SANITIZER, Rank.SANITIZER, message, is_envelope=is_summary, is_anyones=True).at(site)


def _read_undefined_behaviour(line: Line) -> Sighting | None:
    found = _UNDEFINED.search(line.text)
    return found and Sighting(Kind.SANITIZER, Rank.SANITIZER, unquoted(found[3]), is_anyones=True).at(found)


SHAPES = (
    Shape(("Sanitizer: ", "Sanitizer CHECK"), _read_report),
    Shape((": runtime error: ",), _read_undefined_behaviour),
)
