"""Acknowledging deliveries, beside Probot with an empty handler. Needs wrk and `make tools`."""

import asyncio
import json
import os
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import aiohttp

from benchmarks.figures import Figure, Options
from tests.support.databases import Postgres, find_postgres, free_port
from tests.support.github.server import GitHub
from tests.support.needs import TOOLS
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, crash
from tests.support.running import BotProcess, eventually

CLIENTS = 32
PAYLOADS = 500
PAYLOAD_BYTES = 12_000
ROUNDS = 3
# Sends each prepared delivery in turn, every time under a new id.
WRK_SCRIPT = """
local deliveries, sent = {}, 0
function init(args)
  run = args[2]
  for line in io.lines(args[1]) do deliveries[#deliveries + 1] = {line:match("^(%S+) (.*)$")} end
end
function request()
  sent = sent + 1
  local signature, body = unpack(deliveries[sent % #deliveries + 1])
  return wrk.format("POST", nil, {["Content-Type"] = "application/json", ["X-GitHub-Event"] = "issues",
    ["X-GitHub-Delivery"] = string.format("%08x-%s", math.random(2 ^ 31 - 1), run .. "-" .. sent),
    ["X-Hub-Signature-256"] = signature}, body)
end
function done(summary, latency)
  io.write(string.format('{"rate": %f, "p99": %f, "errors": %d}', summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1000, summary.errors.status + summary.errors.timeout))
end
"""


def run(options: Options) -> Iterator[Figure]:
    with Postgres(find_postgres()) as postgres:
        yield from asyncio.run(_measure(options.scratch, postgres, seconds=2 if options.quick else 5))


async def _measure(scratch: Path, postgres: Postgres, seconds: int) -> list[Figure]:
    async with GitHub(validate=False, hourly_quota=10**9) as github, aiohttp.ClientSession() as session:
        _prepare_deliveries(github, scratch)

        async def load(url: str) -> dict[str, float]:
            options = ["-t1", f"-c{CLIENTS}", f"-d{seconds}s", "-s", "post.lua"]
            command = ["wrk", *options, url, "--", "deliveries", os.urandom(4).hex()]
            output = await asyncio.to_thread(subprocess.check_output, command, cwd=scratch, text=True)
            result = json.loads(output.rpartition("\n")[2])
            assert not result["errors"], output
            return result

        def start(stack: ExitStack, name: str, *arguments: str, **settings: str) -> BotProcess:
            (scratch / name).mkdir(exist_ok=True)
            return stack.enter_context(BotProcess(arguments, github.environment() | settings, scratch / name))

        with ExitStack() as stack:
            servers = {
                "SQLite": start(stack, "sqlite", "serve", "--no-worker"),
                "PostgreSQL": start(stack, "pg", "serve", "--no-worker", DATABASE_URL=postgres.create_database()),
            }
            urls = {"Probot": await _start_probot(stack, github, session, scratch)}
            for name, server in servers.items():
                await server.ready(session)
                urls[name] = f"{server.url}/webhook"
            rounds = [{name: (await load(url))["rate"] for name, url in urls.items()} for _ in range(ROUNDS)]
        rates = {name: statistics.median(each[name] for each in rounds) for name in urls}
        figures = [Figure(f"{name}: deliveries acknowledged", rate, "/s") for name, rate in rates.items()]
        figures += [
            Figure(f"{name}: share of Probot's rate", rates[name] / rates["Probot"], at_least=0.5) for name in servers
        ]

        for name, commands in {"one process": [["serve"]], "apart": [["serve", "--no-worker"], ["worker"]]}.items():
            with ExitStack() as stack:
                server, *_ = [start(stack, name, *command) for command in commands]
                await server.ready(session)
                await load(f"{server.url}/webhook")  # Fills the queue.
                github.log.clear()
                busy = await load(f"{server.url}/webhook")
                assert github.log.count(), "the worker was idle"
                figures.append(Figure(f"p99 with the worker busy, {name}", busy["p99"], "ms", at_most=100))
                figures.append(Figure(f"rate with the worker busy, {name}", busy["rate"], "/s"))
        return figures


def _prepare_deliveries(github: GitHub, scratch: Path) -> None:
    repo = github.add_repository("acme/llvm-project", labels=LLVM_LABELS)
    repo.open_issue("To measure a payload's size", crash())
    padding = (FEATURE_REQUEST * 200)[: max(0, PAYLOAD_BYTES - len(github.outbox.take()[-1].body))]
    for number in range(PAYLOADS):
        repo.open_issue(f"Report {number}", crash(function=f"foldCase{number}") + padding)
    lines = [each.headers["X-Hub-Signature-256"].encode() + b" " + each.body for each in github.outbox.take()]
    (scratch / "deliveries").write_bytes(b"\n".join(lines))
    (scratch / "post.lua").write_text(WRK_SCRIPT)


async def _start_probot(stack: ExitStack, github: GitHub, session: aiohttp.ClientSession, scratch: Path) -> str:
    (scratch / "app.cjs").write_text('module.exports = (app) => app.on("issues.opened", async () => {});')
    port = free_port()
    settings = {
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "APP_ID": str(github.app_id),
        "PRIVATE_KEY": github.private_key,
        "WEBHOOK_SECRET": github.webhook_secret,
        "GHE_PROTOCOL": "http",
        "GHE_HOST": github.endpoints.api_url.removeprefix("http://"),
        "LOG_LEVEL": "warn",
    }
    command = [TOOLS / "conda/bin/node", TOOLS / "node_modules/probot/bin/probot.js", "run", "./app.cjs"]
    probot = stack.enter_context(subprocess.Popen(command, cwd=scratch, env=settings))
    stack.callback(probot.kill)

    async def is_up() -> bool:
        with suppress(aiohttp.ClientError):
            return (await session.get(f"http://127.0.0.1:{port}/ping")).ok
        return False

    await eventually(is_up)
    return f"http://127.0.0.1:{port}/api/github/webhooks"
