import asyncio
import errno
from datetime import timedelta

import pytest
from sqlalchemy import select, update
from structlog.testing import capture_logs

from bot.github.errors import Forbidden, RateLimited, Unavailable
from bot.jobs.worker import Worker
from bot.services.tasks import JobKind
from bot.store import jobs, schema
from bot.store.database import StoreUnavailableError, now
from bot.store.jobs import Priority, Task
from tests.support.running import eventually


async def queue(database, *keys, kind=JobKind.DELIVERY, priority=Priority.LIVE):
    await database.write(jobs.add_deliveries, [Task(key, kind, key, payload=key, priority=priority) for key in keys])


async def rows(database):
    return await database.read(lambda connection: {row.key: row for row in connection.execute(select(schema.jobs))})


async def change_all(database, **values):
    await database.write(lambda connection: connection.execute(update(schema.jobs).values(values)))


@pytest.mark.parametrize(
    ("error", "state", "has_traceback"),
    [
        (ValueError("poison"), "failed", True),
        (FileNotFoundError("profile.toml"), "failed", True),
        (TimeoutError("the job's own"), "failed", True),
        (Forbidden("403"), "failed", False),
        (Unavailable("502"), "waiting", False),
        (StoreUnavailableError("refused"), "waiting", False),
        (OSError(errno.ENOSPC, "No space left on device"), "waiting", False),
        (RateLimited(60), "waiting", False),
    ],
)
async def test_only_a_jobs_own_faults_set_it_aside_and_others_carry_on(database, error, state, has_traceback):
    async def handle(payload):
        if payload == "bad":
            raise error

    await queue(database, "bad", "good")
    with capture_logs() as logs:
        for _ in range(jobs.MAX_STRIKES + 1):
            await change_all(database, run_at=now())
            await Worker(database, {JobKind.DELIVERY: handle}, 30).run_until_idle()
    found = await rows(database)
    assert (found["bad"].state, found["good"].state) == (state, "done")
    assert str(error.args[-1]) in found["bad"].error
    assert {record["exc_info"] for record in logs if record["event"] == "job put back"} == {has_traceback}


async def test_a_lease_that_cannot_be_renewed_is_no_strike(database, monkeypatch):
    def refuse(*_):
        raise StoreUnavailableError("refused")

    async def handle(_):
        await asyncio.Event().wait()

    monkeypatch.setattr(jobs, "renew", refuse)
    await queue(database, "cut off")
    with capture_logs() as logs:
        await Worker(database, {JobKind.DELIVERY: handle}, 0.1).run_until_idle()
    found = (await rows(database))["cut off"]
    assert (found.state, found.strikes) == ("waiting", 0)
    assert {record["exc_info"] for record in logs} == {False}


async def test_a_long_job_keeps_its_lease(database):
    release = asyncio.Event()

    async def handle(_):
        await release.wait()

    await queue(database, "long")
    worker = asyncio.create_task(Worker(database, {JobKind.DELIVERY: handle}, 2).run_until_idle())

    async def is_renewed():
        return (await rows(database))["long"].run_at > started + timedelta(seconds=2.4)

    started = now()
    await eventually(is_renewed)
    release.set()
    await worker
    assert (await rows(database))["long"].state == "done"


async def test_a_job_stops_once_its_lease_is_another_workers(database):
    async def handle(_):
        await change_all(database, lease="another")
        await asyncio.Event().wait()

    await queue(database, "taken")
    await Worker(database, {JobKind.DELIVERY: handle}, 1).run_until_idle()
    assert (await rows(database))["taken"].lease == "another"


async def test_stopping_finishes_running_jobs_and_starts_no_more(database):
    stop = asyncio.Event()

    async def handle(_):
        stop.set()
        await asyncio.sleep(0.4)
        await queue(database, "later")

    await queue(database, "running")
    await Worker(database, {JobKind.DELIVERY: handle}, 30).run(stop)
    assert {key: row.state for key, row in (await rows(database)).items()} == {"running": "done", "later": "waiting"}


async def test_background_work_leaves_room_for_a_new_issue(database):
    triaged = asyncio.Event()

    async def backfill(_):
        await queue(database, "new issue")
        worker.wake()
        await triaged.wait()

    async def triage(_):
        triaged.set()

    await queue(database, *(f"page {n}" for n in range(20)), kind=JobKind.BACKFILL, priority=Priority.BACKGROUND)
    worker = Worker(database, {JobKind.BACKFILL: backfill, JobKind.DELIVERY: triage}, 30)
    await worker.run_until_idle()
    assert {row.state for row in (await rows(database)).values()} == {"done"}
