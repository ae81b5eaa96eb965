"""Finding the failures in a thread.

`scan` offers lines to the families in `shapes`; `views` groups what one run printed; `describe` turns each view into a
`Failure`; `authorship` drops crashes of the reporter's own program; and `merge` joins the views of one failure.
"""

import re
from dataclasses import dataclass, replace

from bot.core.document import Document, parse
from bot.core.failure import Failure, Kind
from bot.core.failures.authorship import is_compilers
from bot.core.failures.build import read_build
from bot.core.failures.describe import describe
from bot.core.failures.merge import are_one, join
from bot.core.failures.scan import scan
from bot.core.failures.sighting import Rank
from bot.core.failures.views import View, find_views
from bot.core.frames.traces import find_traces
from bot.core.thread import Attachment, Thread

MAX_FAILURES = 10
_MOST_VIEWS = 40

# Matched at the start of a line, or searched for as literals.
_LOG_LINE_START = re.compile(
    r"[ \t]*+(?:#? ?\d{1,4}+[:.]?[ \t]++(?:[\w.+-]++[ \t]++)?0x|#\d{1,4}+  \S|(?:\* )?frame #|@ ++0x|0x[0-9A-F]{8}|File \"|\d{1,3}\.\t"
    r"|Stack dump|PLEASE |Traceback \(|stack backtrace:|note: |warning: |error: |In function: |==\d++==|[IWEF]\d{4} )"
)
_LOG_PHRASES = (
    ": Assertion ",
    "Assertion failed: ",
    "UNREACHABLE executed at",
    "Program arguments:",
    "Running pass ",
    "LLVM ERROR:",
    ": error: ",
    ": note: ",
    ": warning: ",
    "] Check failed",
    " panicked at ",
    " failed at '",
    ")[0x",
)


@dataclass(slots=True)
class _Group:
    """The views of one failure."""

    failure: Failure
    views: list[View]


def find_failures(document: Document, noise_frames: tuple[str, ...] = ()) -> tuple[Failure, ...]:
    """The compiler's failures in a thread, the main one first. `noise_frames` are RE2 patterns for frames to look past."""
    return _find(document, noise_frames, is_tool_output=False)


def read_output(text: str) -> tuple[Failure, ...]:
    """The failures in what a compiler printed, the main one first."""
    document = parse(Thread("", "", attachments=(Attachment("", "output", text),)))
    return _find(document, (), is_tool_output=True)


def is_log_line(line: str) -> bool:
    """Whether a tool printed this line, as far as the line alone shows."""
    return _LOG_LINE_START.match(line) is not None or any(phrase in line for phrase in _LOG_PHRASES)


def _find(document: Document, noise_frames: tuple[str, ...], *, is_tool_output: bool) -> tuple[Failure, ...]:
    views = find_views(document, scan(document), find_traces(document.text))
    groups: list[_Group] = []
    for view in sorted(views, key=_precedence)[:_MOST_VIEWS]:
        if groups and view.sighting.is_envelope and not (view.trace and view.sighting.rank is not Rank.EXCEPTION):
            continue
        failure = describe(view, document, noise_frames)
        if group := next((group for group in groups if are_one(group.failure, failure)), None):
            group.failure = join(group.failure, failure)
            group.views.append(view)
        elif is_tool_output or not view.sighting.is_anyones or is_compilers(failure, document):
            groups.append(_Group(failure, [view]))
    if not groups:
        return ()
    build = read_build(document.text)
    return tuple(
        replace(group.failure, sightings=_count_logs(group.views, document), **build._asdict())
        for group in groups[:MAX_FAILURES]
    )


def _precedence(view: View) -> tuple[int, bool, bool, bool, int]:
    sighting = view.sighting
    has_trace = view.trace is not None
    rank = min(sighting.rank, Rank.TRACE) if has_trace and sighting.kind is Kind.SIGNAL else sighting.rank
    # A log outranks a quotation from one, and the title is a quotation.
    is_quotation = not (has_trace or sighting.file or (view.line and view.line.block.is_code))
    return rank, sighting.is_envelope, is_quotation or view.start == 0, not has_trace, view.start


def _count_logs(views: list[View], document: Document) -> int:
    """Separate runs differ in their traces' addresses; a quotation does not."""
    traces = {view.trace.lines[-1].match[0].strip() for view in views if view.trace}
    posts = {view.line.text: view.line.block.post for view in views if view.line}
    return max(len(traces), len(set(posts.values())), 1)
