"""Each page of the dashboard as a tracker grows, over HTTP, and always straight after a write.

Reading and judging 100,000 issues takes a quarter of an hour. So 2,500 go through the real import, and the rest are
copies of their rows, with signatures and function names of their own. The first of each page's requests is not timed.
"""

import asyncio
import itertools
import re
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import aiohttp
import psutil
from sqlalchemy import Connection, Table, Text, case, cast, func, insert, literal, select, text, update

from benchmarks.commands import BOT, cost_of, write_export
from benchmarks.figures import Figure, Options
from benchmarks.synthetic import REPOSITORY, generate
from bot.app import open_database
from bot.core.slash_commands import SlashCommand, Verb
from bot.services.triage import decisions
from bot.store import counters, repositories
from bot.store import issues as stored_issues
from bot.store.actions import ActionKind
from bot.store.counters import Counter
from bot.store.schema import actions, issue_contents, issue_labels, issues
from tests.support.databases import Postgres, find_postgres
from tests.support.reports import crash
from tests.support.running import BotProcess

ROUNDS = 9
SHARED_SIGNATURES = 10  # One issue in so many keeps its signature in every copy, so that some groups grow.
PAGES = {
    "Labels": "",
    "Labels, all time": "?span=all",
    "Review queue": "/review",
    "Review queue of a component": "/review?component=clang:frontend&sort=oldest",
    "Crash groups": "/groups",
    "Crash groups that came back": "/groups?state=returned&sort=count",
    "Crash groups, searched": "/groups?q=instantiate",
    "A crash group": "/groups/{open}",
    "Issues": "/issues",
    "Issues, last page": "/issues?page={last_page}",
    "Issues of a component": "/issues?component=clang:frontend&state=open&kind=failure",
    "Search for an assertion": "/issues?q=isa<To>(Val) %26%26 cast<Ty>() argument of incompatible type",
    "Search for part of a function's name": "/issues?q=instantiate",
    "Search for a common word": "/issues?q=clang",
    "Search that finds nothing": "/issues?q=nowhere_to_be_found",
    "An open issue": "/issues/{open}",
    "A closed issue, judged for the page": "/issues/{closed}",
    "Accuracy and health": "/health",
    "1,000 issues as CSV": "/issues?format=csv&per_page=1000",
    "1,000 groups as JSON": "/groups?format=json&per_page=1000",
    "Try it": "/try",  # Posted.
}


def run(options: Options) -> Iterator[Figure]:
    real, small, large = (250, 1_000, 5_000) if options.quick else (2_500, 10_000, 100_000)
    export = write_export(options.scratch / "export", generate(options.data / "corpus/llvm-project.jsonl.gz", real))
    with Postgres(find_postgres()) as postgres:
        trackers = [
            Tracker(options.scratch, "SQLite", small),
            Tracker(options.scratch, "SQLite", large),
            Tracker(options.scratch, "PostgreSQL", large, postgres.create_database()),
        ]
        for tracker in trackers:
            tracker.fill(export, real)
        yield from asyncio.run(measure(trackers))


