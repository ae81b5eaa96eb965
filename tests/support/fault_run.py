"""Real bot processes under a seeded storm: kills, database crashes, GitHub's errors, and disordered deliveries."""

import asyncio
import random
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field

import aiohttp
from sqlalchemy import select

from bot.store import jobs, schema
from bot.store.database import Database, StoreUnavailableError
from tests.support.crashes import WIDE_INTEGER, verifier_19
from tests.support.github import faults
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, crash
from tests.support.running import BotProcess, eventually

WEB_PROCESSES, WORKERS, TRACKERS = 2, 3, 3
ISSUES_A_SECOND = 12
SECONDS_BETWEEN_KILLS = 2.5
KILLS_BETWEEN_DATABASE_CRASHES = 8
SHUFFLE_WINDOW = 15
REPEAT_SHARE = 0.2
GITHUB_FAULT_RATE = 0.01
RUNNABLE_EVERY = 20  # Of the reports. The others name a compiler that is not installed.
RUNNABLE = (
    f"```mlir\n{WIDE_INTEGER.text}```\n```\n$ mlir-opt hash.mlir --cse {WIDE_INTEGER.flag}\n{WIDE_INTEGER.output}```"
)


@dataclass
class Outcome:
    happened: Counter = field(default_factory=Counter)
    lost_deliveries: int = 0
    wrong_comment_counts: int = 0
    unlabelled: int = 0
    lost_results: int = 0
    failed_jobs: int = 0


async def fault_run(github, folder, database_url, *, issues, seed, postgres=None):
    chance, outcome = random.Random(seed), Outcome()
    settings = {"DATABASE_URL": database_url, "LEASE_SECONDS": "8", "CATCH_UP_SECONDS": "15", "VERIFY": "true"}
    verifier_19()
    repositories = [github.add_repository(f"acme/tracker-{n}", labels=LLVM_LABELS) for n in range(TRACKERS)]
    with ExitStack() as stack:

        def start(count, *arguments):
            return [
                stack.enter_context(BotProcess(arguments, github.environment() | settings, folder))
                for _ in range(count)
            ]

        webs, workers = start(WEB_PROCESSES, "serve", "--no-worker"), start(WORKERS, "worker")
        database = stack.enter_context(closing(Database(database_url)))
        async with aiohttp.ClientSession() as session:
            for web in webs:
                await web.ready(session)
            await eventually(lambda: github.log.count("POST", "graphql") >= TRACKERS)

            async def send(deliveries):
                targets = [f"{chance.choice(webs).url}/webhook" for _ in deliveries]
                await asyncio.gather(*map(github.outbox.send, [session] * len(targets), targets, deliveries))

            github.faults.at_random(seed=seed, rate=GITHUB_FAULT_RATE)
            github.faults.add(faults.accept_then_drop(), "POST", r"/comments$", times=issues // 20, after=3)
            storm = asyncio.create_task(_storm(random.Random(seed), webs + workers, postgres, outcome.happened))
            try:
                reports = await _open_issues(github, repositories, issues, chance, send)
            finally:
                storm.cancel()
                with suppress(asyncio.CancelledError):
                    await storm

            async def is_calm():
                await send(github.outbox.take())
                with suppress(StoreUnavailableError):
                    depth = await database.read(jobs.depth)
                    return not (depth.waiting or depth.running) and all(i.bot_comments for i, fails in reports if fails)

            with suppress(AssertionError):  # Whatever is still missing is counted below.
                await eventually(is_calm, seconds=120 + issues / 4)
        _count(outcome, github, database, reports)
    return outcome


async def _open_issues(github, repositories, count, chance, send):
    reports, on_the_way, sending = [], [], []
    for number in range(count):
        fails = chance.random() < 0.8
        bug = chance.randrange(count)
        body = crash(function=f"foldCase{bug}", assertion=f"width{bug} > 0") if fails else FEATURE_REQUEST
        body = body.replace("mlir-opt", "circt-opt")
        if number % RUNNABLE_EVERY == 0:
            body, fails = RUNNABLE, True
        reports.append((chance.choice(repositories).open_issue(f"Report {number}", body, by=f"user{number}"), fails))
        if chance.random() < 0.1:
            chance.choice(reports)[0].comment("Same here.", by="passer-by")
        if number % RUNNABLE_EVERY == RUNNABLE_EVERY - 1:  # Its run is under way by now, or has just ended.
            reports[-RUNNABLE_EVERY][0].edit(body=f"{RUNNABLE}\n\nIt worked last year.")
        for delivery in github.outbox.take():
            on_the_way += [delivery] * (2 if chance.random() < REPEAT_SHARE else 1)
        chance.shuffle(on_the_way)
        on_the_way, due = on_the_way[:SHUFFLE_WINDOW], on_the_way[SHUFFLE_WINDOW:]
        sending.append(asyncio.create_task(send(due)))
        await asyncio.sleep(1 / ISSUES_A_SECOND)
    await asyncio.gather(send(on_the_way), *sending)
    return reports


async def _storm(chance, processes, postgres, happened):
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_KILLS)
        if postgres and happened["kills"] % KILLS_BETWEEN_DATABASE_CRASHES == 0:
            postgres.crash()
            try:
                await asyncio.sleep(0.5)
            finally:
                postgres.start()
            happened["database crashes"] += 1
        chance.choice(processes).kill()
        happened["kills"] += 1
        for process in processes:  # As a supervisor would.
            if process.process.poll() is not None:
                process.start()


def _count(outcome, github, database, reports):
    with database.reading() as connection:
        done = set(connection.scalars(select(schema.jobs.c.key).where(schema.jobs.c.state == "done")))
        outcome.failed_jobs = jobs.depth(connection).failed
    attempts = github.outbox.attempts.values()
    acknowledged = {attempt.delivery.guid for attempt in attempts if attempt.status == 202}
    outcome.happened["acknowledged deliveries"] = len(acknowledged)
    outcome.happened["unacknowledged attempts"] = sum(attempt.status not in (200, 202) for attempt in attempts)
    outcome.lost_deliveries = len(acknowledged - done)
    outcome.wrong_comment_counts = sum(len(issue.bot_comments) != fails for issue, fails in reports)
    runnable = [issue for issue, _ in reports[::RUNNABLE_EVERY]]
    crashes = [issue for issue, fails in reports if fails and issue not in runnable]
    outcome.unlabelled = sum("crash" not in issue.label_names for issue in crashes)
    outcome.happened["reproducers to run"] = len(runnable)
    comments = ["".join(comment.body for comment in issue.bot_comments) for issue in runnable]
    outcome.lost_results = sum("**Confirmed** on" not in text or "--cse" in text for text in comments)
