"""The bot against the test GitHub: in this process, or as the processes that an operator runs."""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress

import aiohttp
import pytest
from aiohttp.test_utils import TestClient, TestServer
from sqlalchemy import select, update

from bot.app import open_context
from bot.jobs import handlers
from bot.jobs.worker import Worker
from bot.server_settings import ServerSettings
from bot.services import tasks
from bot.services.tasks import JobKind
from bot.store import issues, repositories
from bot.store.database import now
from bot.store.jobs import add as add_jobs
from bot.store.schema import jobs
from bot.web.server import create_server
from tests.support.databases import free_port
from tests.support.reports import LLVM_LABELS

# No pacing, and nothing that reaches past loopback or runs a compiler unless a test asks.
QUIET = {"WRITE_INTERVAL": "0", "FETCH_LINKS": "false", "VERIFY": "false"}


class Bot:
    def __init__(self, context, client, github):
        self.context, self.client, self.github = context, client, github
        self.database = context.database
        self.handlers = handlers.local_handlers(context) | handlers.github_handlers(context)

    async def deliver(self, deliveries=None):
        statuses = await self.github.outbox.deliver(self.client, "/webhook", deliveries)
        assert all(status in (200, 202) for status in statuses)
        return statuses

    async def work(self, *, train=False):
        """Run every job that is due. Training takes a second or two, so it is left out unless asked for."""
        able = {kind: handler for kind, handler in self.handlers.items() if train or kind != JobKind.TRAIN}
        await Worker(self.database, able, lease_seconds=30).run_until_idle()

    async def settle(self, *, train=False, errors_allowed=False):
        """Deliver and work until nothing more happens."""
        await self.deliver()
        await self.work(train=train)
        while await self.deliver():
            await self.work(train=train)
        assert errors_allowed or not self.job_errors()

    async def catch_up(self):
        await self.database.write(add_jobs, tasks.background(JobKind.CATCH_UP))
        await self.settle()

    async def retry(self):
        """Let the waits of jobs that were put back pass."""
        with self.database.writing() as connection:
            connection.execute(update(jobs).where(jobs.c.state == "waiting").values(run_at=now()))
        await self.settle(errors_allowed=True)

    def job_errors(self):
        with self.database.reading() as connection:
            return list(connection.scalars(select(jobs.c.error).where(jobs.c.error.is_not(None))))

    def read(self, query, *args):
        with self.database.reading() as connection:
            return query(connection, *args)

    def repository(self, repo):
        return self.read(repositories.with_github_id, repo.id)

    def stored(self, repo, issue):
        return self.read(issues.find, self.repository(repo).id, issue.number)


def settings_for(github, folder, **overrides):
    values = {name.lower(): value for name, value in (github.environment() | QUIET).items()}
    return ServerSettings(**values | {"data_dir": folder, "database_url": ""} | overrides)


@asynccontextmanager
async def start_bot(github, folder, **overrides):
    async with (
        open_context(settings_for(github, folder, **overrides)) as context,
        TestClient(TestServer(create_server(context, lambda: None))) as client,
    ):
        yield Bot(context, client, github)


@pytest.fixture
async def bot(github, tmp_path):
    async with start_bot(github, tmp_path) as running:
        yield running


@pytest.fixture
async def repo(github, bot):
    """An LLVM-like tracker with the App installed and its history read."""
    repository = github.add_repository("acme/llvm-project", labels=LLVM_LABELS)
    await bot.settle()
    github.log.clear()
    return repository


class BotProcess:
    """`crash-triage ARGUMENTS`, with its output in `log`."""

    def __init__(self, arguments, environment, folder):
        self.port = environment.get("PORT") or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / f"{arguments[0]}-{self.port}.log"
        self._command = [sys.executable, "-m", "bot", *arguments]
        inherited = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        self._environment = inherited | QUIET | {"DATA_DIR": str(folder), "PORT": str(self.port)} | environment

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._command, env=self._environment, stdout=log, stderr=log)

    def kill(self):
        self.process.kill()
        self.process.wait()

    async def ready(self, session):
        async def is_healthy():
            assert self.process.poll() is None, self.log.read_text()
            with suppress(aiohttp.ClientError):
                async with session.get(f"{self.url}/healthz") as response:
                    return response.ok

        await eventually(is_healthy)


async def eventually(condition, seconds=90):
    """Wait for a plain or async condition, and return its value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.05)
