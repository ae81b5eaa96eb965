from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

from bot.store import pacing
from bot.store.database import Database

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
