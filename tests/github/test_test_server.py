"""The test server's own checks must be able to fail, and what it sends must look like GitHub."""

import json
import urllib.request

import pytest
from gidgethub.sansio import Event
from multidict import CIMultiDict

from tests.support import needs
from tests.support.github import contract, graphql_api, payloads

ISSUE = "/v3/repos/acme/compiler/issues/1"


@pytest.fixture
def schemas():
    needs.npm_file(contract.OPENAPI)
    needs.npm_file(contract.GRAPHQL)


@pytest.mark.parametrize(
    ("method", "path", "body", "violation"),
    [
        ("PATCH", ISSUE, {"state": "closed", "duplicate_id": 1}, "'duplicate_id' was unexpected"),
        ("PATCH", ISSUE, {"state": "shut"}, "'shut' is not one of"),
        ("POST", f"{ISSUE}/labels", {"label": ["crash"]}, "is not valid under any"),
        ("POST", f"{ISSUE}/comments", None, "no body"),
        ("GET", f"{ISSUE}/comments?perpage=100", None, "unknown query parameter 'perpage'"),
        ("GET", "/v3/repos/acme/compiler/issues?state=any", None, "'any' is not one of"),
        ("GET", f"{ISSUE}/labelz", None, "not an operation"),
        ("POST", "/graphql", {"query": "{ rateLimit { left } }"}, "Cannot query field 'left'"),
    ],
)
@pytest.mark.usefixtures("schemas", "issue")
async def test_a_request_against_the_published_schemas_is_caught(github, session, method, path, body, violation):
    headers = {"Authorization": f"Bearer {github.token_for('maintainer')}", "X-GitHub-Api-Version": "2022-11-28"}
    async with session.request(method, f"{github.url}/api{path}", json=body, headers=headers):
        assert violation in github.violations[0]
    github.violations.clear()


@pytest.mark.usefixtures("schemas")
async def test_answers_fit_the_published_schemas(repo, issue):
    comment = issue.comment("Hello")
    issue.close()  # Some fields may be null only in ways that the validator misreads, so they are given values.
    issue.label("crash")
    repo.archive_label("crash")
    for name, answer in [
        ("issue", payloads.issue(issue)),
        ("issue-comment", payloads.comment(comment)),
        ("label", payloads.label(repo, repo.find_label("crash"))),
        ("labeled-issue-event", payloads.event(repo, issue.events[-1])),
        ("minimal-repository", payloads.repository(repo)),
    ]:
        assert contract.schema_violations({"$ref": f"#/components/schemas/{name}"}, answer) == []


async def test_what_people_do_is_announced_and_signed(github, repo):
    other = github.add_repository("acme/other")
    assert [delivery.action for delivery in github.outbox.take()] == ["created", "added"]
    issue = repo.open_issue("Crash", labels=["crash"])
    issue.edit(body="Now with a trace")
    comment = issue.comment("Hm")
    comment.edit("Ah")
    comment.delete()
    repo.rename_label("crash", "bug")
    repo.delete_label("bug")
    issue.transfer(other).delete()
    repo.push_file("README", "Hello")
    repo.rename("renamed")
    repo.uninstall()
    github.ping()
    events = [
        Event.from_http(CIMultiDict(each.headers), each.body, secret=github.webhook_secret)
        for each in github.outbox.take()
    ]
    assert [(event.event, event.data.get("action")) for event in events] == [
        *(("issues", action) for action in ("opened", "labeled", "edited")),
        *(("issue_comment", action) for action in ("created", "edited", "deleted")),
        *(("label", action) for action in ("edited", "deleted")),
        *(("issues", action) for action in ("transferred", "opened", "deleted")),
        ("push", None),
        ("repository", "renamed"),
        ("installation_repositories", "removed"),
        ("ping", None),
    ]
    assert events[0].data["issue"]["body"] is None
    assert events[8].data["changes"]["new_repository"]["id"] == other.id


async def test_it_works_without_the_published_schemas(client, issue, monkeypatch):
    monkeypatch.setattr(contract, "published_openapi", lambda: None)
    monkeypatch.setattr(graphql_api, "published_graphql_schema", lambda: None)
    await client.add_labels(1, ["crash"])
    assert (await client.history.page(None)).issues[0].issue.labels == ("crash",)


def test_it_serves_synchronous_tests_from_a_thread(threaded_github):
    headers = {"Authorization": f"Bearer {threaded_github.token_for('ana')}", "X-GitHub-Api-Version": "2022-11-28"}
    with urllib.request.urlopen(urllib.request.Request(f"{threaded_github.api_url}/user", headers=headers)) as answer:
        assert json.load(answer)["login"] == "ana"
