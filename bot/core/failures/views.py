"""Grouping what one run of a tool printed: its failure line, the diagnostic above, its trace and its trailers."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from bot.core.failures.failure import Kind
from bot.core.failures.frames.traces import Trace
from bot.core.failures.scan import Seen
from bot.core.failures.sighting import Line, Rank, Sighting
from bot.core.text.document import Document

# Failure lines this near each other come from one run, and the later follows from the earlier.
_MOST_LINES_APART = 6
_LONGEST_HEADING = 160
_UNNAMED_SIGNAL = Sighting(Kind.SIGNAL, Rank.TRACE, None, is_envelope=True)


@dataclass(slots=True)
class View:
    """One showing of a failure."""

    sighting: Sighting
    start: int
    end: int
    line: Line | None = None
    trace: Trace | None = None

    @property
    def is_title(self) -> bool:
        return self.line is not None and self.line.is_title

    @property
    def is_signal_in_title(self) -> bool:
        """It is no part of any log, so it takes neither the trace nor the trailers below it."""
        return self.is_title and self.sighting.kind is Kind.SIGNAL

    @property
    def is_quotation(self) -> bool:
        """It is in the title or in a sentence, where people shorten and reword what was printed."""
        if self.trace or not self.line or self.line.block.is_code:
            return False
        if self.is_title:
            return True
        return not self.sighting.file and not self.line.before.endswith(": ") and bool(self.line.before.strip())

    @property
    def says_little(self) -> bool:
        """It is worth reporting only if the thread holds nothing better."""
        has_native_trace = self.trace is not None and self.sighting.rank is not Rank.EXCEPTION
        return self.is_quotation or (self.sighting.is_envelope and not has_native_trace)


def find_views(document: Document, sightings: list[Seen], traces: list[Trace]) -> list[View]:
    crashed = [trace for trace in traces if not trace.format.needs_message and _has_crashed(trace, document.text)]
    events: list[Seen | Trace] = [*sightings, *crashed]
    events.sort(key=_start)
    views: list[View] = []
    for _, in_post in groupby(events, key=lambda event: document.block_at(_start(event)).post):
        views += _views_of_post(in_post)
    _unite_strays(views, traces)
    return views


def _unite_strays(views: list[View], traces: list[Trace]) -> None:
    """A trace with no message, and a message with no trace, were pasted apart: in another order, or in a comment."""
    messages = [view for view in views if view.sighting.rank < Rank.TRACE and not view.sighting.is_envelope]
    # A trace that someone summarised by hand can belong to a bare signal too.
    if not messages and not any(view.trace for view in views):
        messages = [view for view in views if view.sighting.kind is Kind.SIGNAL]
    if not messages or any(view.trace for view in messages):
        return
    message = min(messages, key=lambda view: (view.sighting.rank, not view.sighting.file))
    for view in views:
        if view.trace and view.sighting.kind is Kind.SIGNAL and not view.trace.format.is_python:
            view.sighting, view.line = _with_trailer(message.sighting, view.sighting), message.line
            return
    message.trace = next((trace for trace in traces if trace.format.needs_message and any(trace.frames())), None)


def _start(event: Seen | Trace) -> int:
    return event.start if isinstance(event, Trace) else event.line.start


def _has_crashed(trace: Trace, text: str) -> bool:
    """Python and macOS list idle threads too, and a sanitizer shows where the memory was allocated and freed."""
    heading = text[max(trace.start - _LONGEST_HEADING, 0) : trace.start].rstrip().rpartition("\n")[2].strip()
    if heading.startswith("Thread ") and heading.endswith(":"):
        return "Crashed" in heading or "LWP" in heading
    return not (heading.endswith("here:") or "is located in stack" in heading)


def _views_of_post(events: Iterable[Seen | Trace]) -> list[View]:
    views: list[View] = []
    traceback: Trace | None = None  # Printed before its exception.
    for event in events:
        last = views[-1] if views else None
        if not isinstance(event, Trace):
            view = View(event.sighting, event.line.start, event.line.start + len(event.line.text), event.line)
            if event.sighting.rank is Rank.EXCEPTION:
                view.trace, traceback = traceback, None
            if not (last and _absorb(last, view)):
                views.append(view)
        elif last and _owns(last, event):
            last.trace, last.end = event, event.end
            proof = _UNNAMED_SIGNAL._replace(is_anyones=not event.format.is_compilers)
            last.sighting = _with_trailer(last.sighting, proof)
        elif event.format.is_python:
            traceback = event
        # A lone line that names no function may be from a disassembly or a memory map.
        elif len(event.lines) > 1 or "::" in event.last_line:
            signal = _UNNAMED_SIGNAL._replace(is_anyones=not event.format.is_compilers)
            views.append(View(signal, event.start, event.end, trace=event))
    return views


def _owns(view: View, trace: Trace) -> bool:
    if view.trace or view.is_signal_in_title:
        return False
    if trace.format.is_python:
        return view.line is not None and view.sighting.kind is Kind.SIGNAL and "fatal " in view.line.text.lower()
    return _is_crash(view.sighting)


def _absorb(earlier: View, later: View) -> bool:
    """Fold `later` into `earlier` if both tell of the same run."""
    first, second = earlier.sighting, later.sighting
    if earlier.is_signal_in_title:
        return False
    is_next = _is_next(later, earlier)
    is_open_log = _is_crash(first) and not earlier.trace and not earlier.is_quotation
    if _is_trailer(later, earlier):
        earlier.sighting = _with_trailer(first, second)
    # An envelope is opened.
    elif first.is_envelope and not earlier.trace and second.rank <= Rank.TRACE:
        earlier.sighting, earlier.start, earlier.line = second, later.start, later.line
    # A diagnostic leads straight to a crash.
    elif is_next and first.rank is Rank.DIAGNOSTIC and second.rank <= Rank.TRACE:
        earlier.sighting = second._replace(diagnostic=second.diagnostic or first.message, op=second.op or first.op)
        earlier.start, earlier.line = later.start, later.line
    # MLIR's pass manager names the pass that failed.
    elif second.is_envelope and second.rank is Rank.DIAGNOSTIC and first.rank <= Rank.DIAGNOSTIC:
        earlier.sighting = first._replace(passes=first.passes or second.passes)
    else:
        # Neither a fatal error that follows from a failure nor a remark on it may take its trace.
        is_consequence = is_next and first.rank <= Rank.VERIFIER and second.rank is Rank.FATAL_ERROR
        return is_open_log and (is_consequence or later.is_quotation)
    earlier.end = later.end
    return True


def _is_next(later: View, earlier: View) -> bool:
    if earlier.trace or not earlier.line or later.start > earlier.line.block.end:
        return False
    return earlier.line.document.text.count("\n", earlier.end, later.start) <= _MOST_LINES_APART


def _is_trailer(later: View, earlier: View) -> bool:
    """Whether `later` is a banner, or a shell's or driver's last words, that belongs to the crash `earlier`."""
    if not later.sighting.is_envelope or later.sighting.rank in (Rank.DIAGNOSTIC, Rank.EXCEPTION, Rank.TEST):
        return False
    opens_next_crash = earlier.trace is not None and later.sighting.rank is Rank.TRACE
    return _is_crash(earlier.sighting) and not opens_next_crash


def _is_crash(sighting: Sighting) -> bool:
    return sighting.rank <= Rank.TRACE or sighting.kind is Kind.SIGNAL


def _with_trailer(sighting: Sighting, trailer: Sighting) -> Sighting:
    """A banner or a driver's last words prove that a compiler crashed, and may name it and the signal."""
    if sighting.kind is trailer.kind is Kind.SANITIZER and not sighting.file:
        return sighting._replace(file=trailer.file, line=trailer.line)
    is_signal = sighting.kind is Kind.SIGNAL
    return sighting._replace(
        message=sighting.message or (trailer.message if is_signal else None),
        rank=min(sighting.rank, trailer.rank) if trailer.kind is Kind.SIGNAL else sighting.rank,
        tool=sighting.tool or trailer.tool,
        is_anyones=sighting.is_anyones and trailer.is_anyones,
    )
