"""Running stored issues' reproducers on the builds that have not run them. None of it touches GitHub."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from bot.core.digests import digest
from bot.core.pipeline import Reading, with_trace
from bot.core.runs import Build, Run
from bot.core.runs.agenda import agenda
from bot.core.runs.follow_up import to_follow_up
from bot.execution import Verifier
from bot.services import runs, tasks
from bot.services.classify.reading import skipping_on_error
from bot.services.context import Context
from bot.services.tasks import AT_ONCE, JobKind
from bot.store import actions, contents, footprints, issues, jobs, repositories
from bot.store import runs as stored_runs
from bot.store.actions import ActionKind
from bot.store.footprints import NOTHING_TO_RUN
from bot.store.issues import Issue
from bot.store.jobs import JobState, Task
from bot.store.repositories import Repository

BATCH = 50
WHILE_RUNNING = timedelta(seconds=5)
WHILE_SPENT = timedelta(minutes=30)


def pool_of(builds: Sequence[Build]) -> str:
    """A name for these builds. An issue is rechecked once for each."""
    return digest(sorted({repr(build.kind) + repr(build.tools) for build in builds}))


def ask_for_rechecks(connection: Connection) -> None:
    if _unasked_builds(connection):
        served = (repository for repository in repositories.everything(connection) if repository.is_served)
        jobs.add(connection, *(tasks.background(JobKind.PLAN_RECHECKS, repository) for repository in served))


async def plan_rechecks(context: Context, repository: Repository) -> timedelta | None:
    """Keep a few jobs queued, within the day's budget, until every issue has met the announced builds."""
    database = context.database
    builds = await database.read(_unasked_builds)
    if not (builds and repository.is_served and repository.settings.verification.enabled):
        return None
    spent = await database.read(actions.count, [ActionKind.RECHECKED], runs.DAY, repository_id=repository.id)
    if (left := context.settings.rechecks_a_day - spent) <= 0:
        return WHILE_SPENT if context.settings.rechecks_a_day else None
    settled, due, is_busy = await database.read(_survey, repository, builds, left)

    def record(connection: Connection) -> None:
        for issue in settled:
            _mark_checked(connection, issue, pool_of(builds))
        jobs.add(connection, *due)

    await database.write(record)
    return AT_ONCE if settled else WHILE_RUNNING if due or is_busy else None


async def recheck_announced(context: Context, verifier: Verifier, repository: Repository, number: int) -> None:
    builds = await context.database.read(_unasked_builds)
    await recheck(context, verifier, repository, number, builds)


async def recheck(
    context: Context,
    verifier: Verifier,
    repository: Repository,
    number: int,
    builds: Sequence[Build],
    *,
    by_hand: bool = False,
) -> int:
    """Returns how many runs it made. `builds` are all workers'. By hand, scripts run, and no comment is updated."""
    if not repository.settings.verification.enabled:  # It stays due.
        return 0
    attempt = await runs.attempt(context, verifier.examine, repository, number, allow_scripts=by_hand)

    def record(connection: Connection) -> None:
        issue = issues.numbered(connection, repository.id, [number])[number]
        stored = attempt and runs.append(connection, attempt)
        if attempt and stored and attempt.made:
            if not by_hand:
                actions.add(connection, issue, ActionKind.RECHECKED)
            _pass_on(connection, repository, issue, stored, by_hand)
            if not (attempt.ran_out_of_time or _lacking(stored.reading, stored.runs, builds) is None):
                return  # The rest is for another worker.
        _mark_checked(connection, issue, pool_of(builds))

    await context.database.write(record)
    return len(attempt.made) if attempt else 0


def _survey(
    connection: Connection, repository: Repository, builds: Sequence[Build], most: int
) -> tuple[list[Issue], list[Task], bool]:
    """Of the next issues: those that need no run, jobs for those that do, and whether some are already queued."""
    set_aside = len(jobs.failures(connection, tasks.queue_of(repository), limit=1000))
    numbers = [n for n, _ in footprints.unchecked(connection, repository.id, pool_of(builds), BATCH + set_aside)]
    wanted = {number: tasks.recheck(repository, number) for number in numbers}
    states = jobs.states(connection, [task.key for task in wanted.values()])
    queued = sum(state is not JobState.FAILED for state in states.values())
    found, settled, due = issues.numbered(connection, repository.id, numbers), [], []
    for number in (number for number in numbers if wanted[number].key not in states):
        build = None
        with skipping_on_error(repository, number):
            stored = contents.get(connection, found[number].id)
            build = stored and _lacking(stored.reading, stored.runs, builds)
        if build:
            due.append(replace(wanted[number], build=build.key))
        else:
            settled.append(found[number])
    return settled, due[: max(most - queued, 0)], bool(queued)


def _lacking(reading: Reading, known: Sequence[Run], builds: Sequence[Build]) -> Build | None:
    """The build that is needed next."""
    if not (reading.reported_failure and reading.candidates):
        return None
    due = agenda(reading.reported_failure, reading.candidates, known, builds)
    if not due.to_repeat and due.to_confirm:
        return due.to_confirm[0][1][0]
    again = due.to_repeat or to_follow_up(reading.reported_failure, reading.candidates, known, builds)
    return again.build if again else None


def _unasked_builds(connection: Connection) -> list[Build]:
    """Never Compiler Explorer's, which is no place for a whole backlog."""
    return [build for build in stored_runs.live_builds(connection) if build.may_run_unasked and not build.is_remote]


def _mark_checked(connection: Connection, issue: Issue, pool: str) -> None:
    if stored := contents.get(connection, issue.id):
        reading = stored.reading
        is_runnable = reading.reported_failure and reading.candidates
        footprints.mark_checked(connection, issue.id, reading, pool if is_runnable else NOTHING_TO_RUN)


def _pass_on(
    connection: Connection, repository: Repository, issue: Issue, stored: contents.Contents, by_hand: bool
) -> None:
    """The runs may give a trace, a duplicate, or news for a comment that is already there."""
    traced = with_trace(stored.thread, repository.rules, stored.reading)
    if traced.untraced and not stored.reading.untraced:
        issues.save(connection, repository.id, [(issue, traced)])
        contents.save(connection, [(issue.id, stored.thread, traced)])
    if issue.comment_id and repository.is_served and not by_hand:
        jobs.add(connection, tasks.triage(repository, issue.number))
    elif issue.is_open and traced.assessed and traced.assessed.footprint:
        issues.change(connection, issue.id, judged=False)
        jobs.add(connection, tasks.background(JobKind.RECLASSIFY, repository))
