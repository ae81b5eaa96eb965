"""A GitHub that this project did not write: the `emulate` package from npm, run on loopback."""

import asyncio
import json
import shutil
from dataclasses import dataclass
from typing import ClassVar

import aiohttp
import pytest
import tenacity
from aiohttp.test_utils import unused_port

from bot.github import Endpoints
from bot.github.manifest import EVENTS, PERMISSIONS
from tests.support import needs
from tests.support.github.world import app_private_key

OWNER_TOKEN = "owner-token"
START_SECONDS = 60


@dataclass(frozen=True)
class Emulator:
    """One repository with the App installed. Webhooks go to `/webhook` on `webhook_port`, where a test runs the bot."""

    session: aiohttp.ClientSession
    port: int
    webhook_port: int

    owner: ClassVar = "maintainer"
    full_name: ClassVar = f"{owner}/compiler"
    app_id: ClassVar = 1
    slug: ClassVar = "crash-triage"
    bot_login: ClassVar = f"{slug}[bot]"
    installation_id: ClassVar = 100
    webhook_secret: ClassVar = "test-webhook-secret"

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def private_key(self):
        return app_private_key()

    @property
    def endpoints(self):
        return Endpoints(api_url=self.url, graphql_url=f"{self.url}/graphql", web_url=self.url)

    def environment(self):
        return {
            "GITHUB_APP_ID": str(self.app_id),
            "GITHUB_PRIVATE_KEY": self.private_key,
            "GITHUB_WEBHOOK_SECRET": self.webhook_secret,
            "GITHUB_API_URL": self.url,
            "GITHUB_GRAPHQL_URL": self.endpoints.graphql_url,
            "GITHUB_WEB_URL": self.url,
            "HOST": "127.0.0.1",
            "PORT": str(self.webhook_port),
        }

    async def as_owner(self, method, path, body=None):
        """A REST request by the repository's owner. `path` starts after the repository, as in `/issues`."""
        url, headers = f"{self.url}/repos/{self.full_name}{path}", {"Authorization": f"Bearer {OWNER_TOKEN}"}
        async with self.session.request(method, url, json=body, headers=headers, raise_for_status=True) as answer:
            return await answer.json(content_type=None)

    async def open_issue(self, title, body):
        return (await self.as_owner("POST", "/issues", {"title": title, "body": body}))["number"]

    def seed(self):
        app = {
            "app_id": self.app_id,
            "slug": self.slug,
            "name": self.slug,
            "private_key": self.private_key,
            "permissions": PERMISSIONS,
            "events": EVENTS,
            "webhook_url": f"http://127.0.0.1:{self.webhook_port}/webhook",
            "webhook_secret": self.webhook_secret,
            "installations": [
                {"installation_id": self.installation_id, "account": self.owner, "repository_selection": "all"}
            ],
        }
        repository = {"owner": self.owner, "name": self.full_name.partition("/")[2], "auto_init": True}
        return {
            "tokens": {OWNER_TOKEN: {"login": self.owner, "scopes": ["repo"]}},
            "github": {"users": [{"login": self.owner}], "repos": [repository], "apps": [app]},
        }


@tenacity.retry(stop=tenacity.stop_after_delay(START_SECONDS), wait=tenacity.wait_fixed(0.05), reraise=True)
async def _wait_until_up(emulator):
    await emulator.as_owner("GET", "")


@pytest.fixture
async def emulator(tmp_path):
    # The package needs a newer Node than most systems have.
    node = needs.require(shutil.which("node", path=needs.TOOLS / "conda/bin"), "Node 24 (run `make tools`)")
    script, seed = needs.npm_file("emulate/dist/index.js"), tmp_path / "emulator-seed.json"
    async with aiohttp.ClientSession() as session:
        emulator = Emulator(session, unused_port(), unused_port())
        seed.write_text(json.dumps(emulator.seed()))
        options = ["--service", "github", "--port", str(emulator.port), "--base-url", emulator.url, "--seed", seed]
        process = await asyncio.create_subprocess_exec(node, script, "start", *options, cwd=tmp_path)
        try:
            await _wait_until_up(emulator)
            yield emulator
        finally:
            process.kill()
            await process.wait()
