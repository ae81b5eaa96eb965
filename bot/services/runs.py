"""Queueing and doing the jobs that run reproducers. They need the database and a sandbox, but never GitHub."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import chain
from typing import Protocol

from sqlalchemy import Connection

from bot.core.digests import digest
from bot.core.failures.failure import Failure, Kind
from bot.core.invocation.case import obstacle
from bot.core.pipeline import Reading
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Run
from bot.core.runs.agenda import agenda
from bot.core.runs.remote import remote_runs_wanted
from bot.execution import Session, Verifier
from bot.services import tasks
from bot.services.context import Context
from bot.services.tasks import JobKind
from bot.services.triage.decisions import RefusedError
from bot.store import actions, contents, footprints, issues, jobs, runs
from bot.store.actions import Action, ActionKind
from bot.store.contents import Contents
from bot.store.database import Database, now
from bot.store.issues import Issue
from bot.store.jobs import JobState, Task
from bot.store.repositories import Repository

ANNOUNCE_SECONDS = 60
LONGEST_HOLD = timedelta(seconds=55)  # Which leaves the visit after it a few seconds of the minute.
DAY = timedelta(days=1)
RUNS_A_DAY = {"issue": 4, "person": 20, "repository": 300}
FRUITLESS_JOBS = 2  # The first may have gone to a worker without the builds.
FRESH = timedelta(days=7)
AGAIN = " again"  # Ends the log entry of a `/triage reduce`.

ONLY_FOR_TRIAGERS = "this server runs a script only when a triager asks, and only if nothing has changed since they did"


class RunJob(Protocol):
    def __call__(
        self,
        session: Session,
        reported: Failure,
        candidates: Sequence[Reproducer],
        known: Sequence[Run],
        *,
        allow_scripts: bool,
    ) -> list[Run]: ...


@dataclass(frozen=True, slots=True)
class Attempt:
    issue: Issue
    stored: Contents  # As it was when the job began.
    request: int
    known: Sequence[Run]
    made: list[Run]
    ran_out_of_time: bool


async def announce_builds(database: Database, verifier: Verifier) -> bool:
    """Returns whether this worker has gained one."""
    before = verifier.keys
    await database.write(runs.announce, await asyncio.to_thread(verifier.pool))
    return not verifier.keys <= before


def offer_runs(connection: Connection, repository: Repository, issue: Issue, reading: Reading) -> None:
    """Queue whatever the issue still lacks. Idempotent: only new reproducers count against the day's budget."""
    request, last = _requests(connection, issue)
    known = runs.of_issue(connection, issue.id, request)
    due = _due(repository, issue, reading, known, _usable_builds(connection, _is_allowed(connection, issue, reading)))
    if not due or _is_hopeless(connection, issue, reading, known) or is_dormant_claim(connection, issue, reading):
        return
    states = jobs.states(connection, [task.key for task in due])
    if last.startswith(_name(reading)) and (known or states):
        due = [task for task in due if states.get(task.key) is not JobState.FAILED]
    elif _over_budget(connection, issue, issue.author):
        return
    else:
        actions.add(connection, issue, ActionKind.VERIFYING, _name(reading), actor=issue.author)
    jobs.add(connection, *due)


def hold_for_run(connection: Connection, repository: Repository, issue: Issue, reading: Reading) -> bool:
    """Whether labels, and a first comment, should wait for a confirming run. GitHub never mails a comment's edits."""
    if not (reading.reported_failure and reading.candidates):
        return False
    offer_runs(connection, repository, issue, reading)
    confirm = tasks.background(JobKind.CONFIRM, repository, number=issue.number)
    if jobs.states(connection, [confirm.key]).get(confirm.key) not in (JobState.WAITING, JobState.RUNNING):
        return False
    queued = _queueings(connection, issue)
    deadline = queued[-1 if issue.comment_id else 0].at + LONGEST_HOLD
    is_retry = sum(each.detail == _name(reading) for each in queued) > 1
    if is_retry or deadline <= now():
        return False
    jobs.add(connection, _end_of_hold(repository, issue.number), at=deadline)
    return True


def was_requested(connection: Connection, issue: Issue) -> bool:
    return bool(_requests(connection, issue)[0])


