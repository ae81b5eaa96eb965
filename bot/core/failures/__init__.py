"""Finding the failures in a thread.

`scan` offers lines to the families in `shapes`; `views` groups what one run printed; `describe` turns each view into a
`Failure`; `authorship` drops crashes of the reporter's own program; and `merge` joins the views of one failure.
"""

from dataclasses import dataclass, replace

from bot.core.failures.authorship import is_compilers
from bot.core.failures.build import read_build
from bot.core.failures.describe import describe
from bot.core.failures.failure import Failure
from bot.core.failures.frames.traces import find_traces
from bot.core.failures.log_lines import is_log_line
from bot.core.failures.merge import are_one, join
from bot.core.failures.scan import scan
from bot.core.failures.views import View, find_views
from bot.core.text.document import Document, parse
from bot.core.text.thread import Attachment, Thread

__all__ = ["find_failures", "is_log_line", "read_output"]

MAX_FAILURES = 10
_MOST_VIEWS = 40


@dataclass(slots=True)
class _MergedViews:
    """The views of one failure."""

    failure: Failure
    views: list[View]


def find_failures(document: Document, noise_frames: tuple[str, ...] = ()) -> tuple[Failure, ...]:
    """The compiler's failures in a thread, the main one first. `noise_frames` are RE2 patterns for frames to skip."""
    return _find(document, noise_frames, is_tool_output=False)


def read_output(text: str) -> tuple[Failure, ...]:
    """The failures in what a compiler printed, the main one first."""
    document = parse(Thread("", "", attachments=(Attachment("", "output", text),)))
    return _find(document, (), is_tool_output=True)


def _find(document: Document, noise_frames: tuple[str, ...], *, is_tool_output: bool) -> tuple[Failure, ...]:
    sightings = scan(document)
    remarks = [block.start for block in document.blocks if not block.is_code]
    traces = find_traces(document.text, breaks=[seen.line.start for seen in sightings], seams=remarks)
    views = find_views(document, sightings, traces)
    groups: list[_MergedViews] = []
    for view in sorted(views, key=_precedence)[:_MOST_VIEWS]:
        if groups and view.says_little:
            continue
        failure = describe(view, document, noise_frames)
        if group := next((group for group in groups if are_one(group.failure, failure)), None):
            group.failure = join(group.failure, failure)
            group.views.append(view)
        elif is_tool_output or not view.sighting.is_anyones or is_compilers(failure, document):
            groups.append(_MergedViews(failure, [view]))
    if not groups:
        return ()
    build = read_build(document.text, traces)
    return tuple(replace(group.failure, sightings=_count_runs(group.views), **build) for group in groups[:MAX_FAILURES])


def _precedence(view: View) -> tuple[int, ...]:
    """The most specific kind first; then a log before a quotation, and one with a trace before one without."""
    sighting = view.sighting
    is_secondhand = (view.is_quotation, view.is_title)
    return sighting.rank, sighting.is_envelope, *is_secondhand, not view.trace, not sighting.file, view.start


def _count_runs(views: list[View]) -> int:
    """Separate runs differ in their traces' addresses, or come in separate posts. A copy of a log does neither."""
    traces = {view.trace.last_line for view in views if view.trace}
    posts = {view.line.text: view.line.block.post for view in views if view.line}
    return max(len(traces), len(set(posts.values())), 1)
