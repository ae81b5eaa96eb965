"""Deciding whether a candidate is still valid and still fails in the same way."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from bot.core.failures.failure import Failure
from bot.core.invocation.case import Case
from bot.core.reduce import batch
from bot.core.reduce.symptom import Site, Symptom, main_stack
from bot.core.runs.results import SIGNAL_BASE
from bot.execution.builds import InstalledBuild, RunMode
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
    symptom: Symptom
    original: ProcessResult
    validator: InstalledBuild | None = None  # Accepts the original input, and so must accept every candidate.
    _answers: dict[bytes, bool] = field(default_factory=dict)
    _stacks_past_parsing: set[tuple[Site, ...]] = field(default_factory=set)

    @property
    def patience(self) -> float:
        return max(SLOWDOWN * self.original.seconds, SHORTEST_PATIENCE_SECONDS)

    def validity_check(self, case: Case) -> Case | None:
        reader = self.validator and driver_of(case.first).reader(self.validator.identity, case.first)
        return case.running(reader) if reader else None

    def is_rejected(self, case: Case) -> bool:
        return self._answers.get(_key(case)) is False

    def accepts(self, case: Case) -> bool:
        key = _key(case)
        if key not in self._answers:
            result = self.session.run(self.build, case, seconds=self.patience)
            self._answers[key] = self._is_the_failure(case, result) and self._is_valid(case, result)
        return self._answers[key]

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
        if result.hit_limit or _ending(result) != _ending(self.original):
            return False
        # Clang goes on after an error, so a candidate could crash alike and be nonsense.
        errors = driver_of(case.first).source_errors
        return errors(result.output) <= errors(self.original.output) and self.symptom.shows_in(result.output)

    def _is_valid(self, case: Case, result: ProcessResult) -> bool:
        check, stack = self.validity_check(case), main_stack(result.output)
        if self.validator is None or check is None or stack in self._stacks_past_parsing:
            return True
        is_valid = self.session.run(self.validator, check, seconds=self.patience).succeeded
        # Whatever crashes at this very place has then been verified too.
        if is_valid and stack and self.validator is self.build and driver_of(case.first).verifies_first:
            self._stacks_past_parsing.add(stack)
        return is_valid


def consult(session: Session, build: InstalledBuild, case: Case, failure: Failure) -> Oracle | None:
    """An oracle for the failure that `case` has shown, unless it does not show it again."""
    quick, perturbed = session.pool.map(
        lambda mode: session.run(build, case, mode=mode), (RunMode.QUICK, RunMode.PERTURBED)
    )
    symptom = Symptom.of(failure, quick.output).steadied(quick.output, perturbed.output)
    if quick.succeeded or quick.hit_limit or not symptom.shows_in(quick.output):
        return None
    return Oracle(session, build, symptom, quick)


def _ending(result: ProcessResult) -> int:
    """The exit code, but one for both signals that a wild pointer raises by chance."""
    return SIGNAL_BASE + signal.SIGSEGV if result.code == SIGNAL_BASE + signal.SIGBUS else result.code


def _key(case: Case) -> bytes:
    """A digest, as a large input's candidates would fill the memory."""
    return blake2b(f"{case.commands}{case.name}{list(case.others)}{case.text}".encode(errors="replace")).digest()
