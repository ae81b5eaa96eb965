"""The checks of glog, Abseil, TensorFlow and XLA: `CHECK`, `TF_CHECK_OK`, `RET_CHECK` and `LOG(FATAL)`."""

from bot.core.failures.failure import Kind
from bot.core.failures.shapes import SITE
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_LOG_SITE = Pattern(rf"{SITE}[\])]")
_RET_CHECK = Pattern(rf"^RET_CHECK failure \({SITE}\) *(.+)")
_FATAL_LOG = Pattern(rf"(?:^|[ \]])F(?:\d{{4}} [\d:.]+ +\d+)? {SITE}\] (.+)")
# What follows the expression differs from run to run: the compared values, then free text.
_VALUES = Pattern(r" \([^()]* vs\. .*| status: .*")
_STATUS_WORDS = Pattern(r"^Non-OK-status: | is OK\b.*|[:\w]*TfCheckOkDeprecationMarker\(\)")
_CODE = Pattern(r"[=!<>]=|\w\(|->| [<>] |\w_\w")


def _read_check(line: Line) -> Sighting | None:
    message = unquoted(line.onward.removeprefix("Check failed:"))
    site = _LOG_SITE.search(line.before)
    if not message or not (site or _CODE.occurs_in(message)):
        return None
    return _failed_check(message).at(site)


def _read_ret_check(line: Line) -> Sighting | None:
    found = _RET_CHECK.match(line.onward)
    return found and _failed_check(unquoted(found[3])).at(found)


def _failed_check(message: str) -> Sighting:
    return Sighting(Kind.CHECK_FAILED, Rank.ASSERTION, message, identity=_VALUES.sub("", message))


def condition_of(message: str) -> str:
    """What was checked, in the same words for each release of the logging library."""
    return _STATUS_WORDS.sub("", _VALUES.sub("", message))


def _read_fatal_log(line: Line) -> Sighting | None:
    found = _FATAL_LOG.search(line.text) if "] " in line.onward else None
    if not found or any(words in found[3] for words in ("Check failed:", "Non-OK-status:", "assertion failed at")):
        return None
    return Sighting(Kind.FATAL_ERROR, Rank.FATAL_ERROR, unquoted(found[3])).at(found)


SHAPES = (
    Shape(("Check failed:", "Non-OK-status:"), _read_check),
    Shape(("RET_CHECK failure (",), _read_ret_check),
    Shape((": F ", "] F ", "F0", "F1"), _read_fatal_log),
)
