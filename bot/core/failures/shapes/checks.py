"""The checks of glog, Abseil, TensorFlow and XLA: `CHECK`, `TF_CHECK_OK`, `RET_CHECK` and `LOG(FATAL)`."""

from bot.core.failures.failure import Kind
from bot.core.failures.shapes import SOURCE_FILE
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_SITE = Pattern(rf"({SOURCE_FILE}):(\d{{1,7}})[\])]")
_RET_CHECK = Pattern(rf"^RET_CHECK failure \(({SOURCE_FILE}):(\d{{1,7}})\) *(.+)")
_FATAL_LOG = Pattern(rf"(?:^|[ \]])F(?:\d{{4}} [\d:.]+ +\d+)? ({SOURCE_FILE}):(\d{{1,7}})\] (.+)")
# What follows the expression differs from run to run: the compared values, then free text.
_VALUES = Pattern(r" \([^()]* vs\. .*| status: .*")
_CODE = Pattern(r"[=!<>]=|\w\(|->| [<>] |\w_\w")


def _read_check(line: Line) -> Sighting | None:
    message = unquoted(line.onward.removeprefix("Check failed:"))
    site = _SITE.search(line.before)
    if not message or not (site or _CODE.occurs_in(message)):
        return None
    return Sighting(
        Kind.CHECK_FAILED,
        Rank.ASSERTION,
        message,
        file=site and site[1],
        line=site and int(site[2]),
        identity=_VALUES.sub("", message),
    )


def _read_ret_check(line: Line) -> Sighting | None:
    found = _RET_CHECK.match(line.onward)
    return found and Sighting(
        Kind.CHECK_FAILED,
        Rank.ASSERTION,
        unquoted(found[3]),
        file=found[1],
        line=int(found[2]),
        identity=_VALUES.sub("", unquoted(found[3])),
    )


def _read_fatal_log(line: Line) -> Sighting | None:
    found = _FATAL_LOG.search(line.text) if "] " in line.onward else None
    if not found or any(words in found[3] for words in ("Check failed:", "Non-OK-status:", "assertion failed at")):
        return None
    return Sighting(Kind.FATAL_ERROR, Rank.FATAL_ERROR, unquoted(found[3]), file=found[1], line=int(found[2]))


SHAPES = (
    Shape(("Check failed:", "Non-OK-status:"), _read_check),
    Shape(("RET_CHECK failure (",), _read_ret_check),
    Shape((": F ", "] F ", "F0", "F1"), _read_fatal_log),
)
