"""The running server: webhook to comment and each `/triage` command as history grows, and memory over time."""

import asyncio
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import aiohttp
import psutil

from benchmarks.commands import BOT, cost_of, write_export
from benchmarks.figures import Figure, Options
from benchmarks.synthetic import REPOSITORY, generate, read_corpus
from bot.core.failures import find_failures
from bot.core.text.document import parse
from bot.core.text.thread import Thread
from bot.services.history.exports import ExportedIssue
from tests.support.github.server import GitHub
from tests.support.running import BotProcess, eventually

WARM_UP, TIMED = 10, 60
POLL_SECONDS = 0.001
COMMANDS = [
    "",
    "label crash",
    "unlabel crash",
    "not-duplicate #1",
    "explain",
    "reduce",
    "off",
    "on",
    "help",
    "duplicate #{}",
]
COMMAND_ROUNDS = 5
MEMORY_BATCH = 100


def run(options: Options) -> Iterator[Figure]:
    corpus = options.data / "corpus/llvm-project.jsonl.gz"
    small, large, deliveries = (100, 2_000, 1_000) if options.quick else (1_000, 100_000, 10_000)
    reports = [
        issue for issue in generate(corpus, 1_000, seed=7) if find_failures(parse(Thread(issue.title, issue.body)))
    ]
    labels = sorted({label for issue in read_corpus(corpus) for label in issue.labels})
    medians = {}
    for size in (small, large):
        folder = options.scratch / str(size)
        folder.mkdir()
        cost = cost_of(
            [*BOT, "import", write_export(folder / "export", generate(corpus, size))], {"DATA_DIR": str(folder)}
        )
        yield Figure(f"Import {size:,} issues", cost.seconds, f"s, {cost.megabytes:.0f} MB")
        figures = asyncio.run(_measure(folder, size, labels, reports, deliveries if size == small else 0))
        medians[size] = figures[0].value
        yield from figures
    yield Figure(
        f"Webhook to comment at {large:,}, over that at {small:,}", medians[large] / medians[small], "x", at_most=2
    )


class Session:
    """People using one tracker, and the server that watches it."""

    def __init__(self, github: GitHub, http: aiohttp.ClientSession, server: BotProcess) -> None:
        self.github, self.http, self.server = github, http, server

    @property
    def megabytes(self) -> float:
        return psutil.Process(self.server.process.pid).memory_info().rss / 2**20

    async def deliver(self) -> int:
        return len(await self.github.outbox.deliver(self.http, f"{self.server.url}/webhook"))

    async def settle(self) -> int:
        """Returns how many deliveries that took."""

        async def is_idle() -> bool:
            queue = (await (await self.http.get(f"{self.server.url}/healthz")).json())["queue"]
            assert not queue["retrying"], "a job was put back"
            return not (queue["waiting"] or queue["running"])

        delivered = 0
        while True:
            delivered += await self.deliver()
            await eventually(is_idle, seconds=900)
            if not self.github.outbox.pending:
                return delivered

    async def time_until(self, is_done: Callable[[], object]) -> tuple[float, int]:
        """Milliseconds from sending the pending deliveries, and the GitHub calls that they cause in all."""
        self.github.log.clear()
        started = time.perf_counter()
        await self.deliver()
        async with asyncio.timeout(60):
            while not is_done():  # noqa: ASYNC110 - the test server has no event to wait on
                await asyncio.sleep(POLL_SECONDS)
        elapsed = time.perf_counter() - started
        await self.settle()
        return elapsed * 1000, self.github.log.count()


async def _measure(
    folder: Path, size: int, labels: list[str], reports: list[ExportedIssue], deliveries: int
) -> list[Figure]:
    async with GitHub(validate=False, hourly_quota=10**9) as github, aiohttp.ClientSession() as http:
        repo = github.add_repository(REPOSITORY, labels=labels)
        repo.numbers = itertools.count(size + 1)
        settings = github.environment() | {"ALLOWED_OWNERS": repo.owner, "CATCH_UP_SECONDS": "3600"}
        with BotProcess(["serve"], settings, folder) as server:
            await server.ready(http)
            session = Session(github, http, server)
            await session.settle()
            timings = []
            for report in reports[: WARM_UP + TIMED]:
                issue = repo.open_issue(report.title, report.body)
                timings.append(await session.time_until(partial(getattr, issue, "bot_comments")))
            times, calls = zip(*timings[WARM_UP:], strict=True)
            figures = [
                Figure(f"Webhook to comment at {size:,}, median", statistics.median(times), "ms"),
                Figure(f"GitHub calls for an issue at {size:,}, most", max(calls), at_most=5),
                *await _commands(session, list(repo.issues.values()), size),
                Figure(f"Serving process at {size:,}", session.megabytes, "MB", at_most=500),
            ]
            return figures + (await _memory_over_time(session, repo, reports, deliveries) if deliveries else [])


async def _commands(session: Session, issues: list, size: int) -> list[Figure]:
    timings: dict[str, list[tuple[float, int]]] = {command: [] for command in COMMANDS}
    for issue in issues[-COMMAND_ROUNDS:]:
        for command in COMMANDS:
            comment = issue.comment(f"/triage {command.format(issues[0].number)}")
            timings[command].append(await session.time_until(partial(getattr, comment, "reactions")))
    return [
        Figure(
            f"/triage {command.format('N')} at {size:,}, median", statistics.median(times), f"ms, {max(calls)} calls"
        )
        for command, timed in timings.items()
        for times, calls in [zip(*timed, strict=True)]
    ]


async def _memory_over_time(session: Session, repo, reports: list[ExportedIssue], deliveries: int) -> list[Figure]:
    """Edits to a fixed set of issues, so that any growth is a leak and not more history."""
    texts = itertools.cycle(reports)
    # So many that none reaches its hourly limit on changes.
    issues = itertools.cycle([repo.open_issue("A crash", next(texts).body) for _ in range(deliveries // 8)])
    await session.settle()
    sizes, sent = [], 0
    while sent < deliveries:
        for issue in itertools.islice(issues, MEMORY_BATCH):
            issue.edit(body=next(texts).body)
        sent += await session.settle()
        sizes.append(session.megabytes)
    warm = sizes[len(sizes) // 5]
    return [
        Figure("Memory after a fifth of the deliveries", warm, "MB"),
        Figure(f"Memory after {deliveries:,} deliveries, over that", sizes[-1] / warm, "x", at_most=1.1),
    ]
