"""Deciding whether a candidate is still valid, and still fails in the same way for the same target."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.core.reduce import batch
from bot.core.reduce.symptom import Symptom
from bot.core.reduce.targets import named_features, target_marks
from bot.core.runs.results import SIGNAL_BASE
from bot.execution.builds import InstalledBuild
from bot.execution.confirming import asks_to_crash
from bot.execution.drivers import driver_of
from bot.execution.session import Session
from bot.sandbox import ProcessResult

# A candidate that takes this much longer than the original has most likely hung.
SLOWDOWN = 5
SHORTEST_PATIENCE_SECONDS = 2.0


@dataclass
class Oracle:
    session: Session
    build: InstalledBuild
    others: Sequence[InstalledBuild]  # Oldest first.
    symptom: Symptom
    original: ProcessResult
    validator: InstalledBuild | None = None  # Accepts the original input, and so must accept every candidate.
    marks: frozenset[str] | None = None  # The processor and features that every candidate must be compiled for.
    _answers: dict[bytes, bool] = field(default_factory=dict)

    @property
    def patience(self) -> float:
        return max(SLOWDOWN * self.original.seconds, SHORTEST_PATIENCE_SECONDS)

    def find_validator(self, case: Case) -> InstalledBuild | None:
        """The failing build if it can, or else the newest, which is the strictest."""
        able = (each for each in (self.build, *reversed(self.others)) if case.first.tool in each.identity.tools)
        driver = driver_of(case.first, case)
        self.validator = next((each for each in able if driver.accepts(self.session, each, case)), None)
        return self.validator

    def validity_check(self, case: Case) -> Case | None:
        reader = self.validator and driver_of(case.first, case).reader(self.validator.identity, case.first)
        return case.running(reader) if reader else None

    def is_rejected(self, case: Case) -> bool:
        return self._answers.get(_key(case)) is False

    def accepts(self, case: Case) -> bool:
        key = _key(case)
        if key not in self._answers:
            result = self.session.run(self.build, case, seconds=self.patience)
            self._answers[key] = (
                self._is_the_failure(case, result)
                and self._is_valid(case)
                and (self.marks is None or self.marks == self._marks_of(case, result))
            )
        return self._answers[key]

    def pin_target(self, case: Case) -> None:
        """A back end rejects whatever needs a missing feature in the same words as it rejects a bug's trigger.

        So a message that outlives a feature does not show that the feature is needless.
        """
        marks = self._marks_of(case, self.original) if self.symptom.failure else None
        self.marks = marks if marks and not self._lacks_feature(case, marks) else None

    def _marks_of(self, case: Case, result: ProcessResult) -> frozenset[str] | None:
        """None if the failure comes before the back end."""
        back_end = self._back_end(case)
        return target_marks(back_end.first, back_end.text, result.output) if back_end else None

    def _back_end(self, case: Case) -> Case | None:
        """The part of the command that generates code, on the IR that it is handed."""
        *earlier, last = case.commands
        if not (parts := driver_of(last, case).split_at_back_end(last)):
            return None
        *earlier, last = *earlier, *parts
        text = self.output_of(case, *earlier) if earlier else case.text
        return case.running(last).reading(text) if text else None

    def output_of(self, case: Case, *commands: Invocation) -> str | None:
        """The input after `commands`, as text."""
        *earlier, last = commands
        return self.session.output_of(self.build, case.running(*earlier, driver_of(last).printing(last)))

    def _lacks_feature(self, case: Case, marks: frozenset[str]) -> bool:
        """Whether switching on what the intrinsics name cures it. Then the cause is not among the marks."""
        back_end = self._back_end(case)
        if back_end is None or back_end.first.tool != "llc":
            return False

        def run_with(*features: str) -> ProcessResult:
            command = back_end.first.without("mattr").adding(f"-mattr={','.join(features)}")
            return self.session.run(self.build, back_end.running(command))

        named = named_features(back_end.text, run_with("help").output)
        given = (option.value or "" for option in back_end.first.named("mattr"))
        return bool(named) and marks.isdisjoint(named) and run_with(*given, *named).succeeded

    def can_batch(self, case: Case) -> bool:
        """Only if the failure shows as plainly in a batch as it does alone."""
        if len(case.commands) > 1 or batch.SEPARATOR in case.text:
            return False
        outputs = self._run_batch([case.reading("?"), case])
        return len(outputs) == 2 and self.symptom.shows_in(outputs[1])

    def first_accepted(self, cases: Sequence[Case]) -> Case | None:
        """Several cases must differ only in their input, and `can_batch` must hold."""
        while len(cases) > 1 and self.session.seconds_left:
            outputs = self._run_batch(cases)
            for case, output in zip(cases, outputs, strict=False):
                if self.symptom.shows_in(output) and self.accepts(case):
                    return case
                self._answers[_key(case)] = False
            cases = cases[len(outputs) :]
        return next((case for case in cases[:1] if self.accepts(case)), None)

    def _run_batch(self, cases: Sequence[Case]) -> list[str]:
        joined = cases[0].running(cases[0].first.adding(batch.FLAG)).reading(batch.join([case.text for case in cases]))
        return batch.split(self.session.run(self.build, joined, seconds=self.patience).stderr)

    def _is_the_failure(self, case: Case, result: ProcessResult) -> bool:
        if result.hit_limit or _ending(result) != _ending(self.original) or asks_to_crash(case):
            return False
        # Clang goes on after an error, so a candidate could crash alike and be nonsense.
        errors = driver_of(case.first).source_errors
        return errors(result.output) <= errors(self.original.output) and self.symptom.shows_in(result.output)

    def _is_valid(self, case: Case) -> bool:
        if self.validator is None or (check := self.validity_check(case)) is None:
            return True
        return self.session.run(self.validator, check, seconds=self.patience).succeeded


def _ending(result: ProcessResult) -> int:
    """The exit code, but one for both signals that a wild pointer raises by chance."""
    return SIGNAL_BASE + signal.SIGSEGV if result.code == SIGNAL_BASE + signal.SIGBUS else result.code


def _key(case: Case) -> bytes:
    """A digest, as a large input's candidates would fill the memory."""
    return blake2b(f"{case.commands}{case.name}{list(case.others)}{case.text}".encode(errors="replace")).digest()
