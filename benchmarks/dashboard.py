"""Each page of the dashboard at 100,000 issues on both databases, over HTTP, and always straight after a write.

Reading and judging 100,000 issues takes a quarter of an hour. So 2,500 go through the real import, and the rest are
copies of their rows, with signatures, function names and mixes of labels of their own. A figure is the median of a
page's requests after its first.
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
import psycopg
from sqlalchemy import Connection, Table, Text, case, cast, func, insert, literal, select, update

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
from bot.store.dashboard import summaries
from bot.store.database import upsert
from bot.store.schema import actions, issue_contents, issue_labels, issues, tracker_labels
from tests.support.databases import Postgres, find_postgres
from tests.support.reports import crash
from tests.support.running import BotProcess

ROUNDS = 9
SHARED_SIGNATURES = 10  # One issue in so many keeps its signature in every copy, so that some groups grow.
MIXED_LABELS = 10  # One copy in so many has another issue's labels too, so that their combinations multiply.
MOST_MS, MOST_MS_AT_FIRST = 150, 1_000
PAGES = {
    "Labels": "",
    "Labels, all time": "?span=all",
    "Labels, searched": "?q=instantiate",
    "Labels of a label": "?label=crash-on-valid",
    "Review queue": "/review",
    "Review queue, searched": "/review?q=clang",
    "Review queue of a component": "/review?component=clang:frontend&sort=oldest",
    "Crash groups": "/groups",
    "Crash groups that came back": "/groups?state=returned&sort=count",
    "Crash groups, searched": "/groups?q=instantiate",
    "Crash groups, searched for a common word": "/groups?q=clang",
    "Crash groups of a component": "/groups?component=clang:frontend",
    "A crash group": "/groups/{open}",
    "Issues": "/issues",
    "Issues, last page": "/issues?page={last_page}",
    "Issues of a component": "/issues?component=clang:frontend&state=open&kind=failure",
    "Issues with a label": "/issues?label=crash-on-valid",
    "Issues of this week": "/issues?since=week&kind=assertion",
    "Search for a number": "/issues?q=1234",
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
    real, size = (250, 5_000) if options.quick else (2_500, 100_000)
    export = write_export(options.scratch / "export", generate(options.data / "corpus/llvm-project.jsonl.gz", real))
    with Postgres(find_postgres()) as postgres:
        trackers = [
            Tracker(options.scratch, "SQLite", size),
            Tracker(options.scratch, "PostgreSQL", size, postgres.create_database()),
        ]
        for tracker in trackers:
            tracker.fill(export, real)
        yield from asyncio.run(measure(trackers))


class Tracker:
    def __init__(self, scratch: Path, engine: str, size: int, url: str | None = None) -> None:
        self.name, self.size = engine, size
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
            summaries.refresh(connection, connection.scalars(select(issues.c.id)).all())
        if not database.is_sqlite:  # As autovacuum would within a minute or so.
            with psycopg.connect(self.url, autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")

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
    figures = []
    async with aiohttp.ClientSession(
        cookie_jar=aiohttp.CookieJar(unsafe=True), timeout=aiohttp.ClientTimeout()
    ) as http:
        with ExitStack() as stack:
            for tracker in trackers:
                tracker.start(stack)
                await tracker.server.ready(http)
                first = await tracker.time(http, "")
                figures.append(
                    Figure(f"First page after a start, {tracker.name}", first, "ms", at_most=MOST_MS_AT_FIRST)
                )
                await tracker.time(http, "/try")  # Waits for the search index, which the import left incomplete.
            for name, path in PAGES.items():
                # In turn, so that a busy moment slows them all.
                rounds = [[await tracker.time(http, path) for tracker in trackers] for _ in range(1 + ROUNDS)]
                medians = dict(zip(trackers, map(statistics.median, zip(*rounds[1:], strict=True)), strict=True))
                figures += [Figure(f"{name}, {one.name}", ms, "ms", at_most=MOST_MS) for one, ms in medians.items()]
            megabytes = psutil.Process(trackers[0].server.process.pid).memory_info().rss / 2**20
            load = Figure("Load average over the last minute", psutil.getloadavg()[0])
            return [*figures, Figure(f"Serving process, {trackers[0].name}", megabytes, "MB", at_most=500), load]


def _add_bot_activity(connection: Connection) -> None:
    """An import has none. Say that the bot met every other issue, and gave its failures `crash` and one component.

    People removed one in ten of those labels.
    """
    connection.execute(update(issues).values(watched=issues.c.number % 2 == 0))
    met = (issues.c.watched, issues.c.kind.is_not(None))
    components = select(tracker_labels.c.name).where(tracker_labels.c.is_component)
    other = issue_labels.alias()
    last = select(func.max(other.c.name)).where(
        other.c.issue_id == issue_labels.c.issue_id, other.c.name.in_(components)
    )
    chosen = update(issue_labels).where(
        issue_labels.c.issue_id.in_(select(issues.c.id).where(*met)),
        (issue_labels.c.name == "crash") | (issue_labels.c.name == last.scalar_subquery()),
    )
    state = case((issue_labels.c.issue_id % 20 == 2, "removed"), else_="applied")
    connection.execute(chosen.values(state=state, was_applied=True))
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
    key = issue_labels.c.issue_id
    others = select(key + copy * real - copy, *issue_labels.c[1:]).where(
        key > copy, key <= real, key % MIXED_LABELS == 0
    )
    connection.execute(
        upsert(connection, issue_labels).from_select(issue_labels.c.keys(), others).on_conflict_do_nothing()
    )
