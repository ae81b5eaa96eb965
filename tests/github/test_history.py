import math
from datetime import timedelta

import pytest

from bot.github import TokenAccess
from bot.github.errors import Forbidden, GitHubError, Gone, RateLimited, Unavailable
from bot.github.page_size import PAGES_BEFORE_GROWING, PageSize
from tests.github.conftest import LONG_AGO
from tests.support.github import faults


async def read_history(client, cursor=None, since=None):
    page = await client.history.page(cursor, since)
    return page.issues + (await read_history(client, page.cursor, since) if page.has_more else [])


def numbers(issues):
    return [past.issue.number for past in issues]


def open_many(repo, count):
    with repo.world.quietly():
        return [repo.open_issue(f"Crash {number}") for number in range(count)]


@pytest.mark.parametrize("published_schema", [True, False])
async def test_history_says_what_rest_says(github, client, repo, published_schema):
    github.validate = published_schema
    issue = repo.open_issue("Crash", None, by="gone", labels=["crash"])
    issue.comment("Triage", by=github.bot_login)
    issue.comment("Me too", by="gone")
    issue.label("mlir:vector", by=github.bot_login)
    issue.unlabel("mlir:vector")
    issue.close("not_planned")
    github.delete_user("gone")
    repo.open_pull_request("A fix")
    [past] = await read_history(client)
    assert past.issue == await client.issue(1)
    assert past.comments == await client.comments(1)
    assert past.label_events == (await client.events(1)).labels
    assert github.log.writes == []


async def test_an_empty_tracker(client):
    page = await client.history.page(None)
    assert (page.issues, page.cursor, page.has_more, page.total, page.points_remaining) == ([], None, False, 0, 4999)


async def test_a_new_process_resumes_from_a_cursor(github, session, client, repo):
    issues = open_many(repo, 130)
    first = await client.history.page(None)
    assert (numbers(first.issues), first.total, first.has_more) == (list(range(1, 101)), 130, True)
    issues[0].delete()
    access = TokenAccess(session, github.endpoints, github.token_for("ana"), None)
    last = await access.repository(0, repo.full_name).history.page(first.cursor)
    assert (numbers(last.issues), last.has_more) == (list(range(101, 131)), False)
    assert (await client.history.page(last.cursor)).cursor == last.cursor


async def test_since(github, client, repo):
    with github.at(LONG_AGO):
        issues = open_many(repo, 3)
    issues[1].comment("Still there")
    assert numbers(await read_history(client, since=LONG_AGO + timedelta(days=1))) == [2]


@pytest.mark.parametrize(("comments", "relabellings"), [(250, 0), (0, 120), (31, 120), (250, 16)])
async def test_a_long_thread_is_read_whole(github, client, issue, comments, relabellings):
    with github.quietly():
        for number in range(comments):
            issue.comment(str(number))
        for _ in range(relabellings):
            issue.label("crash")
            issue.unlabel("crash")
    [past] = await read_history(client)
    assert [comment.body for comment in past.comments] == [str(number) for number in range(comments)]
    assert [event.added for event in past.label_events] == [True, False] * relabellings


async def test_an_issue_deleted_while_it_is_read_is_left_out(github, client, repo, issue):
    async def delete_first(request, handler):
        issue.delete()
        return await handler(request)

    for number in range(40):
        issue.comment(str(number))
    repo.open_issue("Stays")
    github.faults.add(delete_first, pattern="/graphql", after=1)
    assert numbers(await read_history(client)) == [2]


async def test_deleted_comments_name_their_authors(github, client, issue):
    issue.comment("Triage", by=github.bot_login).delete(by="maintainer")
    issue.comment("Withdrawn", by=github.bot_login).delete(by=github.bot_login)
    assert (await client.history.issue(1)).deleted_comment_authors == (github.bot_login,)
    [past] = await read_history(client)
    assert (past.comments, past.deleted_comment_authors) == ([], (github.bot_login,))


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("close", 1),
        ("mark", 1),
        ("mark unmark", None),
        ("mark unmark mark", 1),
        ("close reopen", None),
        ("mark close reopen", None),
        ("mark_third mark unmark_third", 1),
        ("close_foreign", None),
        ("close_private", None),
        ("mark mark_private", None),
        ("mark_pull_request", None),
    ],
)
async def test_duplicate_links(github, client, repo, steps, expected):
    first, second, third = open_many(repo, 3)
    targets = {
        "": first,
        "third": third,
        "pull_request": repo.open_pull_request("A fix"),
        "foreign": github.add_repository("llvm/upstream").open_issue("Also number 1"),
        "private": github.add_repository("secret/fork", private=True).open_issue("Hidden"),
    }
    actions = {
        "close": second.close_as_duplicate,
        "mark": second.mark_duplicate,
        "unmark": second.unmark_duplicate,
        "reopen": lambda _: second.reopen(),
    }
    for step in steps.split():
        action, _, target = step.partition("_")
        actions[action](targets[target])
    assert [past.marks.original for past in await read_history(client)] == [None, expected, None]
    assert (await client.history.issue(2)).marks.original == expected


async def test_pages_shrink_when_github_times_out(github, app, client, repo):
    open_many(repo, 150)
    github.graphql_times_out_above = 30
    assert numbers(await read_history(client)) == list(range(1, 151))
    statuses = [call.status for call in github.log.calls if call.path.endswith("/graphql")]
    assert statuses.count(502) < statuses.count(200)
    next_jobs_client = app.repository(repo.installation.id, repo.full_name)
    github.graphql_times_out_above = math.inf
    assert len((await next_jobs_client.history.page(None)).issues) <= 35


