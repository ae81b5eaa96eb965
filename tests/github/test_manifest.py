import json

import pytest
from yarl import URL

from bot.github import GitHubApp
from bot.github.errors import Gone, Unavailable
from bot.github.manifest import PERMISSIONS, convert, manifest, missing_permissions, registration_url
from tests.support.github import faults

BOT = "http://127.0.0.1"
MANIFEST = manifest(
    name="Triage",
    url=BOT,
    webhook_url=f"{BOT}/webhook",
    redirect_url=f"{BOT}/set-up",
    callback_url=f"{BOT}/signed-in",
    public=True,
)


@pytest.mark.parametrize(("organization", "owner"), [(None, "acme"), ("llvm", "llvm")])
async def test_the_registered_app_can_do_the_bots_work(github, session, organization, owner):
    github.browser_user = "maintainer"
    url = registration_url(github.endpoints, "once", organization)
    async with session.post(url, data={"manifest": json.dumps(MANIFEST)}, allow_redirects=False) as response:
        returned = URL(response.headers["Location"]).query
    registration = await convert(session, github.endpoints, returned["code"])
    assert (returned["state"], registration.owner, MANIFEST["public"]) == ("once", owner, True)
    assert "secret" not in repr(registration)
    assert "PRIVATE" not in repr(registration)

    repo = github.add_repository("acme/compiler", private=True)
    repo.push_file("settings.yml", "mode: active")
    pull_request = repo.open_pull_request("A fix")
    app = GitHubApp(session, github.endpoints, registration.app_id, registration.private_key, None)
    client = app.repository(repo.installation.id, repo.full_name)
    await client.create_comment(pull_request.number, (await client.file("settings.yml")).decode())
    assert [delivery.name for delivery in github.outbox.take()] == ["installation", "push", "issue_comment"]

    with pytest.raises(Gone, match="start again"):
        await convert(session, github.endpoints, returned["code"])


async def test_an_unused_code_stays_out_of_errors(github, session):
    github.faults.add(faults.server_error())
    with pytest.raises(Unavailable) as failure:
        await convert(session, github.endpoints, "c0de")
    assert "c0de" not in str(failure.value)


@pytest.mark.parametrize(
    ("granted", "missing"),
    [
        (PERMISSIONS, {}),
        (PERMISSIONS | {"contents": "write"}, {}),
        (PERMISSIONS | {"issues": "read"}, {"issues": "write"}),
        ({}, PERMISSIONS),
    ],
)
def test_missing_permissions(granted, missing):
    assert missing_permissions(granted) == missing