def request_runs(
    connection: Connection, repository: Repository, issue: Issue, person: str, may_allow_script: bool = False
) -> None:
    """Run everything again. The earlier runs stand meanwhile, and afterwards."""
    stored = contents.get(connection, issue.id)
    reading, builds = stored.reading if stored else None, runs.live_builds(connection)
    if not (reading and _due(repository, issue, reading, (), builds)):
        raise RefusedError(f"Not run: {_obstacle(repository, reading, builds)}.")
    if not (due := _due(repository, issue, reading, (), _usable_builds(connection, may_allow_script))):
        raise RefusedError(f"Not run: {ONLY_FOR_TRIAGERS}.")
    if reason := _over_budget(connection, issue, person):
        raise RefusedError(f"Not run: {reason}.")
    actions.add(connection, issue, ActionKind.VERIFYING, _name(reading) + AGAIN, actor=person)
    if may_allow_script and any(candidate.is_script for candidate in reading.candidates):
        actions.add(connection, issue, ActionKind.ALLOWED, _digest(reading), actor=person)
    jobs.add(connection, *due)


async def run_job(context: Context, job: RunJob, repository: Repository, number: int) -> None:
    """Confirm or minimise, append the runs, and have the issue triaged."""
    done = await attempt(context, job, repository, number)
    if done is None:
        return

    def record(connection: Connection) -> None:
        issue, current = done.issue, append(connection, done)
        if current is None:
            return
        if not done.made:
            detail = _no_result(connection, issue, done.stored.reading, done.known)
            actions.add(connection, issue, ActionKind.FRUITLESS, detail)
        jobs.add(connection, tasks.triage(repository, number))  # Even with no runs, as its comment may be waiting.
        jobs.cancel(connection, _end_of_hold(repository, number).key)
        if current.reading.still_offered(done.made) and (latest := issues.get(connection, issue.id)).is_active:
            offer_runs(connection, repository, latest, current.reading)

    await context.database.write(record)


async def attempt(
    context: Context, job: RunJob, repository: Repository, number: int, *, allow_scripts: bool = False
) -> Attempt | None:
    """Do the job, unless the issue has nothing to run. Scripts also run if a triager has allowed them."""
    database = context.database
    issue = await database.read(issues.find, repository.id, number)
    stored = await database.read(contents.get, issue.id) if issue and not issue.off else None
    if issue is None or stored is None or not repository.settings.verification.enabled:
        return None
    reading = stored.reading
    if not (reading.reported_failure and reading.candidates):
        return None
    request, _ = await database.read(_requests, issue)
    known = await database.read(runs.of_issue, issue.id, request)
    is_allowed = allow_scripts or await database.read(_is_allowed, issue, reading)
    # Closing kills the compilers of a job that is cancelled.
    with closing(Session(repository.settings.verification.seconds)) as session:
        made = await asyncio.to_thread(
            job, session, reading.reported_failure, reading.candidates, known, allow_scripts=is_allowed
        )
        return Attempt(issue, stored, request, known, made, not session.seconds_left)


def append(connection: Connection, done: Attempt) -> Contents | None:
    """Store the new runs. Returns the issue's contents with them, unless it was erased meanwhile."""
    current = contents.get(connection, done.issue.id)
    if current is None:
        return None
    # An edit meanwhile matters only if it took away the text that was run.
    kept = done.made if current.thread.extends(done.stored.thread) else current.reading.still_offered(done.made)
    for run in kept:
        runs.add(connection, done.issue.id, run, done.request)
    made = [*current.runs, *kept]
    reading = current.reading.with_runs(made)
    footprints.save(connection, done.issue.id, reading)
    return replace(current, reading=reading, runs=made)


def _due(
    repository: Repository, issue: Issue, reading: Reading, known: Sequence[Run], builds: Sequence[Build]
) -> list[Task]:
    """A job goes to a worker that has one of the builds, and that worker uses all those that it has."""
    if not (reading.reported_failure and reading.candidates and builds and repository.settings.verification.enabled):
        return []
    lacking = agenda(reading.reported_failure, reading.candidates, known, builds)
    untried: Iterator[Build] = (first for _, (first, *_) in lacking.to_confirm)
    if not (repository.private or any(run.build.is_remote for run in known)):
        remote = [build for build in builds if build.is_remote]
        asks = remote_runs_wanted(reading.reported_failure, reading.candidates, known, remote) if remote else ()
        untried = chain(untried, (build for _, build in asks))
    needs = {
        JobKind.CONFIRM: lacking.to_repeat.build if lacking.to_repeat else next(untried, None),
        JobKind.MINIMISE: lacking.to_minimise and lacking.to_minimise.run.build,
    }
    return [
        replace(tasks.background(kind, repository, number=issue.number), build=build.key)
        for kind, build in needs.items()
        if build
    ]


