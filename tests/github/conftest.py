from datetime import UTC, datetime

import aiohttp
import pytest
import tenacity

from bot.github import GitHubApp, connection

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


class RecordingThrottle:
    def __init__(self):
        self.writes = []
        self.quotas = []

    async def before_write(self, installation_id):
        self.writes.append(installation_id)

    async def note_quota(self, installation_id, resource, quota):
        self.quotas.append((installation_id, resource, quota.remaining, quota.limit))


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(connection, "BACKOFF", tenacity.wait_none())


@pytest.fixture
async def session():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
def throttle():
    return RecordingThrottle()


@pytest.fixture
def app(github, session, throttle):
    return GitHubApp(session, github.endpoints, github.app_id, github.private_key, throttle)


@pytest.fixture
def repo(github):
    return github.add_repository("acme/compiler", labels=["crash", "mlir:vector"])


@pytest.fixture
def issue(repo):
    return repo.open_issue("It crashes", "Assertion failed")


@pytest.fixture
def client(app, repo):
    return app.repository(repo.installation.id, repo.full_name)
