"""Walking from a failing case to ever smaller ones."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import TypeVar

from bot.core.invocation.case import Case
from bot.core.reduce import options
from bot.core.reduce.drafts import Draft, Reduction
from bot.execution.oracle import Oracle

T = TypeVar("T")

BATCH_CANDIDATES = 40
BATCH_CHARACTERS = 60_000
REMEMBERED_STEPS = 8
LARGE_GAIN = 0.9  # Below this share of the size, bolder cuts are worth another try.

Cursor = tuple[int, int]  # Which reduction, and which of its drafts.


def input_weight(case: Case) -> tuple[int, int]:
    return case.text.count("\n"), len(case.text)


class Search:
    """`best` always fails as the original did."""

    def __init__(self, oracle: Oracle, start: Case) -> None:
        self.oracle = oracle
        self.session = oracle.session
        self.best = start
        self.earlier: deque[Case] = deque(maxlen=REMEMBERED_STEPS)
        self.batching = False

    def move_to(self, case: Case) -> None:
        """`case` must be known to fail."""
        if case != self.best:
            self.earlier.appendleft(self.best)
            self.best = case
            self.session.report(size=len(case.text))

    def try_first(self, cases: Iterable[Case]) -> bool:
        """Move to the first of `cases` that fails, even if it is no smaller."""
        found = next((case for case in cases if self.oracle.accepts(case)), None)
        if found:
            self.move_to(found)
        return found is not None

    def try_inputs(self, *texts: str | None) -> bool:
        return self.try_first(self.best.reading(text) for text in texts if text)

    def shrink_command(self, reductions: Sequence[Reduction[Case]]) -> None:
        while self._sweep(reductions, lambda case: case, lambda case: case, options.weight, batch_size=1):
            pass

    def shrink_input(self, reductions: Sequence[Reduction[str]]) -> bool:
        """Go through the reductions once. Returns whether anything was gained."""
        size = BATCH_CANDIDATES if self.batching else 1
        return self._sweep(reductions, lambda case: case.text, self.best.reading, input_weight, size)

    def exhaust(self, reductions: Sequence[Reduction[str]]) -> bool:
        """Go through them until they give no more. Returns whether anything was gained."""
        before = self.best
        while self.shrink_input(reductions):
            pass
        return self.best is not before

    def _sweep(
        self,
        reductions: Sequence[Reduction[T]],
        subject: Callable[[Case], T],
        as_case: Callable[[T], Case],
        weight: Callable[[Case], tuple[int, ...]],
        batch_size: int,
    ) -> bool:
        def candidates(start: Cursor) -> Iterator[tuple[Cursor, Case]]:
            limit, seen = weight(self.best), set()
            for position, draft in self._drafts(reductions, subject(self.best), start):
                case = as_case(draft())
                if weight(case) < limit and hash(case) not in seen and not self.oracle.is_rejected(case):
                    seen.add(hash(case))
                    yield position, case

        # After a small gain, go on from the same place: what failed before it will mostly fail again.
        before, position = self.best, (0, 0)
        while found := self._first_accepted(_batches(candidates(position), batch_size, weight)):
            (number, index), case = found
            position = number, 0 if len(case.text) < LARGE_GAIN * len(self.best.text) else index
            self.move_to(case)
        return self.best is not before

    def _drafts(
        self, reductions: Sequence[Reduction[T]], subject: T, start: Cursor
    ) -> Iterator[tuple[Cursor, Draft[T]]]:
        """From `start` on, for as long as there is time."""
        for number in range(start[0], len(reductions)):
            for index, draft in enumerate(reductions[number](subject) if self.session.seconds_left else ()):
                if not self.session.seconds_left:
                    return
                if (number, index) >= start:
                    yield (number, index), draft

    def _first_accepted(self, batches: Iterator[tuple[Cursor, list[Case]]]) -> tuple[Cursor, Case] | None:
        """Keeps every worker busy, but takes the answers in order, so that the result does not depend on timing."""
        running: deque[tuple[Cursor, Future[Case | None]]] = deque()
        while True:
            for position, cases in islice(batches, self.session.workers - len(running)):
                running.append((position, self.session.pool.submit(self.oracle.first_accepted, cases)))
            if not running:
                return None
            position, future = running.popleft()
            if case := future.result():
                for _, needless in running:
                    needless.cancel()
                return position, case


def _batches(
    candidates: Iterator[tuple[Cursor, Case]], size: int, weight: Callable[[Case], tuple[int, ...]]
) -> Iterator[tuple[Cursor, list[Case]]]:
    """Each with the position of its first candidate, and with its smallest candidate first."""
    for position, first in candidates:
        cases, characters = [first], len(first.text)
        while len(cases) < size and characters < BATCH_CHARACTERS and (following := next(candidates, None)):
            cases.append(following[1])
            characters += len(following[1].text)
        yield position, sorted(cases, key=weight)
