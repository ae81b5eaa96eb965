"""The job queue: durable, and fair between repositories. A lane is a lock: it has one running job at most."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from itertools import count
from typing import Any

from sqlalchemy import ColumnElement, Connection, ScalarSelect, bindparam, case, delete, exists, func, select, update

from bot.store.database import now, upsert
from bot.store.runs import BUILD_ABSENCE
from bot.store.schema import builds, inbox, jobs

MAX_STRIKES = 5
KEEP_DELIVERIES = timedelta(days=8)  # Longer than GitHub can redeliver.
KEEP_FAILURES = timedelta(days=30)


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"  # `run_at` is then the end of the lease.
    DONE = "done"  # Deliveries only, kept to recognise a repeat. `run_at` is when it ended.
    FAILED = "failed"


class Priority(IntEnum):
    LIVE = 0
    BACKGROUND = 1


@dataclass(frozen=True)
class Task:
    key: str  # A delivery's id, or a name for work that needs to be queued only once.
    kind: str
    lane: str
    repository: str = ""
    payload: str = "{}"
    priority: Priority = Priority.LIVE
    build: str | None = None  # The key of a build that its worker must have.


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    key: str
    kind: str
    payload: str
    lease: str
    attempts: int


@dataclass(frozen=True, slots=True)
class FailedJob:
    id: int
    kind: str
    lane: str
    error: str
    run_at: datetime


@dataclass(frozen=True, slots=True)
class Depth:
    waiting: int
    running: int
    retrying: int
    failed: int
    oldest_seconds: float  # Since an unfinished live job was asked for, whatever it has waited for.
    overdue_seconds: float  # Since one could have been started.


_IN_QUEUE = (jobs.c.state == JobState.WAITING, jobs.c.priority == bindparam("priority"))
# IS TRUE keeps SQLite off the index by time, with which it would sort the whole backlog to find the first job.
_IS_DUE = (jobs.c.run_at <= bindparam("now")).is_(True)
_FRONT = select(jobs.c.turn).where(*_IN_QUEUE, _IS_DUE).order_by(jobs.c.turn).limit(1)
_BACK = select(func.max(jobs.c.turn)).where(*_IN_QUEUE, jobs.c.repository == bindparam("repository"))
_FRONT_AND_BACK = select(_FRONT.scalar_subquery(), _BACK.scalar_subquery())


def add_deliveries(connection: Connection, tasks: Sequence[Task], arrived_at: datetime | None = None) -> None:
    """Queue each delivery once, however often it is sent."""
    rows = _rows(connection, tasks, arrived_at or now(), is_delivery=True)
    connection.execute(upsert(connection, jobs).on_conflict_do_nothing(index_elements=[jobs.c.key]), rows)


def add(connection: Connection, *tasks: Task, at: datetime | None = None) -> None:
    """Have each task run soon, or `at`. One that is waiting runs once; one that is running runs again afterwards."""
    if not tasks:
        return
    statement = upsert(connection, jobs)
    is_running = jobs.c.state == JobState.RUNNING
    changes = {
        "asked_again": is_running,
        "build": statement.excluded.build,
        "state": case((is_running, jobs.c.state), else_=JobState.WAITING),
        "run_at": case((is_running, jobs.c.run_at), else_=statement.excluded.run_at),
        "strikes": case((jobs.c.state == JobState.FAILED, 0), else_=jobs.c.strikes),
        "created_at": case((jobs.c.state == JobState.FAILED, statement.excluded.created_at), else_=jobs.c.created_at),
    }
    rows = _rows(connection, list({task.key: task for task in tasks}.values()), now(), is_delivery=False)
    rows = [row | {"run_at": at} for row in rows] if at else rows
    connection.execute(statement.on_conflict_do_update(index_elements=[jobs.c.key], set_=changes), rows)


def cancel(connection: Connection, key: str) -> None:
    """Unless it has begun."""
    connection.execute(delete(jobs).where(jobs.c.key == key, jobs.c.state == JobState.WAITING))


def _rows(
    connection: Connection, tasks: Sequence[Task], moment: datetime, *, is_delivery: bool
) -> list[dict[str, Any]]:
    """Give each job a turn behind its own repository's jobs, not behind everybody's."""
    turns = {}
    for repository, priority in {(task.repository, task.priority) for task in tasks}:
        place = {"repository": repository, "priority": priority, "now": now()}
        front, back = connection.execute(_FRONT_AND_BACK, place).one()
        turns[repository, priority] = count(max(front or 0, back or 0) + 1)
    common = {"is_delivery": is_delivery, "state": JobState.WAITING, "created_at": moment, "run_at": moment}
    return [vars(task) | common | {"turn": next(turns[task.repository, task.priority])} for task in tasks]


def claim(
    connection: Connection,
    kinds: Collection[str],
    priority: Priority,
    lease: timedelta,
    own_builds: Collection[str] = (),
) -> Job | None:
    """A job whose build has gone is anybody's: it then finds what is left to do."""
    moment = now()
    is_elsewhere = exists().where(
        builds.c.key == jobs.c.build, builds.c.key.not_in(own_builds), builds.c.seen_at > moment - BUILD_ABSENCE
    )
    running = jobs.alias()
    candidate = connection.execute(
        select(jobs.c.id, jobs.c.lane)
        .where(*_IN_QUEUE, _IS_DUE, ~is_elsewhere)
        .where(jobs.c.kind.in_(kinds), ~exists().where(running.c.lane == jobs.c.lane, _is_running(running)))
        .order_by(jobs.c.turn, jobs.c.id)
        .limit(1)
        .with_for_update(skip_locked=True),
        {"priority": priority, "now": moment},
    ).first()
    if candidate is None:
        return None
    if connection.dialect.name == "postgresql":
        # Two workers can each pick another job of one lane; the second must see the first's claim.
        connection.execute(select(func.pg_advisory_xact_lock(1, func.hashtext(candidate.lane))))
    row = connection.execute(
        update(jobs)
        .where(jobs.c.id == candidate.id, ~exists().where(running.c.lane == candidate.lane, _is_running(running)))
        .values(state=JobState.RUNNING, run_at=moment + lease, lease=secrets.token_hex(8), attempts=jobs.c.attempts + 1)
        .returning(*(jobs.c[name] for name in Job.__slots__))
    ).first()
    return Job(*row) if row else None


