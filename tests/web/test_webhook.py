import asyncio
import hmac
import json
import resource
import threading
from urllib.parse import urlencode

import aiohttp
import pytest
from sqlalchemy import select

from bot.github.webhook import MAX_BODY_BYTES
from bot.store import inbox, jobs, schema
from tests.support.reports import crash
from tests.support.running import BotProcess, start_bot

OPENED = {
    "action": "opened",
    "installation": {"id": 1},
    "repository": {"id": 7, "full_name": "acme/secret-compiler"},
    "issue": {"number": 3, "title": "Words of a stranger", "body": None, "user": None},
}


@pytest.fixture
def post(bot, github):
    async def post(body=OPENED, *, secret=None, client=None, **overrides):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        signature = hmac.new((secret or github.webhook_secret).encode(), data, "sha256").hexdigest()
        headers = {
            "X-GitHub-Event": "issues",
            "X-GitHub-Delivery": "guid-1",
            "X-Hub-Signature-256": f"sha256={signature}",
            "Content-Type": "application/json",
        } | {name.replace("_", "-"): value for name, value in overrides.items()}
        sent = {name: value for name, value in headers.items() if value is not None}
        response = await (client or bot.client).post("/webhook", data=data, headers=sent)
        return response.status, await response.text()

    return post


def queued(bot):
    with bot.database.writing() as connection:
        while inbox.admit(connection):
            pass
    return bot.read(lambda connection: connection.execute(select(schema.jobs)).all())


async def test_a_delivery_is_stored_once_and_without_its_text(bot, post):
    assert [(await post())[0] for _ in range(2)] == [202, 202]
    [job] = queued(bot)
    assert job.key == "guid-1"
    assert "stranger" not in job.payload


async def test_deliveries_that_share_a_commit_are_all_stored(bot, post):
    answers = await asyncio.gather(*(post(X_GitHub_Delivery=f"guid-{n % 40}") for n in range(60)))
    assert {status for status, _ in answers} == {202}
    assert len(queued(bot)) == 40


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ({"secret": "wrong"}, 401, "does not match"),
        ({"X_Hub_Signature_256": None}, 401, "X-Hub-Signature-256"),
        ({"X_Hub_Signature_256": "sha1=00"}, 401, "X-Hub-Signature-256"),
        ({"X_Hub_Signature_256": "sha256=é"}, 401, "does not match"),
        ({"X_GitHub_Event": None}, 400, "X-GitHub-Event"),
        ({"X_GitHub_Delivery": None}, 400, "X-GitHub-Delivery"),
        ({"body": b"{not json"}, 400, "Invalid JSON"),
        ({"body": b"\xff\xfe"}, 400, "Invalid JSON"),
        ({"body": b"[]"}, 400, "object"),
        ({"body": {"action": "opened", "repository": OPENED["repository"]}}, 400, "no issue"),
        ({"body": OPENED | {"issue": {"number": "three"}}}, 400, "issue.number"),
    ],
)
async def test_a_bad_delivery_is_refused_with_its_cause(bot, post, arguments, status, cause):
    answer = await post(**arguments)
    assert answer[0] == status
    assert cause in answer[1]
    assert not queued(bot)


async def test_without_a_secret_nothing_is_accepted(github, tmp_path, post):
    async with start_bot(github, tmp_path / "open", github_webhook_secret=None) as unguarded:
        status, text = await post(client=unguarded.client)
        assert (status, queued(unguarded)) == (403, [])
    assert "GITHUB_WEBHOOK_SECRET" in text


@pytest.mark.parametrize("event", ["ping", "sponsorship"])
async def test_pings_and_unknown_events_are_acknowledged(bot, post, event):
    assert (await post({"zen": "Hello."}, X_GitHub_Event=event))[0] == 200
    assert not queued(bot)


async def test_a_form_body_is_read(bot, post):
    body = urlencode({"payload": json.dumps(OPENED)}).encode()
    assert (await post(body, Content_Type="application/x-www-form-urlencoded"))[0] == 202


@pytest.mark.filterwarnings("ignore::ResourceWarning")
async def test_bodies_up_to_githubs_limit_are_taken(post):
    padded = json.dumps(OPENED).encode().ljust(MAX_BODY_BYTES)
    assert (await post(padded))[0] == 202
    assert (await post(padded + b"  "))[0] == 413


async def test_health_and_metrics_show_the_queue_but_no_repository(bot, repo):
    repo.open_issue("mlir-opt crashes", crash())
    await bot.deliver()
    health = await (await bot.client.get("/healthz")).json()
    metrics = await (await bot.client.get("/metrics")).text()
    assert health["queue"]["waiting"] == bot.read(jobs.depth).waiting > 0
    assert health["latency_seconds"]["0.5"] > 0
    assert health["quota_remaining"]["core"] > 0
    for name in ('jobs{state="waiting"}', "queue_age_seconds", "latency_seconds", "github_quota", 'status="202"'):
        assert name in metrics
    assert "acme" not in metrics + json.dumps(health)


async def test_health_is_answered_while_slow_work_holds_every_shared_thread(bot):
    done = threading.Event()
    slow = asyncio.gather(*(asyncio.to_thread(done.wait) for _ in range(32)))
    try:
        async with asyncio.timeout(10):  # Only so that a failure does not hang.
            assert (await bot.client.get("/healthz")).ok
    finally:
        done.set()
        await slow


async def test_health_fails_for_as_long_as_no_delivery_can_be_stored(github, tmp_path):
    repo = github.add_repository("acme/compiler")
    with BotProcess(["serve", "--no-worker"], github.environment(), tmp_path) as server:
        async with aiohttp.ClientSession() as session:

            async def statuses():
                repo.open_issue("Another")
                *_, delivered = await github.outbox.deliver(session, f"{server.url}/webhook")
                async with session.get(f"{server.url}/healthz") as health:
                    return delivered, health.status

            await server.ready(session)
            _, unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (8192, unlimited))
            assert await statuses() == (503, 503)
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
            await server.ready(session)
            assert await statuses() == (202, 200)
