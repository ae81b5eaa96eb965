from datetime import timedelta

import pytest

from bot.github.errors import Forbidden, GitHubError, Gone, Moved, Rejected, Uninstalled
from bot.github.models import GitHubIssue, GitHubRepository
from tests.github.conftest import LONG_AGO
from tests.support.github import faults

SETTINGS = ".github/crash-triage.yml"


async def test_details(client, repo):
    repo.make_private()
    repo.archive()
    expected = GitHubRepository(
        id=repo.id, full_name="acme/compiler", private=True, archived=True, default_branch="main"
    )
    assert await client.details() == expected


async def test_issue(github, client, repo):
    closed_at = LONG_AGO + timedelta(days=1)
    with github.at(LONG_AGO):
        issue = repo.open_issue("Título", "本文", by="ana", labels=["crash"])
    with github.at(closed_at):
        issue.comment("Seen too")
        issue.close("not_planned")
        issue.lock()
    assert await client.issue(issue.number) == GitHubIssue(
        id=issue.id,
        number=1,
        title="Título",
        body="本文",
        author="ana",
        is_open=False,
        state_reason="not_planned",
        locked=True,
        labels=("crash",),
        comment_count=1,
        created_at=LONG_AGO,
        updated_at=closed_at,
        closed_at=closed_at,
    )


async def test_a_null_body_and_a_deleted_user(github, client, repo):
    issue = repo.open_issue("Empty", None, by="gone", labels=["crash"])
    issue.comment("Hello", by="gone")
    github.delete_user("gone")
    read = await client.issue(1)
    assert (read.body, read.author) == ("", None)
    assert [comment.author for comment in await client.comments(1)] == [None]
    assert [event.actor for event in (await client.events(1)).labels] == [None]


async def test_a_comments_life(github, client, issue):
    created = await client.create_comment(1, "First")
    assert created.author == github.bot_login
    await client.update_comment(created.id, "Second")
    await client.react(created.id, "+1")
    await client.react(created.id, "+1")
    assert [(each.body, each.reactions) for each in issue.comments] == [("Second", [(github.bot_login, "+1")])]
    assert await client.reactors(created.id) == {github.bot_login}
    await client.delete_comment(created.id)
    await client.delete_comment(created.id)
    assert issue.comments == []
    with pytest.raises(Gone):
        await client.update_comment(created.id, "Third")


async def test_comment_size(client, issue):
    await client.create_comment(1, "é" * 65_536)
    with pytest.raises(Rejected, match="65,537"):
        await client.create_comment(1, "x" * 65_537)
    with pytest.raises(Rejected, match="cannot be blank"):
        await client.create_comment(1, " ")


async def test_long_lists_are_read_whole(client, repo, issue):
    for number in range(230):
        issue.comment(str(number))
        issue.label(f"label {number}")
    assert [comment.body for comment in await client.comments(1)] == [str(number) for number in range(230)]
    assert len((await client.events(1)).labels) == 230
    assert len(await client.labels()) == 232


@pytest.mark.parametrize(
    "name", ["area/mlir", "good first issue", "🐛 bug", "c++", "100%", "a?b#c", "{x}", "%2F", "a;b"]
)
async def test_label_names_survive_the_address(client, issue, name):
    await client.add_labels(1, [name, "crash"])
    assert issue.label_names == [name, "crash"]
    await client.remove_label(1, name)
    await client.remove_label(1, name)
    assert issue.label_names == ["crash"]


@pytest.mark.parametrize("name", ["", ".", ".."])
async def test_a_name_that_would_address_all_labels_is_refused(github, client, issue, name):
    with pytest.raises(Rejected):
        await client.remove_label(1, name)
    assert github.log.writes == []


async def test_adding_no_labels_asks_nothing(github, client, issue):
    await client.add_labels(1, [])
    assert github.log.calls == []


async def test_label_events(github, client, issue):
    await client.add_labels(1, ["CRASH"])
    issue.close()
    issue.unlabel("crash", by="maintainer")
    events = [(event.name, event.added, event.actor) for event in (await client.events(1)).labels]
    assert events == [("crash", True, github.bot_login), ("crash", False, "maintainer")]


async def test_creating_labels(client, repo):
    await client.create_label("Crash", "Exists in another case")
    await client.create_label("tosa", "long " * 50)
    assert repo.label_names == ["crash", "mlir:vector", "tosa"]
    assert (await client.labels())[-1].description == "long " * 20
    with pytest.raises(Rejected, match="name invalid"):
        await client.create_label("x" * 51, "")


