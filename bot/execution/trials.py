"""Working through an issue's agenda: each candidate on each build, and a closer look at the crashes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from bot.core.failures.failure import Failure
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Doubt, Run
from bot.core.runs.agenda import agenda
from bot.core.runs.follow_up import to_follow_up
from bot.core.runs.remote import remote_runs_wanted
from bot.execution.builds import InstalledBuild, RunMode
from bot.execution.confirming import repeat, run_reproducer
from bot.execution.session import Session

if TYPE_CHECKING:  # It imports aiohttp, which `reduce` mostly does without.
    from bot.execution.explorer import ExplorerReport


def try_installed(
    session: Session,
    builds: Mapping[Build, InstalledBuild],
    reported: Failure,
    candidates: Sequence[Reproducer],
    known: Sequence[Run],
) -> list[Run]:
    """Run each candidate in turn on every build that lacks a run of it, until one shows the failure."""
    runs, by_digest = list[Run](), {candidate.digest: candidate for candidate in candidates}
    while session.seconds_left:
        due = agenda(reported, candidates, [*known, *runs], builds)
        if cursory := due.to_repeat:
            run = repeat(session, builds[cursory.build], cursory, by_digest[cursory.candidate])
            runs += _unless_cut_short(session, run)
        elif due.to_confirm:
            candidate, lacking = due.to_confirm[0]
            session.report("Confirming", candidate.size)
            # A few at a time, so that a slow input leaves time to repeat its first crash.
            runs += run_on(
                session, [builds[build] for build in lacking[: session.workers]], candidate, candidate.digest
            )
        else:
            break
    return runs


def follow_up(
    session: Session,
    builds: Mapping[Build, InstalledBuild],
    reported: Failure,
    candidates: Sequence[Reproducer],
    known: Sequence[Run],
) -> list[Run]:
    runs, by_digest = list[Run](), {candidate.digest: candidate for candidate in candidates}
    while session.seconds_left and (earlier := to_follow_up(reported, candidates, [*known, *runs], builds)):
        build, candidate = builds[earlier.build], by_digest[earlier.candidate]
        if earlier.doubt is Doubt.CURSORY:
            run = repeat(session, build, earlier, candidate)
        else:
            run = run_reproducer(session, build, candidate, earlier.candidate)
        runs += _unless_cut_short(session, run)
    return runs


def try_remote(
    session: Session,
    explorer: ExplorerReport,
    reported: Failure,
    candidates: Sequence[Reproducer],
    known: Sequence[Run],
) -> list[Run]:
    """Until the report's requests are spent. Whatever gets no answer is left out."""
    runs, asked = list[Run](), set[tuple[str, Build]]()
    while session.seconds_left and explorer.requests_left:
        wanted = remote_runs_wanted(reported, candidates, [*known, *runs], explorer.builds())
        if not (pair := next(((each, build) for each, build in wanted if (each.digest, build) not in asked), None)):
            break
        candidate, build = pair
        session.report("Asking Compiler Explorer", candidate.size)
        asked.add((candidate.digest, build))
        runs += filter(None, [explorer.run(build, candidate, candidate.digest, session.seconds_left)])
    return runs


def run_on(session: Session, builds: Sequence[InstalledBuild], reproducer: Reproducer, candidate: str) -> list[Run]:
    def run_in_time(build: InstalledBuild) -> Run | None:
        return run_reproducer(session, build, reproducer, candidate, RunMode.QUICK) if session.seconds_left else None

    return [run for run in session.pool.map(run_in_time, builds) if run and not session.stop.is_set()]


def _unless_cut_short(session: Session, run: Run) -> list[Run]:
    """One that the job's own budget ended is left for the next job to make."""
    return [run] if session.seconds_left or run.doubt is not Doubt.LIMIT else []
