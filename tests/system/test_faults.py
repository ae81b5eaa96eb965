"""Real processes, and what can go wrong round them."""

import json
import resource
import signal

import aiohttp
import pytest

from tests.support.databases import Postgres, find_postgres
from tests.support.fault_run import Outcome, fault_run
from tests.support.github import faults
from tests.support.needs import require
from tests.support.reports import LLVM_LABELS, crash
from tests.support.running import BotProcess, eventually


@pytest.fixture(params=["sqlite", "postgresql"])
def crashable(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path / 'triage.db'}", None
    else:
        with Postgres(require(find_postgres(), "PostgreSQL's server programs")) as cluster:
            yield cluster.create_database(), cluster


@pytest.fixture
async def session():
    async with aiohttp.ClientSession() as opened:
        yield opened


async def test_a_short_storm_loses_nothing(github, tmp_path, crashable):
    url, postgres = crashable
    outcome = await fault_run(github, tmp_path, url, issues=100, seed=1, postgres=postgres)
    assert outcome.happened["kills"] and outcome.happened["acknowledged deliveries"]
    assert outcome == Outcome(outcome.happened)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process's files")
async def test_a_full_disk_is_a_clear_error_and_loses_nothing(github, tmp_path, session):
    repo = github.add_repository("acme/llvm-project", labels=LLVM_LABELS)
    with BotProcess(
        ["serve"], github.environment() | {"CATCH_UP_SECONDS": "2", "LEASE_SECONDS": "5"}, tmp_path
    ) as server:
        await server.ready(session)
        await eventually(lambda: github.log.count("POST", "graphql"))
        before = repo.open_issue("Before", crash())
        await github.outbox.deliver(session, f"{server.url}/webhook")

        # No file may grow past this size, which the log is still under and the database's journal far over.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (60_000, resource.RLIM_INFINITY))
        during = repo.open_issue("During", crash(function="foldSplat"))
        assert set(await github.outbox.deliver(session, f"{server.url}/webhook")) == {503}
        assert "disk" in server.log.read_text()

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        await eventually(lambda: before.bot_comments and during.bot_comments)
    assert (len(before.bot_comments), len(during.bot_comments)) == (1, 1)


async def test_sigterm_drains_and_logs_carry_the_delivery_but_no_secret(github, tmp_path, session):
    repo = github.add_repository("acme/llvm-project", labels=LLVM_LABELS)
    with BotProcess(["serve"], github.environment(), tmp_path) as server:
        await server.ready(session)
        await eventually(lambda: github.log.count("GET", r"/issues$"))
        github.faults.add(faults.delay(1), "POST", r"/labels$")
        github.outbox.take()
        issue = repo.open_issue("mlir-opt crashes", crash())
        [delivery] = github.outbox.take()
        await github.outbox.send(session, f"{server.url}/webhook", delivery)
        await eventually(lambda: github.log.count("GET", r"/events$"))
        server.process.send_signal(signal.SIGTERM)
        await eventually(lambda: server.process.poll() is not None)
    assert (server.process.returncode, len(issue.bot_comments)) == (0, 1)
    log = server.log.read_text()
    records = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert delivery.guid in {record.get("delivery") for record in records}
    assert not any(secret in log for secret in (github.webhook_secret, "PRIVATE KEY", "ghs_"))
