import pytest
from yarl import URL

from tests.web.dashboard.visitors import BASE


async def begin(visitor, login="maintainer"):
    """GitHub's address, and the callback that it then sends the browser to."""
    visitor.bot.github.browser_user = login
    there = URL((await visitor.get("/auth/sign-in", allow_redirects=False)).headers["Location"])
    back = await visitor.session.get(there, allow_redirects=False)
    return there, URL(back.headers["Location"]).relative()


async def test_sign_in_uses_state_and_pkce_and_works_once(repo, visit):
    visitor = await visit()
    there, callback = await begin(visitor)
    assert (there.query["code_challenge_method"], there.query["state"]) == ("S256", callback.query["state"])
    assert "maintainer Sign out" in (await visitor.get(callback)).words
    assert (await visitor.get(callback)).status == 400


async def test_a_callback_from_another_browser_signs_nobody_in(repo, visit):
    victim, attacker = await visit(), await visit()
    _, planted = await begin(attacker, "mallory")
    assert (await victim.get(planted)).status == 400
    assert (await victim.get(planted.update_query(state=""))).status == 400
    _, own = await begin(victim)
    # With the victim's own state, the code is still bound to the attacker's verifier.
    assert (await victim.get(planted.update_query(state=own.query["state"]))).status == 403
    assert (await victim.get(BASE)).status == 401


async def test_cancelling_says_so(visit):
    visitor = await visit()
    _, callback = await begin(visitor)
    reply = await visitor.get(callback.with_query(state=callback.query["state"], error="access_denied"))
    assert "cancelled" in reply.words


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        (f"{BASE}/issues?q=lane", f"{BASE}/issues?q=lane"),
        *((wanted, "/") for wanted in ("//evil.example", "https://evil.example/repos/", "/\\evil.example")),
        ("/repos/\r\nSet-Cookie: a=b", "/"),
        ("/repos/" + "x" * 3000, "/"),
    ],
)
async def test_sign_in_returns_only_to_our_own_pages(github, visit, wanted, reached):
    visitor, address = await visit(), URL("/auth/sign-in").with_query(next=wanted)
    github.browser_user = "maintainer"
    there = (await visitor.get(address, allow_redirects=False)).headers["Location"]
    callback = URL((await visitor.session.get(there, allow_redirects=False)).headers["Location"]).relative()
    assert (await visitor.get(callback, allow_redirects=False)).headers["Location"] == reached


async def test_a_session_is_good_in_every_process_until_the_secret_changes(reports, maintainer, start):
    token = await maintainer.token()
    maintainer.bot = await start()
    reply = await maintainer.answer("accept", {"number": 1, "label": "mlir:vector"}, csrf=token)
    assert "Labelled #1 mlir:vector." in reply.words
    maintainer.bot = await start(github_client_secret="another")
    assert (await maintainer.get(BASE)).status == 401


async def test_signing_out_and_a_revoked_token_both_end_the_session(github, repo, visit):
    leaving, revoked = await visit("maintainer"), await visit("maintainer")
    await leaving.post("/auth/sign-out", base="")
    token = await revoked.token()
    github.expire_tokens()
    assert (await revoked.post("/retry", csrf=token)).status == 401
    assert [(await visitor.get(BASE)).status for visitor in (leaving, revoked)] == [401, 401]


async def test_behind_https_the_cookie_is_locked_down_and_the_host_header_is_not_trusted(start, visit):
    visitor = await visit(at=await start(public_url="https://triage.example"))
    reply = await visitor.get("/auth/sign-in", headers={"Host": "evil.example"}, allow_redirects=False)
    cookie, there = reply.headers["Set-Cookie"], URL(reply.headers["Location"])
    assert there.query["redirect_uri"] == "https://triage.example/auth/callback"
    assert all(part in cookie for part in ("__Host-", "HttpOnly", "Secure", "SameSite=Lax"))


async def test_off_loopback_sign_in_needs_the_public_address(visit):
    reply = await (await visit()).get("/auth/sign-in", headers={"Host": "triage.example"}, allow_redirects=False)
    assert (reply.status, "must set PUBLIC_URL." in reply.words) == (403, True)