@pytest.mark.parametrize("kind", [{"type": "RESOURCE_LIMITS_EXCEEDED"}, {}])
async def test_partial_data_is_never_taken_as_whole(github, client, issue, kind):
    issues = {"totalCount": 1, "nodes": [], "pageInfo": {"hasNextPage": False, "endCursor": None}}
    partial = faults.answer(200, {"data": {"repository": {"issues": issues}}, "errors": [{"message": "Heavy", **kind}]})
    github.faults.add(partial, pattern="/graphql")
    assert numbers(await read_history(client)) == [1]
    github.faults.add(partial, pattern="/graphql", times=math.inf)
    with pytest.raises(Unavailable, match="Heavy"):
        await client.history.page(None)


async def test_a_rate_limit_with_status_200(github, client, issue):
    github.faults.add(faults.graphql_limit(reset_in=600), pattern="/graphql")
    with pytest.raises(RateLimited) as limited:
        await client.history.page(None)
    assert limited.value.retry_after == pytest.approx(600, abs=10)
    assert (await client.issue(1)).id == issue.id


@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (faults.graphql_secondary_limit(retry_after=90), 90),
        (faults.graphql_secondary_limit(retry_after=90, message="Slow down"), 90),
        (faults.graphql_secondary_limit(), 60),
    ],
)
async def test_a_secondary_limit_with_status_200_draws_no_more_queries(github, client, issue, fault, wait):
    github.faults.add(fault, pattern="/graphql", times=math.inf)
    for _ in range(2):
        with pytest.raises(RateLimited) as limited:
            await client.history.page(None)
        assert limited.value.retry_after == pytest.approx(wait, abs=10)
    assert github.log.count("POST", "graphql") == 1
    await client.create_comment(1, "REST is limited separately")


async def test_a_size_that_worked_is_kept(github, client, repo):
    open_many(repo, 500)
    github.graphql_times_out_above = 35
    assert numbers(await read_history(client)) == list(range(1, 501))
    assert [call.status for call in github.log.calls].count(502) == 1


def test_a_larger_size_is_tried_now_and_then_and_given_up_for_the_last_good_one():
    size = PageSize()
    size.failed()
    good = size.issues
    for _ in range(PAGES_BEFORE_GROWING):
        size.worked()
    assert size.issues > good
    size.failed()
    assert size.issues == good
    for _ in range(PAGES_BEFORE_GROWING * 5):
        size.worked()
    assert size.issues == 100


@pytest.mark.parametrize("kind", ["INTERNAL", "NOT_FOUND", "FORBIDDEN"])
@pytest.mark.parametrize("broken", [{1}, {3, 4}, {6}])
async def test_an_issue_that_is_always_null_is_passed_over(github, client, repo, kind, broken):
    issues = open_many(repo, 6)
    github.graphql_nulls = {(issues[number - 1].id, "title"): kind for number in broken}
    assert numbers(await read_history(client)) == sorted({*range(1, 7)} - broken)
    github.graphql_nulls = {}
    assert len((await client.history.page(None)).issues) == 6


async def test_an_issue_that_is_null_for_a_while_is_not_lost(github, client, repo):
    async def mend(request, handler):
        github.graphql_nulls = {}
        return await handler(request)

    github.graphql_nulls = {(open_many(repo, 3)[0].id, "title"): "INTERNAL"}
    github.faults.add(mend, pattern="/graphql", after=2)
    assert numbers(await read_history(client)) == [1, 2, 3]


async def test_a_token_that_may_read_no_issue_is_refused(github, client, repo):
    github.graphql_nulls = {(issue.id, "title"): "FORBIDDEN" for issue in open_many(repo, 3)}
    with pytest.raises(Forbidden):
        await client.history.page(None)


async def test_a_null_without_an_error(github, client, issue):
    issues = {"total": 1, "nodes": [None], "pageInfo": {"hasNextPage": True, "endCursor": "7"}}
    github.faults.add(faults.answer(200, {"data": {"repository": {"issues": issues}}}), pattern="/graphql")
    page = await client.history.page(None)
    assert (page.issues, page.unreadable, page.cursor) == ([], 1, "7")


async def test_a_broken_comment_does_not_pass_for_a_deleted_issue(github, client, repo, issue):
    again = repo.open_issue("Again")
    again.mark_duplicate(issue)
    github.graphql_nulls = {(again.comment("Me too").id, "body"): "NOT_FOUND"}
    assert (await client.history.issue(2)).marks.original == 1


def undefined(field):
    error = {"message": f"No {field}", "path": ["fragment Whole", field], "extensions": {"code": "undefinedField"}}
    return faults.answer(200, {"errors": [error]})


async def test_a_server_with_an_older_schema(github, client, repo, issue):
    repo.open_issue("Again").mark_duplicate(issue)
    github.faults.add(undefined("duplicateOf"), pattern="/graphql")
    assert [past.marks.original for past in await read_history(client)] == [None, 1]
    assert b"duplicateOf" not in github.log.calls[-1].body
    github.faults.add(undefined("stateReason"), pattern="/graphql")
    with pytest.raises(GitHubError, match="No stateReason"):
        await client.history.page(None)


async def test_a_wrong_address_does_not_pass_for_a_deleted_issue(github, client, issue):
    github.faults.add(faults.answer(404, {"message": "Not Found"}), pattern="/graphql")
    with pytest.raises(GitHubError, match="no GraphQL API") as failure:
        await client.history.issue(1)
    assert not isinstance(failure.value, Gone)


async def test_what_does_not_exist(app, client, repo):
    with pytest.raises(Gone):
        await client.history.issue(7)
    with pytest.raises(Gone, match="acme/missing"):
        await app.repository(repo.installation.id, "acme/missing").history.page(None)
    with pytest.raises(GitHubError, match="valid cursor"):
        await client.history.page("nonsense")
