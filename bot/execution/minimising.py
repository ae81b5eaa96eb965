"""Minimising a confirmed reproducer: its pipe, its command, then its input."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from bot.core.failures.compare import SAME
from bot.core.failures.failure import Failure
from bot.core.invocation.case import Case, read_case
from bot.core.reduce.options import Parts
from bot.core.reduce.symptom import Symptom
from bot.core.runs import Run, Savings
from bot.core.runs.results import Result, result_of
from bot.execution import command_reduction
from bot.execution.builds import InstalledBuild
from bot.execution.confirming import run_reproducer
from bot.execution.drivers import driver_of
from bot.execution.oracle import Oracle
from bot.execution.search import Search
from bot.execution.session import Session

FINAL_RUNS = 8  # The time for as many symbolized runs is kept back from the search,
SYMBOLIZING_SECONDS = 0.3
LARGEST_RESERVE = 0.4  # but no more than this share of what is left.


def minimise(
    session: Session, reported: Failure, confirmed: Result, build: InstalledBuild, others: Sequence[InstalledBuild]
) -> Run:
    """The last run of the smallest reproducer that still confirms the failure, which may be the given one."""
    original = read_case(confirmed.run.reproducer)
    failure = confirmed.failure or reported
    start = original.reading(original.text.rstrip("\n") + "\n") if original.name else original
    steps = _search(session, start, failure, confirmed.run.exit_code, build, others)
    final = confirmed.run
    # The very block that will be shown is run last. Its layout can matter, as it does to a parser.
    with session.overtime():
        for case in chain.from_iterable(_layouts(step, start) for step in steps):
            run = run_reproducer(session, build, case.reproducer, final.candidate)
            if result_of(run, reported).likeness is SAME:
                final = run
                break
    smallest = read_case(final.reproducer)
    passes = _count_passes(build, original), _count_passes(build, smallest)
    return replace(final, savings=Savings(passes, (original.text.count("\n"), smallest.text.count("\n"))))


def _layouts(case: Case, original: Case) -> list[Case]:
    """The better first. An input that was not changed keeps the reporter's layout."""
    if case.text == original.text:
        return [case]
    texts = driver_of(case.first, case).laid_out(case), case.text.rstrip("\n") + "\n"
    return [case.reading(text) for text in dict.fromkeys(texts)]


def _search(
    session: Session,
    start: Case,
    failure: Failure,
    confirmed_code: int,
    build: InstalledBuild,
    others: Sequence[InstalledBuild],
) -> list[Case]:
    """The last few steps, the smallest first."""
    # Each worker has a script's framework to import, and they may as well do that side by side.
    quick, *_ = session.pool.map(partial(session.run, build), [start] * (session.workers if start.is_script else 1))
    if start.is_script and quick.code != confirmed_code:
        session.stop_forking()
        quick = session.run(build, start)
    symptom = Symptom.of(failure, quick.output)
    if quick.succeeded or quick.hit_limit or not symptom.shows_in(quick.output):
        return []
    oracle = Oracle(session, build, others, symptom, quick)
    reserve = FINAL_RUNS * (quick.seconds + SYMBOLIZING_SECONDS)
    with session.reserving(min(reserve, LARGEST_RESERVE * session.seconds_left)):
        search = Search(oracle, start)
        oracle.pin_target(start)
        command_reduction.shorten_pipe(search)
        oracle.find_validator(search.best)
        command_reduction.minimise_command(search)
        session.report("Minimising the input")
        before = search.best
        if before.name:
            driver_of(before.first, before).minimise_input(search)
        if len(search.best.text) > len(before.text):
            search.move_to(before)
        search.shrink_command(command_reduction.REDUCTIONS)  # Some flags served only the parts that are now gone.
    return [search.best, *search.earlier]


def _count_passes(build: InstalledBuild, case: Case) -> int:
    return sum(len(Parts(command).passes(build.passes(command))) for command in case.commands)