def _requests(connection: Connection, issue: Issue) -> tuple[int, str]:
    """The id of the last `/triage reduce`, or 0; and the name of the reproducers that were last queued."""
    queued = _queueings(connection, issue)
    asked = (action.id for action in queued if action.detail.endswith(AGAIN))
    return max(asked, default=0), queued[-1].detail if queued else ""


def _no_result(connection: Connection, issue: Issue, reading: Reading, known: Sequence[Run]) -> str:
    """The log entry of a job that added nothing. It names all that could make another try go otherwise."""
    builds = sorted(build.key for build in runs.live_builds(connection))
    return digest(_digest(reading), len(known), _requests(connection, issue)[0], builds)[:7]


def _is_hopeless(connection: Connection, issue: Issue, reading: Reading, known: Sequence[Run]) -> bool:
    """As when Compiler Explorer is down, or may not be sent the command. Jobs and visits would queue each other."""
    logged = [action.detail for action in actions.of_issue(connection, issue.id) if action.kind == ActionKind.FRUITLESS]
    return bool(logged) and logged.count(_no_result(connection, issue, reading, known)) >= FRUITLESS_JOBS


def is_dormant_claim(connection: Connection, issue: Issue, reading: Reading) -> bool:
    """An old report without a trace. Only a recheck runs it, which brings no mail to a quiet thread."""
    reported = reading.reported_failure
    is_claim = reported is not None and reported.kind is Kind.CLAIM
    return is_claim and _is_old(issue) and not (issue.asked_in or _queueings(connection, issue))


def _is_old(issue: Issue) -> bool:
    return issue.created_at is not None and issue.created_at < now() - FRESH


def _end_of_hold(repository: Repository, number: int) -> Task:
    triage = tasks.triage(repository, number)
    return replace(triage, key=f"{triage.key} at the latest")


def _queueings(connection: Connection, issue: Issue) -> list[Action]:
    return [action for action in actions.of_issue(connection, issue.id) if action.kind == ActionKind.VERIFYING]


def _is_allowed(connection: Connection, issue: Issue, reading: Reading) -> bool:
    """Whether a triager has asked for these very scripts to be run."""
    has_script = any(candidate.is_script for candidate in reading.candidates)
    logged = actions.of_issue(connection, issue.id) if has_script else ()
    return any(action.kind == ActionKind.ALLOWED and action.detail == _digest(reading) for action in logged)


def _usable_builds(connection: Connection, allow_scripts: bool) -> list[Build]:
    """Of two workers with one release, the one without the App's key comes first, and so gets the script."""
    usable = (build for build in runs.live_builds(connection) if allow_scripts or build.may_run_unasked)
    return sorted(usable, key=lambda build: not build.may_run_unasked)


def _digest(reading: Reading) -> str:
    return digest(*(candidate.digest for candidate in reading.candidates))


def _name(reading: Reading) -> str:
    return _digest(reading)[:7]


def _obstacle(repository: Repository, reading: Reading | None, builds: Sequence[Build]) -> str:
    if reading is None or reading.reported_failure is None:
        return "the thread shows no failure to reproduce"
    if not any(candidate.size for candidate in reading.candidates):
        return "the thread needs both a command and its input"
    if not repository.settings.verification.enabled:
        return "this repository's settings switch verification off"
    if not builds:
        return "the server has no working sandbox and toolchain"
    return (
        "this command may not be run"
        if all(map(obstacle, reading.candidates))
        else "the server has no toolchain for this command"
    )


def _over_budget(connection: Connection, issue: Issue, person: str | None) -> str | None:
    scopes: dict[str, dict[str, object]] = {
        "issue": {"issue_id": issue.id},
        "person": {"actor": person},
        "repository": {},
    }
    for scope, equal in scopes.items():
        queued = actions.count(connection, [ActionKind.VERIFYING], DAY, repository_id=issue.repository_id, **equal)
        if queued >= RUNS_A_DAY[scope]:
            return f"this {scope} has had its {RUNS_A_DAY[scope]} runs for today"
    return None
