from dataclasses import replace

import pytest
from aiohttp import web
from yarl import URL

from bot.github.errors import Unauthorized, Unavailable
from bot.github.signin import SignIn

CALLBACK = "http://127.0.0.1/signed-in"


@pytest.fixture
def signin(github, session):
    return SignIn(session, github.endpoints, github.client_id, github.client_secret)


async def authorize(session, attempt):
    async with session.post(attempt.url, data={"login": "tess"}, allow_redirects=False) as response:
        return URL(response.headers["Location"]).query


async def test_signing_in(session, signin):
    attempt = signin.begin(CALLBACK)
    assert attempt.verifier not in attempt.url
    assert attempt.state != signin.begin(CALLBACK).state
    returned = await authorize(session, attempt)
    assert returned["state"] == attempt.state
    grant = await signin.exchange(returned["code"], attempt.verifier, CALLBACK)
    assert await signin.login(grant.token) == "tess"
    assert grant.token not in repr(grant)
    with pytest.raises(Unauthorized, match="incorrect or expired"):
        await signin.exchange(returned["code"], attempt.verifier, CALLBACK)


async def test_a_code_is_useless_without_its_verifier(session, signin):
    returned = await authorize(session, signin.begin(CALLBACK))
    with pytest.raises(Unauthorized):
        await signin.exchange(returned["code"], signin.begin(CALLBACK).verifier, CALLBACK)


async def test_a_wrong_client_secret_is_named(github, session):
    with pytest.raises(Unauthorized, match="client secret"):
        await SignIn(session, github.endpoints, github.client_id, "wrong").exchange("code", "verifier", CALLBACK)


async def test_an_outage_is_not_a_refusal(github, session, aiohttp_server):
    async def fail(request):
        raise web.HTTPBadGateway

    broken = web.Application()
    broken.router.add_post("/login/oauth/access_token", fail)
    endpoints = replace(github.endpoints, web_url=str((await aiohttp_server(broken)).make_url("/")))
    with pytest.raises(Unavailable):
        await SignIn(session, endpoints, "id", "secret").exchange("code", "verifier", CALLBACK)


async def test_what_a_person_may_see_and_triage(github, signin):
    roles = {"a/reads": "read", "a/triages": "triage", "a/hidden": None, "b/writes": "write", "c/suspended": "admin"}
    for name, role in roles.items():
        github.add_repository(name, private=True).set_role("tess", role)
    github.names["c/suspended"].installation.suspend()
    visible = await signin.repositories(github.token_for("tess"))
    assert {each.full_name: each.permissions.can_triage for each in visible} == {
        "a/reads": False,
        "a/triages": True,
        "b/writes": True,
    }
    assert await signin.repositories(github.token_for("stranger")) == []


async def test_an_expired_token(github, signin):
    token = github.token_for("tess")
    github.expire_tokens()
    with pytest.raises(Unauthorized):
        await signin.repositories(token)
