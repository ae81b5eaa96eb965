import pytest

from bot.repository_settings import CONFIG_PATH
from bot.store import actions
from bot.web.dashboard import access
from tests.support.github import faults
from tests.support.reports import LLVM_LABELS, crash
from tests.support.upstreams import backfill_upstream
from tests.web.dashboard.conftest import NO_APP
from tests.web.dashboard.visitors import BASE, CHANGES, POSTS, READS

MISSING = "/repos/acme/llvm-projekt"
ACCEPT = {"answer": "accept", "item": '{"number": 1, "label": "mlir:vector"}'}


@pytest.fixture
async def private(bot, repo, reports):
    repo.make_private()
    await bot.settle()


def decisions(bot, repo, issue):
    return [action for action in bot.read(actions.of_issue, bot.stored(repo, issue).id) if action.kind == "decided"]


def test_these_tests_know_every_route(bot):
    paths = {route.resource.canonical for route in bot.client.app.router.routes()}
    of_repository = {path.removeprefix("/repos/{owner}/{name}").replace("{number}", "1") for path in paths}
    elsewhere = {"/", "/webhook", "/healthz", "/metrics", "/static", "/repos/{rest}"}
    assert of_repository - {*READS, *POSTS} == elsewhere | {"/auth/sign-in", "/auth/callback", "/auth/sign-out"}


async def test_nothing_is_open_without_signing_in_even_to_loopback(reports, visit):
    visitor = await visit()
    replies = [await visitor.get(base + path) for base in (BASE, MISSING) for path in READS]
    replies += [await visitor.post(path, csrf="x", **ACCEPT) for path in POSTS]
    assert {(reply.status, reply.words) for reply in replies} == {(401, (await visitor.get("/")).words)}
    for path in ("/", "/healthz", "/metrics"):
        reply = await visitor.get(path)
        assert (reply.status, "acme" in reply.text) == (200, False)


async def test_to_a_stranger_a_private_repository_looks_like_a_missing_one(private, visit):
    stranger = await visit("stranger")
    missing = await stranger.get(MISSING)
    replies = [await stranger.get(BASE + path) for path in [*READS, "/issues?page=x", "/nothing"]]
    replies += [await stranger.post(path, **ACCEPT) for path in POSTS]
    assert {(reply.status, reply.text) for reply in replies} == {(404, missing.text)}
    for path in ("/", "/?format=json", "/?format=csv"):
        assert "acme" not in (await stranger.get(path)).text


@pytest.mark.parametrize("is_private", [True, False])
async def test_a_reader_sees_every_page_and_changes_nothing(bot, repo, reports, visit, is_private):
    if is_private:
        repo.set_role("rita", "read")
        repo.make_private()
        await bot.settle()
    reader = await visit("rita")
    replies = [await reader.get(BASE + path) for path in READS]
    assert {(reply.status, "data-change" in reply.text) for reply in replies} == {(200, False)}
    assert {(await reader.post(path, **ACCEPT)).status for path in CHANGES} == {403}
    assert "Assertion failed" in (await reader.post("/try", body=crash())).words
    assert not decisions(bot, repo, reports[0])


async def test_the_role_is_checked_at_each_change(bot, repo, reports, visit):
    repo.set_role("tess", "triage")
    tess = await visit("tess")
    assert (await tess.answer("accept", {"number": 2, "label": "mlir:tosa"})).status == 200
    repo.set_role("tess", "read")
    assert (await tess.post("/answers", **ACCEPT)).status == 403
    assert [[action.actor for action in decisions(bot, repo, issue)] for issue in reports[:2]] == [[], ["tess"]]


async def test_read_access_is_asked_about_again_soon(private, repo, visit, start, monkeypatch):
    assert access.RECHECK_SECONDS <= 300
    monkeypatch.setattr(access, "RECHECK_SECONDS", 0)
    repo.set_role("rita", "read")
    rita = await visit("rita", at=await start())
    assert (await rita.get(BASE)).status == 200
    repo.set_role("rita", None)
    assert (await rita.get(BASE)).status == 404


async def test_a_repository_that_goes_private_is_hidden_at_once(bot, repo, reports, visit):
    stranger = await visit("stranger")
    assert (await stranger.get(BASE)).status == 200
    repo.make_private()
    await bot.settle()
    assert (await stranger.get(BASE)).status == 404


async def test_access_goes_by_id_and_not_by_name(private, github, repo, visit):
    with github.quietly():
        repo.rename("moved")
        github.add_repository("acme/llvm-project").set_role("mallory", "admin")
    assert (await (await visit("mallory")).get(BASE)).status == 404


async def test_a_role_in_one_repository_reaches_no_other(bot, github, repo, reports, maintainer, visit):
    action = (await maintainer.post("/answers", **ACCEPT, back=f"{BASE}/review")).values("action")[0]
    github.add_repository("acme/other").set_role("otto", "admin")
    await bot.settle()
    reply = await (await visit("otto")).post("/undo", base="/repos/acme/other", action=action)
    assert "cannot be undone" in reply.words
    assert decisions(bot, repo, reports[0])[0].undo


@pytest.mark.parametrize(("public", "status"), [(False, 404), (True, 200)])
async def test_an_import_is_private_unless_it_was_called_public(bot, load, maintainer, public, status):
    load(bot, public=public)
    assert (await maintainer.get(BASE)).status == status
    assert (await maintainer.post("/answers", **ACCEPT)).status in (403, 404)


