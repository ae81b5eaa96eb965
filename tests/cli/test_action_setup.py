"""The Action's inputs and housekeeping: an App's token, compilers, and old caches."""

from datetime import timedelta

import pytest
from aiohttp import web

from bot.cli import action
from bot.core.errors import UserError
from bot.sandbox import toolchains
from bot.services.triage import lag
from tests.support.crashes import WIDE_INTEGER, verifier_19
from tests.support.github import faults
from tests.support.github.rest_caches import Cache
from tests.support.github.tokens import WORKFLOW_PERMISSIONS
from tests.support.needs import release
from tests.support.reports import TOSA_CRASH, crash
from tests.support.workflow import BOT, bot_comments

NOT_FOUND = faults.answer(404, {"message": "Not Found"})


@pytest.fixture
def app_token(threaded_github, tracker):
    async def viewer(request, handler):
        if "viewer" not in (await request.json())["query"]:
            return await handler(request)
        login = threaded_github.tokens.identify(request.headers["Authorization"]).login
        return web.json_response({"data": {"viewer": {"__typename": "User", "login": login}}})

    threaded_github.faults.add(viewer, "POST", "graphql", times=99)
    return threaded_github.tokens.for_installation(tracker.installation)


def test_with_an_apps_token_it_labels_as_the_app_and_knows_its_own_comment(
    workflow, tracker, threaded_github, app_token
):
    issue = tracker.open_issue("Crash", crash())
    workflow.on_last_event(APP_TOKEN=app_token)
    assert {event.actor for event in issue.events if event.kind == "labeled"} == {threaded_github.bot_login}
    (comment,) = issue.bot_comments

    threaded_github.log.clear()
    assert "Nothing to do" in workflow.on_last_event(APP_TOKEN=app_token).stdout  # An App's comment starts a run.
    assert threaded_github.log.count("GET") == 0

    issue.edit(body=TOSA_CRASH)
    workflow.on_last_event(APP_TOKEN=app_token)
    assert issue.comments == [comment]
    assert "pads.size()" in comment.body


def test_changing_to_an_apps_token_brings_no_second_comment(workflow, tracker, app_token):
    issue = tracker.open_issue("Crash", crash())
    workflow.on_last_event()
    issue.comment("Same here.")
    workflow.on_last_event(APP_TOKEN=app_token)
    assert [comment.author for comment in issue.bot_comments] == [BOT]


def test_a_404_just_after_opening_is_waited_out(workflow, tracker, threaded_github, monkeypatch):
    monkeypatch.setattr(lag, "WAITS", (0, 0))
    threaded_github.faults.add(NOT_FOUND, "GET", "/issues/1$", times=2)
    issue = tracker.open_issue("Crash", crash())
    issue.comment("/triage label bug")  # Its run displaces the one for `opened`.
    workflow.on_last_event()
    assert bot_comments(issue)
    assert "bug" in issue.label_names


def test_an_issue_that_github_does_not_show_is_not_called_triaged(workflow, tracker, threaded_github, monkeypatch):
    monkeypatch.setattr(lag, "WAITS", ())
    threaded_github.faults.add(NOT_FOUND, "GET", "/issues/1$", times=99)
    tracker.open_issue("Crash", crash())
    assert "::warning title=crash-triage::GitHub does not show #1" in workflow.on_last_event().stdout


def test_verify_without_a_sandbox_triages_and_then_fails_the_step(workflow, tracker, monkeypatch):
    def refuse(*_):
        raise UserError("bubblewrap is not installed.")

    monkeypatch.setattr(action, "open_verifier", refuse)
    issue = tracker.open_issue("Crash", crash())
    assert "bubblewrap is not installed" in workflow.on_last_event(VERIFY="true", status=1).stderr.splitlines()[-1]
    assert bot_comments(issue)


@pytest.fixture
def no_debian_compilers(monkeypatch, tmp_path):
    verifier_19()
    monkeypatch.setattr(toolchains, "SYSTEM_LIBRARIES", tmp_path)


@pytest.mark.parametrize(
    ("given", "cause"), [("", "No compiler"), ("gcc@12", "gcc"), ("/no/such/build", "/no/such/build")]
)
def test_verify_without_its_compilers_does_the_same(workflow, tracker, no_debian_compilers, given, cause):
    issue = tracker.open_issue("Crash", crash())
    assert cause in workflow.on_last_event(VERIFY="true", WANTED_TOOLCHAINS=given, status=1).stderr.splitlines()[-1]
    assert bot_comments(issue)


@pytest.mark.parametrize("as_folder", [False, True])
def test_toolchains_are_releases_or_folders(workflow, tracker, no_debian_compilers, tmp_path, as_folder):
    (releases := tmp_path / "releases").mkdir()
    if not as_folder:
        (releases / "llvm@21").symlink_to(release("llvm@21"))
    command = f"{WIDE_INTEGER.tool} {WIDE_INTEGER.name} {WIDE_INTEGER.flag}"
    issue = tracker.open_issue(
        "Crash", f"```mlir\n{WIDE_INTEGER.text}```\n```\n$ {command}\n{WIDE_INTEGER.output}\n```"
    )
    wanted = f" {release('llvm@21') if as_folder else 'llvm@21'},"
    said = workflow.on_last_event(VERIFY="true", WANTED_TOOLCHAINS=wanted, TOOLCHAINS_DIR=str(releases)).stdout
    assert ("llvm@21 is already installed" in said) != as_folder
    assert "confirmed" in bot_comments(issue)[0].body.lower()


@pytest.fixture
def caches(threaded_github):
    def add(key, hours, **details):
        made = threaded_github.now() - timedelta(hours=hours)
        threaded_github.caches.append(Cache(threaded_github.new_id(), key, made, **details))

    for run in range(28):
        add(f"crash-triage-{run}-1", hours=6 * run)
    add("crash-triage-99-1", hours=-1, ref="refs/heads/trial")
    add("crash-triage-ccache", hours=200)
    return lambda: {cache.key for cache in threaded_github.caches}


def test_only_the_newest_history_of_each_branch_is_kept(workflow, caches, monkeypatch):
    monkeypatch.setitem(WORKFLOW_PERMISSIONS, "actions", "write")
    assert "Deleted 27 old caches" in workflow.on_schedule("--tidy").stdout
    assert caches() == {"crash-triage-0-1", "crash-triage-99-1", "crash-triage-ccache"}


def test_no_history_is_kept_of_a_repository_that_turned_private(workflow, tracker, caches, monkeypatch):
    monkeypatch.setitem(WORKFLOW_PERMISSIONS, "actions", "write")
    tracker.make_private()
    workflow.on_schedule("--tidy", "--cache-private", "true")
    assert len(caches()) == 3
    workflow.on_schedule("--tidy")
    assert caches() == {"crash-triage-ccache"}


def test_a_workflow_that_may_not_delete_caches_is_told_how_to_allow_it(workflow, caches):
    assert "actions: write" in workflow.on_schedule("--tidy").stdout
    assert len(caches()) == 30
