"""The one pipeline behind the webhook, commands, the Action, the CLI and the dashboard."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.core.components import find_components
from bot.core.duplicates import Fingerprint, take_fingerprint
from bot.core.failures import find_failures
from bot.core.failures.failure import Failure
from bot.core.labels import LabelEvidence, gather_evidence
from bot.core.profiles import choose_profile
from bot.core.reproduce import find_candidates
from bot.core.reproduce.gaps import Gaps, find_gaps
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.runs import Run
from bot.core.runs.reproduction import Reproduction, Status, assess
from bot.core.text.document import parse
from bot.core.text.thread import Attachment, Thread
from bot.core.verdict import Component, Label, Match

# Raise this with any change to what `read` returns: stored issues are then read again.
READING_VERSION = 2


@dataclass(frozen=True, slots=True)
class Reading:
    """All that one thread says, without looking at any other issue."""

    profile: str
    failures: tuple[Failure, ...]
    candidates: tuple[Reproducer, ...]  # Best first.
    components: tuple[Component, ...]
    evidence: LabelEvidence
    fingerprint: Fingerprint
    gaps: Gaps = field(default_factory=Gaps)
    untraced: Failure | None = None  # The reporter's own failure, where `failures` has a run's trace in its place.
    assessed: Reproduction | None = None  # Worked out from the runs whenever it is loaded, and never stored.

    @property
    def failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @property
    def reported_failure(self) -> Failure | None:
        return self.untraced or self.failure

    @property
    def reproducer(self) -> Reproducer | None:
        return self.candidates[0] if self.candidates else None

    @property
    def reproduction(self) -> Reproduction | None:
        return self.assessed or (Reproduction(self.candidates[0]) if self.candidates else None)

    def still_offered(self, runs: Sequence[Run]) -> list[Run]:
        """Those that were made from one of its candidates."""
        digests = {candidate.digest for candidate in self.candidates}
        return [run for run in runs if run.candidate in digests]

    def with_runs(self, runs: Sequence[Run]) -> "Reading":
        reported = self.reported_failure
        return (
            replace(self, assessed=assess(reported, self.candidates, runs))
            if reported and self.candidates and runs
            else self
        )


@dataclass(frozen=True, slots=True)
class Verdict:
    """A reading, judged against its tracker's labels and history."""

    reading: Reading
    labels: tuple[Label, ...]
    matches: tuple[Match, ...] = ()


def read(thread: Thread, rules: Rules, runs: Sequence[Run] = ()) -> Reading:
    """Where the report names no frame, a confirming run's trace stands in for its own."""
    reading = _read_text(thread, rules).with_runs(runs)
    shown, failure = reading.assessed, reading.failure
    if (
        not (shown and shown.run and failure)
        or shown.status is not Status.CONFIRMED
        or any(f.function for f in failure.frames)
    ):
        return reading
    trace = Attachment(url="", name="output.log", text=shown.run.output)
    traced = _read_text(replace(thread, attachments=(*thread.attachments, trace)), rules)
    return replace(traced, candidates=reading.candidates, untraced=failure, assessed=shown)


def blank_reading() -> Reading:
    """Stands in for that of a thread that trips a bug, until its next visit or the next change of rules."""
    return read(Thread("", ""), Rules())


def _read_text(thread: Thread, rules: Rules) -> Reading:
    document = parse(thread)
    profile = choose_profile(document, rules)
    failures = find_failures(document, rules.noise_frames)
    failure = failures[0] if failures else None
    candidates = find_candidates(document, failure)
    reproducer = candidates[0] if candidates else None
    components = find_components(document, failure, reproducer, profile)
    return Reading(
        profile=profile.name,
        failures=failures,
        candidates=candidates,
        components=components,
        evidence=gather_evidence(document, failure, reproducer, components, profile),
        fingerprint=take_fingerprint(document, failures, reproducer),
        gaps=find_gaps(document, failure, reproducer),
    )