async def test_an_upstream_that_went_private_is_named_nowhere(bot, github, repo, visit):
    upstream = github.add_repository("acme/upstream", labels=LLVM_LABELS)
    upstream.open_issue("Seen first up here", crash())
    repo.push_file(CONFIG_PATH, "upstreams: [acme/upstream]")
    await bot.settle()
    repo.open_issue("Lane select", crash())
    await bot.settle()
    stranger = await visit("stranger")

    async def mentions():
        pages = [await stranger.get(BASE + path) for path in READS] + [await stranger.post("/try", body=crash())]
        return sum("acme/upstream" in page.text or "up here" in page.text for page in pages)

    assert await mentions() == 2
    upstream.make_private()
    await bot.settle()
    assert await mentions() == 0


async def test_every_post_needs_the_sessions_own_token(bot, repo, reports, maintainer, visit):
    anothers = await (await visit("maintainer")).token()
    for path in [*(BASE + path for path in POSTS), "/auth/sign-out"]:
        for token in ({}, {"csrf": ""}, {"csrf": "\u00e9"}, {"csrf": anothers}):
            assert (await maintainer.send("POST", path, data=ACCEPT | token)).status == 403
        assert (await maintainer.send("POST", path, json=ACCEPT)).status == 403
    assert {(await maintainer.get(BASE + path, params=ACCEPT)).status for path in CHANGES} == {404}
    assert not decisions(bot, repo, reports[0])


async def test_when_github_cannot_say_nothing_is_shown(private, github, maintainer):
    token = await maintainer.token()
    github.faults.add(faults.primary_limit(403, 600), "GET", "/user/installations", times=9)
    reply = await maintainer.post("/answers", csrf=token, **ACCEPT)
    assert (reply.status, "Lane" in reply.text) == (503, False)


@pytest.mark.parametrize("name", ["github_client_id", "github_client_secret"])
async def test_an_app_without_sign_in_settings_says_so(reports, start, visit, name):
    visitor = await visit(at=await start(**{name: None}))
    for path in ["/", "/auth/sign-in", *(BASE + path for path in READS)]:
        reply = await visitor.get(path)
        assert (reply.status, f"must set {name.upper()}." in reply.words, "acme" in reply.text) == (403, True, False)


async def test_with_no_app_the_local_operator_sees_and_changes_everything(bot, load, start, visit):
    load(bot)
    operator = await visit(at=await start(**NO_APP))
    assert {(await operator.get(BASE + path)).status for path in READS} == {200}
    assert (await operator.send("POST", f"{BASE}/answers", data=ACCEPT)).status == 403
    reply = await operator.answer("reject", {"number": 1, "label": "crash"}, back=f"{BASE}/issues/1")
    assert "local decided unlabel crash" in reply.words
    for host in ("localhost", "localhost:9000", "127.0.0.1:80", "[::1]:8080"):
        assert (await operator.get(BASE, headers={"Host": host})).status == 200


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        ({"host": "0.0.0.0"}, {}),
        ({"public_url": "https://triage.example"}, {}),
        *(({}, {"Host": host}) for host in ("evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "[")),
        *(({}, {name: "x"}) for name in ("Forwarded", "X-Forwarded-For", "x-forwarded-host", "X-Real-IP", "Via")),
    ],
)
async def test_with_no_app_nobody_else_sees_anything(bot, load, start, visit, settings, headers):
    load(bot, public=True)
    visitor = await visit(at=await start(**NO_APP, **settings))
    replies = [await visitor.get(path, headers=headers) for path in ["/", *(BASE + path for path in READS)]]
    replies += [await visitor.send("POST", BASE + path, headers=headers) for path in POSTS]
    assert {(reply.status, "No GitHub App is set up" in reply.text) for reply in replies} == {(403, True)}


async def test_an_upstream_without_the_app_is_shown_only_while_it_is_public(
    bot, github, repo, visit, start, monkeypatch
):
    upstream = github.add_repository("llvm/upstream", labels=LLVM_LABELS, install=False)
    upstream.open_issue("Seen first up here", crash())
    await backfill_upstream(bot, upstream)
    repo.push_file(CONFIG_PATH, "upstreams: [llvm/upstream]")
    await bot.settle()
    repo.open_issue("Lane select", crash())
    await bot.settle()
    monkeypatch.setattr(access, "RECHECK_SECONDS", 0)
    stranger = await visit("stranger", at=await start())

    async def mentions():
        pages = [await stranger.get(path) for path in ("/repos/llvm/upstream/issues/1", f"{BASE}/issues/1", "/?page=1")]
        pages.append(await stranger.post("/try", body=crash()))
        return sum(page.status == 200 and "llvm/upstream" in page.text for page in pages)

    assert await mentions() == 4
    upstream.make_private()
    assert await mentions() == 0


async def test_only_triagers_are_told_of_a_comment_that_cannot_be_taken_back(bot, repo, maintainer, visit):
    issue = repo.open_issue("mlir-opt crashes", crash(function="foldSecretProject"))
    await bot.settle()
    issue.lock()
    issue.edit(body=crash())
    await bot.settle()
    link = f"#issuecomment-{issue.bot_comments[0].id}"
    assert link in (await maintainer.get(BASE)).text
    assert link not in (await (await visit("stranger")).get(BASE)).text
    issue.bot_comments[0].delete()
    await bot.settle()
    assert link not in (await maintainer.get(BASE)).text
