from datetime import timedelta

import pytest
from aiohttp import web
from cryptography.hazmat.primitives import serialization

from bot.github import GitHubApp
from bot.github.errors import Forbidden, Gone, Unauthorized, Uninstalled


async def test_identity(github, app):
    assert [await app.login(), await app.login()] == [github.bot_login] * 2
    assert len(github.log.calls) == 1
    details = await app.details()
    assert (details.owner, details.permissions, list(details.events)) == ("acme", github.permissions, github.events)


async def test_installations_and_their_repositories(github, app, repo):
    for number in range(120):
        github.add_repository(f"acme/tool{number}")
    other = github.add_repository("else/where").installation
    other.suspend()
    assert [(each.account, each.suspended) for each in await app.installations()] == [("acme", False), ("else", True)]
    assert (await app.installation(other.id)).suspended
    assert len(await app.installation_repositories(repo.installation.id)) == 121
    assert await app.installation_for("ACME/compiler") == repo.installation.id


async def test_not_installed(github, app):
    github.add_repository("acme/plain", install=False)
    with pytest.raises(Gone, match="not installed on acme/plain"):
        await app.installation_for("acme/plain")


async def test_an_installations_life(client, repo):
    await client.details()
    repo.installation.suspend()
    with pytest.raises(Forbidden, match="suspended"):
        await client.details()
    repo.installation.unsuspend()
    await client.details()
    repo.installation.delete()
    with pytest.raises(Uninstalled):
        await client.details()


async def test_wrong_credentials_name_the_cause(github, session):
    public = github.public_key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.PKCS1).decode()
    for key in ("", "not a key", github.private_key[:200], public):
        with pytest.raises(Unauthorized, match="private key"):
            await GitHubApp(session, github.endpoints, github.app_id, key, None).details()
    with pytest.raises(Unauthorized, match="Bad credentials"):
        await GitHubApp(session, github.endpoints, github.app_id + 1, github.private_key, None).details()


async def test_failed_deliveries_are_listed_until_they_arrive(github, app, repo, aiohttp_client):
    async def accept(request):
        return web.Response(status=202)

    receiver = web.Application()
    receiver.router.add_post("/webhook", accept)
    bot = await aiohttp_client(receiver)
    since = github.now() - timedelta(hours=1)
    with github.at(since - timedelta(hours=1)):
        github.outbox.lose()
    for _ in range(120):
        repo.open_issue("Missed")
    missed = [delivery.guid for delivery in github.outbox.pending]
    github.outbox.lose()
    failed = await app.failed_deliveries(since)
    assert [delivery.guid for delivery in failed] == missed

    await app.redeliver(failed[0].id)
    assert await github.outbox.deliver(bot) == [202]
    await app.redeliver(failed[-1].id)
    github.outbox.lose()
    assert [delivery.guid for delivery in await app.failed_deliveries(since)] == missed[1:]