async def test_archived_labels(client, repo, issue):
    repo.archive_label("crash")
    assert {label.name: label.archived for label in await client.labels()} == {"crash": True, "mlir:vector": False}
    with pytest.raises(Rejected, match="archived"):
        await client.add_labels(1, ["crash"])


async def test_updated_issues_go_past_the_depth_of_page_numbers(github, client, repo):
    with github.quietly():
        with github.at(LONG_AGO):
            repo.open_issue("Untouched")
            touched = repo.open_issue("Touched")
        touched.close()
        for _ in range(1050):
            repo.open_issue("New")
        repo.open_pull_request("A fix")
    issues = await client.updated_issues(LONG_AGO + timedelta(days=1))
    assert [issue.number for issue in issues] == list(range(2, 1054))
    assert [issue.number for issue in issues if issue.is_pull_request] == [1053]


async def test_closing_as_a_duplicate_and_reopening(client, repo, issue):
    second = repo.open_issue("Again")
    with pytest.raises(Rejected):
        await client.close_as_duplicate(2, issue.number)
    await client.close_as_duplicate(2, issue.id)
    assert (second.state_reason, (await client.history.issue(2)).marks.original) == ("duplicate", 1)
    await client.reopen(2)
    assert (second.is_open, (await client.history.issue(2)).marks.original) == (True, None)


@pytest.mark.parametrize(
    ("role", "base", "expected"),
    [
        (None, None, False),
        ("read", None, False),
        ("triage", None, True),
        ("write", None, True),
        ("maintain", None, True),
        ("admin", None, True),
        ("gardener", "triage", True),
        ("auditor", "read", False),
    ],
)
async def test_roles(client, repo, role, base, expected):
    repo.set_role("tess", role, base=base)
    assert await client.can_triage("Tess") is expected


async def test_a_deleted_user_cannot_triage(github, client):
    github.delete_user("maintainer")
    assert not await client.can_triage("maintainer")


@pytest.mark.parametrize("content", [b"mode: shadow # \xe9\n" * 20, b"", None], ids=["plain", "empty", "missing"])
async def test_file(client, repo, content):
    repo.push_file(SETTINGS, content)
    assert await client.file(SETTINGS) == content


@pytest.mark.parametrize(
    ("spoil", "error"),
    [
        (lambda github, repo: repo.push_file(SETTINGS, "#" * (2**20 + 1)), GitHubError),
        (lambda github, repo: repo.push_file(f"{SETTINGS}/inside", ""), GitHubError),
        (lambda github, repo: (repo.make_private(), github.permissions.pop("contents")), Forbidden),
        (lambda github, repo: repo.installation.delete(), Uninstalled),
        (lambda github, repo: repo.rename("other"), Moved),
        (lambda github, repo: github.faults.add(faults.answer(410, {}), "GET"), Gone),
    ],
    ids=["too large", "a folder", "no permission", "uninstalled", "renamed", "410"],
)
async def test_an_unreadable_file_is_not_a_missing_one(github, client, repo, spoil, error):
    spoil(github, repo)
    with pytest.raises(error):
        await client.file(SETTINGS)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda github, issue: issue.delete(), Gone),
        (lambda github, issue: issue.repository.delete(), Gone),
        (lambda github, issue: issue.transfer(github.add_repository("acme/other")), Moved),
        (lambda github, issue: issue.repository.rename("renamed"), Moved),
        (lambda github, issue: issue.lock(), Forbidden),
        (lambda github, issue: issue.repository.archive(), Forbidden),
        (lambda github, issue: issue.repository.uninstall(), Forbidden),
        (lambda github, issue: issue.repository.installation.suspend(), Forbidden),
    ],
    ids=["deleted", "repository deleted", "transferred", "renamed", "locked", "archived", "removed", "suspended"],
)
async def test_a_write_that_cannot_happen_never_looks_done(github, client, issue, change, error):
    change(github, issue)
    with pytest.raises(error):
        await client.create_comment(1, "Hello")
    with pytest.raises(error):
        await client.add_labels(1, ["crash"])
    assert not any(repository.comments for repository in github.repositories.values())


async def test_details_tell_a_rename_from_a_transfer(github, client, repo, issue):
    issue.transfer(github.add_repository("acme/other"))
    with pytest.raises(Moved) as moved:
        await client.issue(1)
    assert moved.value.location.endswith("/repos/acme/other/issues/1")
    assert (await client.details()).full_name == "acme/compiler"
    repo.rename("renamed")
    assert (await client.details()).full_name == "acme/renamed"


@pytest.mark.parametrize("name", ["compiler", "acme/", "/compiler", "acme/compiler/issues", "acme/.."])
async def test_a_bad_repository_name_is_refused(app, name):
    with pytest.raises(GitHubError, match="name"):
        app.repository(1, name)
