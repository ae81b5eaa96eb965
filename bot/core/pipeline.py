"""The one pipeline behind the webhook, commands, the Action, the CLI and the dashboard."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.core.components import find_components
from bot.core.duplicates import Fingerprint, take_fingerprint
from bot.core.explorer import inline_attachments
from bot.core.failures import find_failures
from bot.core.failures.claim import find_claim
from bot.core.failures.failure import Failure
from bot.core.failures.ownership import without_other_failures
from bot.core.failures.titles import is_told_by
from bot.core.labels import LabelEvidence, gather_evidence
from bot.core.profiles import choose_profile
from bot.core.reproduce import find_candidates
from bot.core.reproduce.gaps import Gaps, find_gaps
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.runs import Run
from bot.core.runs.findings import Finding
from bot.core.runs.reproduction import Reproduction, Status, assess
from bot.core.runs.validity import Validity, stated_validity
from bot.core.text.document import parse
from bot.core.text.thread import Attachment, Thread
from bot.core.verdict import Component, Label, Match

# Raise this with any change to what `read` returns: stored issues are then read again.
READING_VERSION = 3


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
    is_told_by_title: bool = False  # The failure's message and culprit.
    claim: Failure | None = None  # Where it shows no failure, but says that there is a crash.
    stated_validity: Validity | None = None  # What the reporter calls the input.
    untraced: Failure | None = None  # The reporter's own failure, where `failures` has a run's trace in its place.
    assessed: Reproduction | None = None  # Worked out from the runs whenever it is loaded, and never stored.

    @property
    def failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @property
    def reported_failure(self) -> Failure | None:
        return self.untraced or self.failure or self.claim

    @property
    def reproducer(self) -> Reproducer | None:
        return _own_reproducer(self.candidates)

    @property
    def reproduction(self) -> Reproduction | None:
        return self.assessed or (Reproduction(own) if (own := self.reproducer) else None)

    def still_offered(self, runs: Sequence[Run]) -> list[Run]:
        """Those that were made from one of its candidates."""
        digests = {candidate.digest for candidate in self.candidates}
        return [run for run in runs if run.candidate in digests]

    def with_runs(self, runs: Sequence[Run]) -> "Reading":
        reported = self.reported_failure
        return (
            replace(self, assessed=assess(reported, self.candidates, runs, self.stated_validity))
            if reported and self.candidates and runs
            else self
        )


@dataclass(frozen=True, slots=True)
class Verdict:
    """A reading, judged against its tracker's labels and history."""

    reading: Reading
    labels: tuple[Label, ...]
    matches: tuple[Match, ...] = ()
    is_public: bool = False  # Only then may its comment carry the input to another site, in a link.
    finding: Finding | None = None  # One that a triager has had the bot tell of, while it holds.
    news_only: bool = False  # A comment must link to another issue, tell what a run found, or ask for something.


def read(thread: Thread, rules: Rules, runs: Sequence[Run] = ()) -> Reading:
    return with_trace(thread, rules, _read_text(thread, rules).with_runs(runs))


def with_trace(thread: Thread, rules: Rules, reading: Reading) -> Reading:
    """Where the report names no frame, a confirming run's trace stands in for its own."""
    shown, failure = reading.assessed, reading.reported_failure
    if not (shown and shown.run and shown.status is Status.CONFIRMED and failure):
        return reading
    if any(frame.function for frame in failure.frames):
        return reading
    traced = _read_text(thread, rules, Attachment(url="", name="output.log", text=shown.run.output))
    if traced.failure is None:
        return reading
    names_op = shown.run.build.runs_scripts and traced.failure.op and not failure.op
    if reading.failure and not (names_op or any(frame.function for frame in traced.failure.frames)):
        return reading
    return replace(traced, candidates=reading.candidates, untraced=failure, assessed=shown)


def blank_reading() -> Reading:
    """Stands in for that of a thread that trips a bug, until its next visit or the next change of rules."""
    return read(Thread("", ""), Rules())


def _read_text(thread: Thread, rules: Rules, *traces: Attachment) -> Reading:
    thread = replace(thread, attachments=(*thread.attachments, *inline_attachments(thread)))
    thread = without_other_failures(thread, rules.noise_frames)
    document = parse(replace(thread, attachments=(*thread.attachments, *traces)))
    profile = choose_profile(document, rules)
    failures = find_failures(document, rules.noise_frames)
    failure = failures[0] if failures else None
    claim = None if failure else find_claim(document)
    candidates = find_candidates(document, failure, claim)
    reproducer = _own_reproducer(candidates)
    components = find_components(document, failure, reproducer, profile)
    # Even a faint clue, such as the tool, beats the tracker's commonest label.
    clues = components or (find_components(document, failure, reproducer, profile, faint=True) if failure else ())
    return Reading(
        profile=profile.name,
        failures=failures,
        candidates=candidates,
        components=components,
        evidence=gather_evidence(document, failure, reproducer, clues, profile),
        fingerprint=take_fingerprint(document, failures, reproducer),
        gaps=find_gaps(document, failure, reproducer),
        is_told_by_title=failure is not None and is_told_by(thread.title, failure),
        claim=claim if candidates else None,
        stated_validity=stated_validity(document) if candidates else None,
    )


def _own_reproducer(candidates: Sequence[Reproducer]) -> Reproducer | None:
    return candidates[0] if candidates and not candidates[0].guessed else None
