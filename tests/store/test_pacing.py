from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

from sqlalchemy import update

from bot.core.shares import Purpose, Share
from bot.store import pacing, repositories, schema
from bot.store.database import Database, now

INTERVAL = timedelta(minutes=10)


def reserve(database, installation_id=1, interval=INTERVAL):
    with database.writing(exclusive=False) as connection:
        return pacing.reserve_write(connection, installation_id, interval)


def test_writers_with_their_own_connections_get_distinct_turns(database, database_url):
    def reserve_apart(_):
        with closing(Database(database_url)) as own:
            return reserve(own)

    with ThreadPoolExecutor(4) as pool:
        turns = sorted(round(slot.wait / INTERVAL) for slot in pool.map(reserve_apart, range(8)))
    assert turns == list(range(8))
    assert not reserve(database, installation_id=2).wait


def test_the_hourly_limit_refuses_until_the_hour_ends(database):
    with database.writing() as connection:
        slots = [pacing.reserve_write(connection, 1, timedelta()) for _ in range(pacing.WRITES_AN_HOUR + 1)]
    assert [slot.granted for slot in slots[-2:]] == [True, False]
    assert timedelta(minutes=50) < slots[-1].wait <= pacing.HOUR


def spend_all(connection, repository_id, accounts, purpose=Purpose.NEWS):
    """How many writes the accounts get, one after another."""
    spent = 0
    for account in accounts:
        while pacing.take_share(connection, 1, Share(repository_id, account, purpose, 2)) is None:
            spent += 2
    return spent


def test_an_account_and_a_repository_leave_writes_for_others(database):
    with database.writing() as connection:
        busy, quiet = (repositories.register(connection, name, installation_id=1).id for name in ("a/busy", "a/quiet"))
        assert spend_all(connection, busy, ["fuzzer"]) == 82
        assert spend_all(connection, quiet, ["fuzzer"]) == 0
        assert spend_all(connection, busy, map(str, range(50))) == 322 - 82
        assert spend_all(connection, quiet, ["ann"]) > 0


def test_decisions_and_retractions_keep_writes_from_all_others_and_from_each_other(database):
    crowd = [str(number) for number in range(60)]
    with database.writing() as connection:
        assert spend_all(connection, 1, crowd, Purpose.CHANGE) == 250
        assert spend_all(connection, 1, [f"new {name}" for name in crowd]) == 150
        assert spend_all(connection, 1, crowd, Purpose.RETRACTION) == 50
        assert spend_all(connection, 1, ["tess"], Purpose.DECISION) == 50


def test_shares_start_afresh_with_the_hour(database):
    with database.writing() as connection:
        first = spend_all(connection, 1, ["fuzzer"])
        connection.execute(update(schema.installations).values(hour_started_at=now() - pacing.HOUR))
        assert spend_all(connection, 1, ["fuzzer"]) == first > 0