def _is_running(table: Any) -> Any:
    # A literal, since a planner uses the partial index only for a condition that it can see.
    return table.c.state == bindparam(None, JobState.RUNNING.value, literal_execute=True)


def _held(job: Job) -> ColumnElement[bool]:
    return (jobs.c.id == job.id) & (jobs.c.lease == job.lease)


def renew(connection: Connection, job: Job, lease: timedelta) -> bool:
    """False if the job now belongs to another worker."""
    return bool(connection.execute(update(jobs).where(_held(job)).values(run_at=now() + lease)).rowcount)


def finish(connection: Connection, job: Job) -> None:
    done = {"state": JobState.DONE, "run_at": now(), "lease": None, "error": None}
    connection.execute(update(jobs).where(_held(job), jobs.c.is_delivery).values(done))
    connection.execute(delete(jobs).where(_held(job), ~jobs.c.asked_again))
    repeat(connection, job, timedelta())


def repeat(connection: Connection, job: Job, delay: timedelta) -> None:
    """Put back a job that went well and has more to do, behind the other jobs of its priority."""
    others = jobs.alias()
    back = select(func.coalesce(func.max(others.c.turn), 0) + 1).where(
        others.c.state == JobState.WAITING, others.c.priority == jobs.c.priority
    )
    moment = now()
    connection.execute(
        update(jobs)
        .where(_held(job))
        .values(state=JobState.WAITING, lease=None, asked_again=False, attempts=0, strikes=0, error=None)
        .values(created_at=moment)
        .values(run_at=case((jobs.c.asked_again, bindparam(None, moment, jobs.c.run_at.type)), else_=moment + delay))
        .values(turn=case((jobs.c.priority == Priority.LIVE, jobs.c.turn), else_=back.scalar_subquery()))
    )


def postpone(connection: Connection, job: Job, delay: timedelta, error: str, *, strikes: int = 0) -> None:
    """Try again later. A job with too many strikes is set aside with its error."""
    _release(connection, _held(job), delay, error, strikes)


def expire_leases(connection: Connection) -> None:
    lapsed = (jobs.c.state == JobState.RUNNING) & (jobs.c.run_at < now())
    _release(connection, lapsed, timedelta(), "The worker stopped while running this job.", strikes=1)


