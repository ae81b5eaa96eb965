"""The one pipeline behind the webhook, commands, the Action, the CLI and the dashboard."""

from dataclasses import dataclass, field

from bot.core.components import find_components
from bot.core.duplicates import Fingerprint, take_fingerprint
from bot.core.failures import find_failures
from bot.core.failures.failure import Failure
from bot.core.failures.signature import SIGNATURE_VERSION
from bot.core.labels import LabelEvidence, gather_evidence
from bot.core.profiles import choose_profile
from bot.core.reproduce import find_reproducer
from bot.core.reproduce.gaps import Gaps, find_gaps
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.text.document import parse
from bot.core.text.thread import Thread
from bot.core.verdict import Component, Label, Match

# Raise one of these with any change to what `read` returns: stored issues are then read again.
_OTHER_CHANGES = 0
READING_VERSION = SIGNATURE_VERSION + _OTHER_CHANGES


@dataclass(frozen=True, slots=True)
class Reading:
    """All that one thread says, without looking at any other issue."""

    profile: str
    failures: tuple[Failure, ...]
    reproducer: Reproducer | None
    components: tuple[Component, ...]
    evidence: LabelEvidence
    fingerprint: Fingerprint
    gaps: Gaps = field(default_factory=Gaps)

    @property
    def failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None


@dataclass(frozen=True, slots=True)
class Verdict:
    """A reading, judged against its tracker's labels and history."""

    reading: Reading
    labels: tuple[Label, ...]
    matches: tuple[Match, ...] = ()


def read(thread: Thread, rules: Rules) -> Reading:
    document = parse(thread)
    profile = choose_profile(document, rules)
    failures = find_failures(document, rules.noise_frames)
    failure = failures[0] if failures else None
    reproducer = find_reproducer(document, failure)
    components = find_components(document, failure, reproducer, profile)
    return Reading(
        profile=profile.name,
        failures=failures,
        reproducer=reproducer,
        components=components,
        evidence=gather_evidence(document, failure, reproducer, components, profile),
        fingerprint=take_fingerprint(document, failures, reproducer),
        gaps=find_gaps(document, failure, reproducer),
    )
