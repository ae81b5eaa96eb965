import asyncio
import contextlib
import math

import aiohttp
import pytest

from bot.github import GitHubApp, TokenAccess, connection
from bot.github.errors import Forbidden, GitHubError, Moved, RateLimited, Unauthorized, Unavailable
from tests.support.github import GitHub, faults

ISSUE = r"/issues/1$"
COMMENTS = r"/comments$"
OUTAGES = {
    "500": faults.server_error(500),
    "503 in JSON": faults.answer(503, {"message": "No server is currently available"}),
    "520": faults.server_error(520),
    "dropped": faults.drop(),
}


@pytest.mark.parametrize("fault", OUTAGES.values(), ids=OUTAGES)
async def test_a_short_outage_is_ridden_out(github, client, issue, fault):
    github.faults.add(fault, "GET", ISSUE, times=3)
    assert (await client.issue(1)).title == issue.title


@pytest.mark.parametrize("fault", OUTAGES.values(), ids=OUTAGES)
async def test_a_long_outage_is_raised(github, client, issue, fault):
    github.faults.add(fault, "POST", "/labels$", times=math.inf)
    with pytest.raises(Unavailable):
        await client.add_labels(1, ["crash"])
    assert github.log.count("POST", "/labels$") == connection.ATTEMPTS


async def test_a_time_out(github, client, issue, monkeypatch):
    await client.issue(1)
    monkeypatch.setattr(connection, "TIMEOUT", aiohttp.ClientTimeout(total=0.02))
    github.faults.add(faults.delay(30), times=math.inf)
    with pytest.raises(Unavailable, match="timed out"):
        await client.issue(1)


async def test_a_failed_page_is_read_again_alone(github, client, issue):
    for number in range(250):
        issue.comment(str(number))
    github.faults.add(faults.server_error(), "GET", COMMENTS, after=1)
    assert len(await client.comments(1)) == 250
    assert github.log.count("GET", COMMENTS) == 4


@pytest.mark.parametrize("fault", [faults.accept_then_drop(), faults.accept_then(faults.server_error())])
async def test_a_comment_that_may_exist_is_not_sent_again(github, client, issue, fault):
    github.faults.add(fault, "POST", COMMENTS)
    with pytest.raises(Unavailable):
        await client.create_comment(1, "Once")
    assert len(issue.comments) == 1


async def test_other_writes_are_safe_to_send_again(github, client, repo, issue):
    second, comment = repo.open_issue("Again"), issue.comment("Old", by=github.bot_login)
    for write in (
        client.create_label("tosa", ""),
        client.add_labels(1, ["tosa", "crash"]),
        client.remove_label(1, "crash"),
        client.delete_comment(comment.id),
        client.close_as_duplicate(2, issue.id),
    ):
        github.faults.add(faults.accept_then_drop(), pattern="/repos/")
        await write
    assert (issue.label_names, issue.comments, second.duplicate_of) == (["tosa"], [], issue)
    assert len(github.log.writes) == 10


@pytest.mark.parametrize("status", [403, 429])
async def test_a_short_rate_limit_is_slept_through_even_by_a_comment(github, client, issue, status):
    github.faults.add(faults.secondary_limit(status, retry_after=1), "POST", COMMENTS)
    await client.create_comment(1, "Once")
    assert [call.status for call in github.log.writes] == [status, 201]


@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (faults.secondary_limit(403, retry_after=90), 90),
        (faults.secondary_limit(429, retry_after=90), 90),
        (faults.secondary_limit(403), 60),
        (faults.secondary_limit(429), 60),
        (faults.primary_limit(403, reset_in=1800), 1800),
        (faults.primary_limit(429, reset_in=1800), 1800),
        (faults.answer(429, "<html>Slow down</html>"), 60),
        (
            faults.answer(422, {"message": "Validation Failed", "errors": [{"message": "was submitted too quickly"}]}),
            60,
        ),
    ],
)
async def test_a_long_rate_limit_is_raised(github, client, issue, fault, wait):
    github.faults.add(fault, "POST", COMMENTS)
    with pytest.raises(RateLimited) as limited:
        await client.create_comment(1, "Later")
    assert limited.value.retry_after == pytest.approx(wait, abs=10)
    assert len(github.log.writes) == 1


async def test_the_wait_grows_while_github_names_none(github, client, issue):
    async def wait():
        await client.issue(1)
        github.faults.add(faults.secondary_limit(), "POST", COMMENTS)
        with pytest.raises(RateLimited) as limited:
            await client.create_comment(1, "Later")
        return limited.value.retry_after

    assert [await wait() for _ in range(6)] == [60, 120, 240, 480, 960, 960]
    await client.create_comment(1, "Now")
    assert await wait() == 60


async def test_a_stated_wait_holds_back_that_installations_requests_only(github, app, client, issue):
    other = github.add_repository("else/where")
    github.faults.add(faults.primary_limit(), "GET", ISSUE)
    for _ in range(3):
        with pytest.raises(RateLimited):
            await client.issue(1)
    assert github.log.count("GET", ISSUE) == 1
    assert (await client.history.issue(1)).marks.original is None
    assert (await app.repository(other.installation.id, other.full_name).details()).id == other.id


