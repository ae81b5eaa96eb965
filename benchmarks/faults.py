"""The long fault run, on SQLite and on PostgreSQL."""

import asyncio
from collections.abc import Iterator

from benchmarks.figures import Figure, Options
from tests.support.databases import Postgres, find_postgres
from tests.support.fault_run import fault_run
from tests.support.github.server import GitHub


def run(options: Options) -> Iterator[Figure]:
    issues = 100 if options.quick else 2_000

    def storm(name: str, url: str, postgres: Postgres | None = None) -> Iterator[Figure]:
        folder = options.scratch / name
        folder.mkdir()

        async def against_github():
            async with GitHub(validate=False, hourly_quota=10**9) as github:
                return await fault_run(github, folder, url, issues=issues, seed=2, postgres=postgres)

        outcome = asyncio.run(against_github())
        for what, count in outcome.happened.items():
            yield Figure(f"{name}, {issues:,} issues: {what}", count)
        yield Figure(f"{name}: acknowledged deliveries lost", outcome.lost_deliveries, at_most=0)
        yield Figure(f"{name}: issues with the wrong number of comments", outcome.wrong_comment_counts, at_most=0)
        yield Figure(f"{name}: failure reports left unlabelled", outcome.unlabelled, at_most=0)
        yield Figure(f"{name}: reproducers left unconfirmed or unminimised", outcome.lost_results, at_most=0)
        yield Figure(f"{name}: jobs set aside", outcome.failed_jobs, at_most=0)

    yield from storm("SQLite", f"sqlite:///{options.scratch / 'triage.db'}")
    with Postgres(find_postgres()) as postgres:
        yield from storm("PostgreSQL", postgres.create_database(), postgres)
