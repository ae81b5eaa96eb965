from contextlib import AsyncExitStack

import aiohttp
import pytest
from playwright.async_api import expect

from bot.repository_settings import CONFIG_PATH
from bot.services.history.exports import ExportedIssue
from bot.services.history.importing import import_issues
from tests.support.browser import open_browser
from tests.support.reports import TOSA_CRASH, crash
from tests.support.running import start_bot
from tests.web.dashboard.visitors import Visitor

NO_APP = dict.fromkeys(["github_app_id", "github_private_key", "github_client_id", "github_client_secret"])


@pytest.fixture
async def visit(bot):
    """Makes a visitor with cookies of their own, signed in if a login is given."""
    async with AsyncExitStack() as stack:

        async def arrive(login=None, at=bot):
            session = await stack.enter_async_context(aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)))
            visitor = Visitor(session, at)
            if login:
                await visitor.sign_in(login)
            return visitor

        yield arrive


@pytest.fixture
async def maintainer(visit):
    return await visit("maintainer")


@pytest.fixture
async def reports(bot, repo):
    """#1 and #2 have a suggested label. #3 has one too, and repeats #1."""
    repo.push_file(CONFIG_PATH, "labels: {never_apply: ['mlir*']}")
    await bot.settle()
    opened = []
    for title, body in (("Lane select", crash()), ("Pad amounts", TOSA_CRASH), ("Lane again", crash(root="/tmp/b"))):
        opened.append(repo.open_issue(title, body))
        await bot.settle()
    return opened


@pytest.fixture
def load():
    def load(bot, name="acme/llvm-project", *, public=False, body=None):
        exported = ExportedIssue(number=1, title="Imported", body=body or crash(), labels=("mlir:tosa", "crash"))
        import_issues(bot.database, [exported], pytest.fail, name=name, public=public)

    return load


@pytest.fixture
async def start(github, tmp_path):
    """Starts another server, on the same database as `bot`."""
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(start_bot(github, tmp_path, **settings))


@pytest.fixture
async def enter(bot):
    """Opens a page, signing in on the way. No script may fail, and nothing may run into the content policy."""
    complaints = []
    async with open_browser() as browser:

        async def enter(path, login="maintainer", **options):
            page = await browser.new_page(base_url=str(bot.client.make_url("")), **options)
            page.on("pageerror", complaints.append)
            page.on("console", lambda line: "Content Security" in line.text and complaints.append(line.text))
            await page.goto(path)
            await page.get_by_role("link", name="Sign in with GitHub").click()
            await page.get_by_label("Username").fill(login)
            await page.get_by_role("button", name="Authorize").click()
            await expect(page.get_by_role("button", name="Sign out")).to_be_visible()
            await page.wait_for_load_state()
            return page

        yield enter
    assert not complaints
