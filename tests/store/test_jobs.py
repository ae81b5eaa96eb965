from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import event, update

from bot.app import open_database
from bot.store import jobs, schema
from bot.store.database import now
from bot.store.jobs import Priority, Task

LEASE = timedelta(seconds=30)
NO_WAIT = timedelta()


@pytest.fixture
def do(database):
    def do(query, *args, **kwargs):
        with database.writing(exclusive=False) as connection:
            return query(connection, *args, **kwargs)

    return do


@pytest.fixture
def claim(do):
    return lambda lease=LEASE, kinds=("work",): do(jobs.claim, kinds, Priority.LIVE, lease)


def task(key, lane=None, repository="quiet"):
    return Task(key, "work", lane or key, repository)


def test_a_delivery_runs_once_however_often_it_comes(do, claim):
    do(jobs.add_deliveries, [task("a"), task("a")])
    do(jobs.finish, claim())
    do(jobs.add_deliveries, [task("a")])
    assert claim() is None


def test_a_lane_runs_one_job_at_a_time(do, claim):
    do(jobs.add_deliveries, [task("a", "issue"), task("b", "issue"), task("c")])
    first, second, third = claim(), claim(), claim()
    assert (first.key, second.key, third) == ("a", "c", None)
    do(jobs.finish, first)
    assert claim().key == "b"


def test_racing_workers_never_share_a_lane(do, claim):
    do(jobs.add_deliveries, [task(f"job-{n}", f"lane-{n // 8}") for n in range(80)])
    with ThreadPoolExecutor(8) as pool:
        claimed = [job for job in pool.map(lambda _: claim(), range(80)) if job]
    claimed += iter(claim, None)
    assert sorted(int(job.key.removeprefix("job-")) // 8 for job in claimed) == list(range(10))


def test_a_worker_takes_only_its_own_kinds(do, claim):
    do(jobs.add, task("a"))
    assert claim(kinds=("other",)) is None


def test_a_busy_repository_does_not_starve_another(do, claim):
    do(jobs.add_deliveries, [task(f"busy-{n}", repository="busy") for n in range(50)])
    for _ in range(10):
        do(jobs.finish, claim())
    do(jobs.add_deliveries, [task("quiet")])
    assert "quiet" in [claim().key for _ in range(3)]


def test_a_task_asked_for_while_it_runs_runs_once_more(do, claim):
    do(jobs.add, task("a"), task("a"))
    running = claim()
    do(jobs.add, task("a"))
    do(jobs.add, task("a"))
    do(jobs.finish, running)
    do(jobs.finish, claim())
    assert claim() is None


def test_a_repeated_job_waits(do, claim):
    do(jobs.add, task("a"))
    do(jobs.repeat, claim(), NO_WAIT)
    do(jobs.repeat, claim(), timedelta(hours=1))
    assert claim() is None
    assert do(jobs.depth).waiting == 1


def test_a_lapsed_lease_passes_to_another_worker(do, claim):
    do(jobs.add_deliveries, [task("lapsed"), task("renewed")])
    lapsed, renewed = claim(-LEASE), claim(-LEASE)
    assert do(jobs.renew, renewed, LEASE)
    do(jobs.expire_leases)
    successor = claim()
    assert (successor.key, claim()) == ("lapsed", None)
    assert not do(jobs.renew, lapsed, LEASE)
    do(jobs.finish, lapsed)
    assert do(jobs.depth).running == 2


def test_a_poison_job_is_set_aside_with_its_error_and_can_be_retried(do, claim):
    do(jobs.add_deliveries, [task("a")])
    for _ in range(jobs.MAX_STRIKES):
        do(jobs.postpone, claim(), NO_WAIT, "no good", strikes=1)
    [failed] = do(jobs.failures, "quiet")
    assert (failed.error, claim()) == ("no good", None)
    assert do(jobs.retry, "another", failed.id) == 0
    assert do(jobs.retry, "quiet", failed.id) == 1
    assert claim().key == "a"


def test_only_old_finished_deliveries_are_pruned(do, claim):
    do(jobs.add_deliveries, [task("old"), task("recent"), task("waiting")])
    do(jobs.finish, claim())
    do(jobs.finish, claim())
    long_ago = now() - 2 * jobs.KEEP_DELIVERIES
    do(lambda c: c.execute(update(schema.jobs).where(schema.jobs.c.key != "recent").values(run_at=long_ago)))
    do(jobs.prune)
    assert do(jobs.states, ["old", "recent", "waiting"]) == {"recent": "done", "waiting": "waiting"}


def test_a_task_that_was_set_aside_starts_afresh_when_asked_for_again(do, claim):
    do(jobs.add, task("a"))
    do(jobs.postpone, claim(), NO_WAIT, "no good", strikes=jobs.MAX_STRIKES)
    do(jobs.add, task("a"))
    do(jobs.postpone, claim(), NO_WAIT, "rate limit")
    assert claim().key == "a"


def test_sqlite_finds_the_next_job_without_sorting_the_backlog(tmp_path):
    asked = []
    with open_database(f"sqlite:///{tmp_path / 'triage.db'}") as database, database.writing() as connection:
        event.listen(connection, "before_cursor_execute", lambda _, __, sql, values, *___: asked.append((sql, values)))
        jobs.add(connection, task("a"))
        jobs.claim(connection, ["work"], Priority.LIVE, LEASE)
        ordered = [(sql, values) for sql, values in asked if "ORDER BY" in sql]
        plans = [connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values).all() for sql, values in ordered]
    assert len(plans) == 2
    assert not [step.detail for plan in plans for step in plan if "TEMP B-TREE" in step.detail]


def test_a_job_that_was_put_off_is_still_waiting(do, claim):
    do(jobs.add_deliveries, [task("a")], now() - timedelta(minutes=20))
    do(jobs.postpone, claim(), timedelta(minutes=40), "this hour's writes are spent")
    depth = do(jobs.depth)
    assert depth.oldest_seconds >= 20 * 60
    assert depth.overdue_seconds == 0
