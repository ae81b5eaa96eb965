"""No page can hold up the queue."""

import asyncio
import threading

import aiohttp_jinja2
import pytest

from bot.services.classify.classifier import Classifier
from bot.store.dashboard import rows
from bot.web.dashboard import downloads
from tests.support.reports import crash
from tests.support.running import eventually
from tests.web.dashboard.visitors import BASE

REQUESTS = 40  # More than any thread or connection pool holds.
PATIENCE = 60  # Seconds. It only keeps a failing test from hanging.


@pytest.mark.parametrize(
    ("path", "owner", "step"),
    [
        ("/issues?q=lane", rows, "numbered"),  # Inside a query's transaction.
        ("/issues?format=csv", downloads, "to_jsonable_python"),
        ("/groups", aiohttp_jinja2, "render_template"),
        ("/try", Classifier, "preview"),
    ],
    ids=["search", "download", "rendering", "try"],
)
async def test_an_issue_is_triaged_while_pages_are_blocked(bot, repo, maintainer, monkeypatch, path, owner, step):
    csrf, original = await maintainer.token(), getattr(owner, step)
    blocked, released = threading.Event(), threading.Event()

    def blocking(*args, **kwargs):
        blocked.set()
        assert released.wait(2 * PATIENCE)
        return original(*args, **kwargs)

    def request():
        return maintainer.post(path, csrf=csrf, body=crash()) if path == "/try" else maintainer.get(BASE + path)

    monkeypatch.setattr(owner, step, blocking)
    pages = [asyncio.create_task(request()) for _ in range(REQUESTS)]
    try:
        await eventually(blocked.is_set)
        issue = repo.open_issue("Lane select", crash())
        settled, _ = await asyncio.wait([asyncio.create_task(bot.settle())], timeout=PATIENCE)
        assert settled
        assert bot.stored(repo, issue).comment_id
        assert not any(page.done() for page in pages)
    finally:
        released.set()
    assert {reply.status for reply in await asyncio.gather(*pages)} == {200}
