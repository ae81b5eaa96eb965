"""Grouping what one run of a tool printed: its failure line, the diagnostic above, its trace and its trailers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from bot.core.document import Document
from bot.core.failure import Kind
from bot.core.failures.scan import Seen
from bot.core.failures.sighting import Line, Rank, Sighting
from bot.core.frames.traces import Trace

# Failure lines this near each other come from one run, and the later follows from the earlier.
_MOST_LINES_APART = 6
_LONGEST_HEADING = 160


@dataclass(slots=True)
class View:
    """One showing of a failure."""

    sighting: Sighting
    start: int
    end: int
    line: Line | None = None
    trace: Trace | None = None


def find_views(document: Document, sightings: list[Seen], traces: list[Trace]) -> list[View]:
    events: list[Seen | Trace] = [*sightings, *(trace for trace in traces if _has_crashed(trace, document.text))]
    events.sort(key=_start)
    views: list[View] = []
    for _, in_post in groupby(events, key=lambda event: document.block_at(_start(event)).post):
        views += _views_of_post(in_post, document.text)
    return views


def _start(event: Seen | Trace) -> int:
    return event.start if isinstance(event, Trace) else event.line.start


def _has_crashed(trace: Trace, text: str) -> bool:
    """Python and macOS list the threads that did not crash, too."""
    heading = text[max(trace.start - _LONGEST_HEADING, 0) : trace.start].rstrip().rpartition("\n")[2].strip()
    is_idle = (
        heading.startswith("Thread ") and heading.endswith(":") and "Crashed" not in heading and "LWP" not in heading
    )
    return not is_idle and "thread T" not in heading.partition("allocated by")[2] + heading.partition("freed by")[2]


def _views_of_post(events: Iterable[Seen | Trace], text: str) -> Iterator[View]:
    views: list[View] = []
    traceback: Trace | None = None  # Printed before its exception.
    for event in events:
        last = views[-1] if views else None
        if not isinstance(event, Trace):
            view = View(event.sighting, event.line.start, event.line.start + len(event.line.text), event.line)
            if event.sighting.rank is Rank.EXCEPTION:
                view.trace, traceback = traceback, None
            if not (last and _absorb(last, view, text)):
                views.append(view)
        elif last and _owns(last, event):
            last.trace, last.end = event, event.end
        elif event.format.is_python:
            traceback = event
        else:
            signal = Sighting(Kind.SIGNAL, Rank.TRACE, None, is_envelope=True, is_anyones=not event.format.is_compilers)
            views.append(View(signal, event.start, event.end, trace=event))
    return iter(views)


def _owns(view: View, trace: Trace) -> bool:
    if view.trace:
        return False
    if trace.format.is_python:
        return view.line is not None and view.sighting.kind is Kind.SIGNAL and "fatal " in view.line.text.lower()
    return view.sighting.rank <= Rank.TRACE or view.sighting.kind is Kind.SIGNAL


def _absorb(earlier: View, later: View, text: str) -> bool:
    """Fold `later` into `earlier` if both tell of the same run."""
    first, second = earlier.sighting, later.sighting
    is_near = text.count("\n", earlier.end, later.start) <= _MOST_LINES_APART
    has_crashed = first.rank <= Rank.TRACE or first.kind is Kind.SIGNAL
    is_new_crash = (
        earlier.trace is not None and second.rank is Rank.TRACE and "ATTACH" not in text[later.start : later.end]
    )
    if second.is_envelope and has_crashed and second.rank is not Rank.EXCEPTION and not is_new_crash:
        earlier.sighting = _with_trailer(first, second)
    elif first.is_envelope and not earlier.trace and second.rank <= Rank.TRACE:
        earlier.sighting, earlier.start, earlier.line = second, later.start, later.line
    elif is_near and first.rank is Rank.DIAGNOSTIC and second.rank <= Rank.FATAL_ERROR and not second.is_envelope:
        earlier.sighting = replace(second, diagnostic=second.diagnostic or first.message, op=second.op or first.op)
        earlier.start, earlier.line = later.start, later.line
    elif is_near and not earlier.trace and first.rank <= Rank.VERIFIER and second.rank is Rank.FATAL_ERROR:
        pass
    elif second.is_envelope and first.rank is second.rank is Rank.DIAGNOSTIC:
        earlier.sighting = replace(first, passes=first.passes or second.passes)
    else:
        return False
    earlier.end = later.end
    return True


def _with_trailer(sighting: Sighting, trailer: Sighting) -> Sighting:
    """A banner or a driver's last words prove that a compiler crashed, and may name it and the signal."""
    is_signal = sighting.kind is Kind.SIGNAL
    return replace(
        sighting,
        message=sighting.message or (trailer.message if is_signal else None),
        rank=min(sighting.rank, trailer.rank) if trailer.kind is Kind.SIGNAL else sighting.rank,
        tool=sighting.tool or trailer.tool,
        is_anyones=sighting.is_anyones and trailer.is_anyones,
    )