def _release(connection: Connection, which: ColumnElement[bool], delay: timedelta, error: str, strikes: int) -> None:
    state = case((jobs.c.strikes + strikes >= MAX_STRIKES, JobState.FAILED), else_=JobState.WAITING)
    connection.execute(
        update(jobs)
        .where(which)
        .values(state=state, strikes=jobs.c.strikes + strikes, run_at=now() + delay, lease=None, error=error)
    )


def prune(connection: Connection) -> None:
    for state, keep in ((JobState.DONE, KEEP_DELIVERIES), (JobState.FAILED, KEEP_FAILURES)):
        connection.execute(delete(jobs).where(jobs.c.state == state, jobs.c.run_at < now() - keep))


def states(connection: Connection, keys: Collection[str]) -> dict[str, JobState]:
    found = connection.execute(select(jobs.c.key, jobs.c.state).where(jobs.c.key.in_(keys)))
    return {key: JobState(state) for key, state in found}


def failures(connection: Connection, repository: str, limit: int = 50) -> list[FailedJob]:
    query = select(*(jobs.c[name] for name in FailedJob.__slots__)).where(_failed_in(repository))
    return [FailedJob(*row) for row in connection.execute(query.order_by(jobs.c.run_at.desc()).limit(limit))]


def setbacks(connection: Connection, *states: JobState) -> list[FailedJob]:
    """Every repository's jobs in these states whose last try went wrong."""
    query = select(*(jobs.c[name] for name in FailedJob.__slots__)).where(jobs.c.state.in_(states))
    return [FailedJob(*row) for row in connection.execute(query.where(jobs.c.error.is_not(None)).order_by(jobs.c.id))]


def retry(connection: Connection, repository: str | None = None, job_id: int | None = None) -> int:
    """Queue failed jobs again: all, a repository's, or one of a repository's."""
    statement = update(jobs).where(jobs.c.state == JobState.FAILED if repository is None else _failed_in(repository))
    if job_id is not None:
        statement = statement.where(jobs.c.id == job_id)
    return connection.execute(statement.values(state=JobState.WAITING, strikes=0, attempts=0, run_at=now())).rowcount


def _failed_in(repository: str) -> ColumnElement[bool]:
    return (jobs.c.state == JobState.FAILED) & (jobs.c.repository == repository)


def _count_in(state: JobState, *conditions: ColumnElement[bool]) -> ScalarSelect[int]:
    return select(func.count()).where(jobs.c.state == state, *conditions).scalar_subquery()


# One statement, so that a job which changes state meanwhile is counted once.
_COUNTS = select(
    _count_in(JobState.WAITING),
    _count_in(JobState.RUNNING),
    _count_in(JobState.WAITING, jobs.c.error.is_not(None)),
    _count_in(JobState.FAILED),
)


def depth(connection: Connection) -> Depth:
    unadmitted, first_arrival = connection.execute(select(func.sum(inbox.c.size), func.min(inbox.c.arrived_at))).one()
    first_due = connection.scalar(select(func.min(jobs.c.run_at)).where(*_IN_QUEUE), {"priority": Priority.LIVE})
    unfinished = (jobs.c.state.in_([JobState.WAITING, JobState.RUNNING]), jobs.c.priority == Priority.LIVE)
    first_asked = connection.scalar(select(func.min(jobs.c.created_at)).where(*unfinished))
    ages = _age_of_first(first_arrival, first_due, first_asked), _age_of_first(first_arrival, first_due)
    waiting, running, retrying, failed = connection.execute(_COUNTS).one()
    return Depth(waiting + int(unadmitted or 0), running, retrying, failed, *ages)


def _age_of_first(*times: datetime | None) -> float:
    moment = now()
    return (moment - min(filter(None, (*times, moment)))).total_seconds()


def recent_latencies(connection: Connection, limit: int = 200) -> list[float]:
    """Seconds from arrival to the end of the job, for the last deliveries."""
    query = select(jobs.c.run_at, jobs.c.created_at).where(jobs.c.state == JobState.DONE).order_by(jobs.c.run_at.desc())
    return [(ended - arrived).total_seconds() for ended, arrived in connection.execute(query.limit(limit))]
