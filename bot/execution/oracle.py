"""Deciding whether a candidate is still valid and still fails in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from bot.core.failures.failure import Failure
from bot.core.invocation.case import Case
from bot.core.reduce import batch
from bot.core.reduce.symptom import Site, Symptom, main_stack
from bot.core.reduce.tools import Language
from bot.execution.builds import InstalledBuild, RunMode
from bot.execution.trials import Trial, Trials
from bot.execution.validity import ValidityCheck, source_errors

# A candidate that takes this much longer than the original has most likely hung.
SLOWDOWN = 5
SHORTEST_PATIENCE_SECONDS = 2.0


@dataclass
class Oracle:
    trials: Trials
    build: InstalledBuild
    symptom: Symptom
    original: Trial
    witness: ValidityCheck | None = None
    _answers: dict[bytes, bool] = field(default_factory=dict)
    _stacks_past_parsing: set[tuple[Site, ...]] = field(default_factory=set)

    @property
    def patience(self) -> float:
        return max(SLOWDOWN * self.original.seconds, SHORTEST_PATIENCE_SECONDS)

    def allowed_errors(self, case: Case) -> set[str] | None:
        """Clang goes on after an error, so a candidate could crash alike and be nonsense. None allows any."""
        return source_errors(self.original.output) if case.first.family.language is Language.CLANG else None

    def is_rejected(self, case: Case) -> bool:
        return self._answers.get(_key(case)) is False

    def accepts(self, case: Case) -> bool:
        key = _key(case)
        if key not in self._answers:
            trial = self.trials.run(self.build, case, seconds=self.patience)
            self._answers[key] = self._is_the_failure(case, trial) and self._is_valid(case, trial)
        return self._answers[key]

    def can_batch(self, case: Case) -> bool:
        """Only if the failure shows as plainly in a batch as it does alone."""
        if case.first.family.language is not Language.MLIR or len(case.commands) > 1 or batch.SEPARATOR in case.text:
            return False
        outputs = self._run_batch([case.reading("?"), case])
        return len(outputs) == 2 and self.symptom.shows_in(outputs[1])

    def first_accepted(self, cases: Sequence[Case]) -> Case | None:
        """Several cases must differ only in their input, and `can_batch` must hold."""
        while len(cases) > 1 and self.trials.seconds_left:
            outputs = self._run_batch(cases)
            for case, output in zip(cases, outputs, strict=False):
                if self.symptom.shows_in(output) and self.accepts(case):
                    return case
                self._answers[_key(case)] = False
            cases = cases[len(outputs) :]
        return next((case for case in cases[:1] if self.accepts(case)), None)

    def _run_batch(self, cases: Sequence[Case]) -> list[str]:
        joined = cases[0].running(cases[0].first.adding(batch.FLAG)).reading(batch.join([case.text for case in cases]))
        return batch.split(self.trials.run(self.build, joined, seconds=self.patience).execution.stderr)

    def _is_the_failure(self, case: Case, trial: Trial) -> bool:
        if trial.execution.cut_short or trial.ending != self.original.ending:
            return False
        if (allowed := self.allowed_errors(case)) is not None and not source_errors(trial.output) <= allowed:
            return False
        return self.symptom.shows_in(trial.output)

    def _is_valid(self, case: Case, trial: Trial) -> bool:
        witness, stack = self.witness, main_stack(trial.output)
        if witness is None or stack in self._stacks_past_parsing:
            return True
        is_valid = self.trials.run(witness.build, witness.check(case), seconds=self.patience).succeeded
        # An MLIR tool verifies all its input before the first pass, so whatever crashes at this very place is valid.
        if is_valid and stack and witness.build is self.build and case.first.family.language is Language.MLIR:
            self._stacks_past_parsing.add(stack)
        return is_valid


def consult(trials: Trials, build: InstalledBuild, case: Case, failure: Failure) -> Oracle | None:
    """An oracle for the failure that `case` has shown, unless it does not show it again."""
    quick, perturbed = trials.pool.map(
        lambda mode: trials.run(build, case, mode=mode), (RunMode.QUICK, RunMode.PERTURBED)
    )
    symptom = Symptom.of(failure, quick.output).steadied(quick.output, perturbed.output)
    if quick.succeeded or quick.execution.cut_short or not symptom.shows_in(quick.output):
        return None
    return Oracle(trials, build, symptom, quick)


def _key(case: Case) -> bytes:
    """A digest, as a large input's candidates would fill the memory."""
    return blake2b(f"{case.commands}{case.name}{list(case.others)}{case.text}".encode(errors="replace")).digest()
