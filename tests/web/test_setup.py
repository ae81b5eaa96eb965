"""The one-click set-up, on real processes."""

import asyncio
import html
import json
import re
import stat

import aiohttp
import pytest
from playwright.async_api import async_playwright, expect
from yarl import URL

from bot.app import open_context
from bot.github.manifest import missing_permissions
from bot.web.setup import Setup
from tests.support.commands import in_process
from tests.support.needs import program
from tests.support.reports import LLVM_LABELS, crash
from tests.support.running import QUIET, BotProcess, eventually, settings_for


@pytest.fixture
async def session():
    async with aiohttp.ClientSession() as opened:
        yield opened


def without_app(github, folder, *arguments, **variables):
    return BotProcess(arguments, {"GITHUB_API_URL": github.endpoints.api_url, **variables}, folder)


async def link_of(session, server):
    await server.ready(session)
    return URL((await eventually(lambda: re.search(r"open (\S+)\n", server.log.read_text())))[1])


def fields(page):
    return {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', page)}


async def visit_github(session, github, link):
    """Submit the form, and return where GitHub sends the browser back to."""
    github.browser_user = "maintainer"
    page = await (await session.get(link)).text()
    target = html.unescape(re.search(r'method="post" action="([^"]+)"', page)[1])
    answer = await session.post(target, data={"manifest": fields(page)["manifest"]}, allow_redirects=False)
    return URL(answer.headers["Location"])


async def report_crash(session, github, server):
    await eventually(lambda: server.log.read_text().count("Listening on") > 1)
    issue = github.add_repository("acme/llvm-project", labels=LLVM_LABELS).open_issue("Crash", crash())
    assert (await github.outbox.deliver(session, f"{server.url}/webhook"))[-1] == 202
    return issue


async def triages(session, github, server):
    issue = await report_crash(session, github, server)
    return await eventually(lambda: issue.bot_comments)


async def test_a_browser_creates_the_app_and_running_processes_become_it(github, session, tmp_path):
    (tmp_path / "app.env").write_text("ALLOWED_OWNERS=friends")
    with (
        without_app(github, tmp_path, "serve", "--no-worker") as server,
        without_app(github, tmp_path, "worker") as worker,
    ):
        link = await link_of(session, server)
        await eventually(lambda: "working" in worker.log.read_text())
        async with async_playwright() as playwright:
            page = await (await playwright.chromium.launch(executable_path=program("chromium"))).new_page()
            await page.goto(str(link))
            await page.get_by_label("Organization").fill("acme")
            await page.get_by_role("button", name="Change the owner").click()
            await page.get_by_role("button", name="Create it for acme").click()
            await page.get_by_role("button", name="Create GitHub App").click()
            await expect(page).to_have_title("Install the App")
        assert (github.app_owner, missing_permissions(github.permissions)) == ("acme", {})
        assert await triages(session, github, server)
        assert (await session.get(link)).status == 404

    saved = tmp_path / "app.env"
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert saved.read_text().startswith("ALLOWED_OWNERS=friends\n")
    secrets = (github.webhook_secret, github.client_secret, github.private_key.splitlines()[1])
    assert not any(secret in process.log.read_text() for secret in secrets for process in (server, worker))


async def test_only_the_operator_can_register_and_only_once(github, session, tmp_path):
    with without_app(github, tmp_path, "serve") as server:
        link = await link_of(session, server)
        for query in ({}, {"token": ""}, {"token": "wröng"}):
            refusal = await session.get(link.with_query(query))
            assert refusal.status == 403
            assert "state" not in await refusal.text()
        assert (await session.get(link.update_query(organization="../acme"))).status == 400
        offered = re.findall(r'name="manifest" value="([^"]*)"', await (await session.get(link)).text())
        manifests = [json.loads(html.unescape(each)) for each in offered]
        assert [manifest["public"] for manifest in manifests] == [True, False]
        assert {manifest["hook_attributes"]["url"] for manifest in manifests} == {f"{server.url}/webhook"}

        back = await visit_github(session, github, link)
        assert (await session.get(back.update_query(state=link.query["token"]))).status == 403
        assert "wrong, used, or over an hour old" in await (await session.get(back.update_query(code="x"))).text()
        assert not (tmp_path / "app.env").exists()

        assert (await session.get(back)).url.path.endswith("/installations/new")
        assert (await session.get(back)).status in (403, 404)
        assert await triages(session, github, server)
        server.process.terminate()
        await eventually(lambda: server.process.poll() is not None)
        assert server.process.returncode == 0


@pytest.mark.parametrize("disk", ["unwritable", "wiped"])
async def test_credentials_that_the_disk_may_lose_are_shown(github, session, tmp_path, request, disk):
    platform = (
        {"DATA_DIR": f"{__file__}/data", "DATABASE_URL": f"sqlite:///{tmp_path}/triage.db"}
        if disk == "unwritable"
        else {"DYNO": "web.1", "DATABASE_URL": request.getfixturevalue("postgres").create_database()}
    )
    with without_app(github, tmp_path, "serve", "--no-worker", **platform) as server:
        shown = await session.get(await visit_github(session, github, await link_of(session, server)))
        assert shown.headers["Cache-Control"] == "no-store"
        variables = fields(await shown.text())
        await report_crash(session, github, server)

    given = {"GITHUB_API_URL": github.endpoints.api_url, "DATA_DIR": str(tmp_path / "new"), **QUIET, **variables}
    assert (await asyncio.to_thread(in_process, ["doctor"], given)).returncode == 0


async def test_without_an_address_no_link_is_given(github, tmp_path):
    settings = settings_for(github, tmp_path).model_copy(update={"github_api_url": "https://github.example/api/v3"})
    async with open_context(settings) as context:
        invitation = Setup(context, "http://127.0.0.1:8080", print).invitation
    assert "Set PUBLIC_URL" in invitation
    assert "Unset GITHUB_WEBHOOK_SECRET, GITHUB_CLIENT_ID, GITHUB_CLIENT_SECRET" in invitation
    assert "token" not in invitation