class Tracker:
    def __init__(self, scratch: Path, engine: str, size: int, url: str | None = None) -> None:
        self.name, self.size = f"{size:,} on {engine}", size
        self.folder = scratch / f"{engine}-{size}"
        self.url = url or f"sqlite:///{self.folder / 'triage.db'}"
        self._verbs = itertools.cycle([Verb.UNLABEL, Verb.LABEL])

    def fill(self, export: Path, real: int) -> None:
        cost_of([*BOT, "import", export], {"DATA_DIR": str(self.folder), "DATABASE_URL": self.url})
        with open_database(self.url) as database, database.writing() as connection:
            _add_bot_activity(connection)
            for copy in range(1, self.size // real):
                _copy(connection, real, copy)
            counters.assign(connection, Counter.REVISION, connection.scalar(select(func.max(issues.c.revision))))
            if not database.is_sqlite:
                connection.execute(text("ANALYZE"))

    def start(self, stack: ExitStack) -> None:
        self.database = stack.enter_context(open_database(self.url))
        with self.database.reading() as connection:
            newest = select(func.max(issues.c.number)).where(issues.c.kind == "assertion")
            self.places = {
                "open": connection.scalar(newest.where(issues.c.is_open)),
                "closed": connection.scalar(newest.where(~issues.c.is_open)),
                "last_page": self.size // 30,
            }
        self.server = stack.enter_context(BotProcess(["serve", "--no-worker"], {"DATABASE_URL": self.url}, self.folder))

    def write(self) -> None:
        """As another process would, so that the server learns of it only from the database."""
        with self.database.writing() as connection:
            repository = repositories.named(connection, REPOSITORY)
            issue = stored_issues.find(connection, repository.id, self.places["open"])
            decisions.decide(connection, repository, issue, SlashCommand(next(self._verbs), ("crash",)), "benchmark")

    async def time(self, http: aiohttp.ClientSession, path: str) -> float:
        url, form = f"{self.server.url}/repos/{REPOSITORY}{path.format_map(self.places)}", None
        if path == "/try":
            token = re.search(r'name="csrf" value="([^"]+)"', await (await http.get(url)).text())[1]
            form = {"csrf": token, "title": "Crash in the canonicalizer", "body": crash()}
        self.write()
        started = time.perf_counter()
        async with http.request("POST" if form else "GET", url, data=form, raise_for_status=True) as response:
            await response.read()
        return (time.perf_counter() - started) * 1000


async def measure(trackers: list[Tracker]) -> list[Figure]:
    small, large, *_ = trackers
    figures = []
    async with aiohttp.ClientSession(
        cookie_jar=aiohttp.CookieJar(unsafe=True), timeout=aiohttp.ClientTimeout()
    ) as http:
        with ExitStack() as stack:
            for tracker in trackers:
                tracker.start(stack)
                await tracker.server.ready(http)
                figures.append(Figure(f"First page after a start, {tracker.name}", await tracker.time(http, ""), "ms"))
                await tracker.time(http, "/try")  # Waits for the search index, which the import left incomplete.
            for name, path in PAGES.items():
                # In turn, so that a busy moment slows them all.
                rounds = [[await tracker.time(http, path) for tracker in trackers] for _ in range(1 + ROUNDS)]
                medians = dict(zip(trackers, map(statistics.median, zip(*rounds[1:], strict=True)), strict=True))
                figures += [Figure(f"{name}, {one.name}", ms, "ms", at_most=200) for one, ms in medians.items()]
                figures.append(Figure(f"{name}, growth on SQLite", medians[large] / medians[small], "x", at_most=3))
            megabytes = psutil.Process(large.server.process.pid).memory_info().rss / 2**20
            return [*figures, Figure(f"Serving process, {large.name}", megabytes, "MB", at_most=500)]


def _add_bot_activity(connection: Connection) -> None:
    """An import has none. Say that the bot met every other issue, and chose the labels of the failures among them."""
    connection.execute(update(issues).values(watched=issues.c.number % 2 == 0))
    met = (issues.c.watched, issues.c.kind.is_not(None))
    is_met = issue_labels.c.issue_id.in_(select(issues.c.id).where(*met))
    connection.execute(update(issue_labels).where(is_met).values(state="applied", was_applied=True))
    done = select(
        issues.c.repository_id, issues.c.id, issues.c.created_at, literal(ActionKind.COMMENTED.value), literal("")
    )
    connection.execute(
        insert(actions).from_select(["repository_id", "issue_id", "at", "kind", "detail"], done.where(*met))
    )


def _copy(connection: Connection, real: int, copy: int) -> None:
    def copy_rows(table: Table, key: str, **changes: object) -> None:
        names = [name for name in table.c.keys() if name != "id" or key == "id"]  # noqa: SIM118
        changes[key] = table.c[key] + copy * real
        rows = select(*(changes.get(name, table.c[name]) for name in names)).where(table.c[key] <= real)
        connection.execute(insert(table).from_select(names, rows))

    own = issues.c.id % SHARED_SIGNATURES != 0
    copy_rows(
        issues,
        "id",
        number=issues.c.number + copy * real,
        revision=issues.c.revision + connection.scalar(select(func.max(issues.c.revision))),
        signature=case((own, issues.c.signature + f"-{copy}"), else_=issues.c.signature),
        keywords=issues.c.keywords + " visitNodeOfKind" + cast(issues.c.id + copy * real, Text),
    )
    for table in (issue_contents, issue_labels, actions):
        copy_rows(table, "issue_id")