async def test_the_last_request_of_a_quota_succeeds(session):
    async with GitHub(hourly_quota=1) as github:
        github.add_repository("acme/compiler").open_issue("Only")
        client = TokenAccess(session, github.endpoints, github.token_for("ana"), None).repository(0, "acme/compiler")
        assert (await client.issue(1)).title == "Only"
        with pytest.raises(RateLimited):
            await client.comments(1)


async def test_an_issue_about_rate_limits_is_not_one(client, repo):
    repo.open_issue("RATE_LIMITED", '{"errors": [{"type": "RATE_LIMITED"}]} secondary rate limit')
    assert (await client.issue(1)).title == (await client.history.page(None)).issues[0].issue.title


async def test_writes_are_paced_and_quota_is_reported(client, repo, issue, throttle):
    await client.issue(1)
    await client.history.issue(1)
    assert throttle.writes == []
    await client.add_labels(1, ["crash"])
    id = repo.installation.id
    assert throttle.writes == [id]
    assert throttle.quotas == [(id, "core", 4999, 5000), (id, "graphql", 4999, 5000), (id, "core", 4998, 5000)]


async def test_one_token_serves_all_requests_until_it_is_refused(github, client, issue):
    await asyncio.gather(*(client.issue(1) for _ in range(10)))
    assert github.log.count("POST", "/access_tokens") == 1
    github.expire_tokens()
    await asyncio.gather(client.history.issue(1), *(client.create_comment(1, "Hello") for _ in range(9)))
    assert (github.log.count("POST", "/access_tokens"), len(issue.comments)) == (2, 9)


async def test_a_token_is_renewed_only_once(github, client, issue):
    github.faults.add(faults.answer(401, {"message": "Bad credentials"}), "GET", times=math.inf)
    with pytest.raises(Unauthorized, match="Bad credentials"):
        await client.issue(1)
    assert github.log.count("GET") == 2


async def test_an_old_token_is_replaced_before_it_is_refused(github, session, repo, monkeypatch):
    monkeypatch.setattr("bot.github.app.INSTALLATION_TOKEN_REUSE", 0)
    app = GitHubApp(session, github.endpoints, github.app_id, github.private_key, None)
    for _ in range(2):
        await app.installation_repositories(repo.installation.id)
    assert github.log.count("POST", "/access_tokens") == 2


async def test_a_workflow_token_writes_to_its_own_repository_only(github, session, repo, issue):
    github.add_repository("acme/other").open_issue("Elsewhere")
    access = TokenAccess(session, github.endpoints, github.workflow_token(repo), None)
    assert (await access.repository(0, "acme/compiler").create_comment(1, "Hi")).author == await access.login()
    with pytest.raises(Forbidden):
        await access.repository(0, "acme/other").create_comment(1, "Hi")


async def test_a_refused_personal_token_is_not_tried_again_or_shown(github, session, repo):
    with pytest.raises(Unauthorized) as refused:
        await TokenAccess(session, github.endpoints, "ghp_secret", None).repository(0, repo.full_name).details()
    assert len(github.log.calls) == 1
    assert "ghp_secret" not in str(refused.value)


async def test_no_token_goes_to_another_server(github, client, issue):
    async with GitHub() as elsewhere:
        target = f"{elsewhere.api_url}/user"
        github.faults.add(faults.answer(200, [], {"Link": f'<{target}>; rel="next"'}), "GET", COMMENTS)
        with pytest.raises(GitHubError, match="not the configured GitHub"):
            await client.comments(1)
        github.faults.add(faults.answer(301, {}, {"Location": target}), "GET", times=2)
        with pytest.raises(GitHubError, match="not the configured GitHub"):
            await client.details()
        with pytest.raises(Moved):
            await client.issue(1)
        assert elsewhere.log.calls == []


@pytest.mark.parametrize("body", ["<html>Sign in to the proxy</html>", {"number": 1}, None])
async def test_an_answer_of_the_wrong_shape_is_an_error(github, client, issue, body):
    github.faults.add(faults.answer(200, body), "GET", times=2)
    with pytest.raises(GitHubError, match="Issue"):
        await client.issue(1)
    with pytest.raises(GitHubError, match="Comment"):
        await client.comments(1)


@pytest.mark.parametrize("seed", range(3))
async def test_reading_before_writing_gives_one_comment_whatever_fails(github, client, repo, seed):
    issues = [repo.open_issue(f"Crash {number}") for number in range(20)]
    github.faults.at_random(seed=seed, rate=0.4, choices=[*OUTAGES.values(), faults.accept_then_drop()])
    waiting = list(issues)
    while waiting:
        with contextlib.suppress(Unavailable):
            number = waiting[-1].number
            if not await client.comments(number):
                await client.create_comment(number, "Triage")
            await client.add_labels(number, ["crash"])
            waiting.pop()
    assert {(len(issue.comments), *issue.label_names) for issue in issues} == {(1, "crash")}
    assert sum(call.faulted for call in github.log.calls) > 20
