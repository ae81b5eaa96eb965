"""`.github/crash-triage.yml`, through the webhook."""

from datetime import timedelta

import pytest

from bot.repository_settings import CONFIG_PATH, Mode
from bot.store import actions
from bot.store.database import now
from tests.support.github import faults
from tests.support.reports import LLVM_LABELS, TOSA_CRASH, crash


@pytest.fixture
def configure(bot, repo):
    async def configure(text):
        repo.push_file(CONFIG_PATH, text)
        await bot.settle()

    return configure


@pytest.fixture
def report(bot, repo):
    async def report(body=None):
        issue = repo.open_issue("mlir-opt crashes", body or crash())
        await bot.settle()
        return issue

    return report


async def test_shadow_mode_writes_nothing_and_records_what_it_would_do(bot, repo, github, configure, report):
    await configure("mode: shadow")
    issue = await report()
    issue.comment("/triage help\n/triage")
    await bot.settle()
    assert not github.log.writes
    logged = {(a.kind, a.detail, a.shadow) for a in bot.read(actions.of_issue, bot.stored(repo, issue).id)}
    assert logged == {("labelled", "crash", True), ("labelled", "mlir:vector", True), ("commented", "", True)}


async def test_going_live_leaves_the_shadow_period_alone(bot, repo, github, configure, report):
    await configure("mode: shadow")
    with github.at(now() - timedelta(minutes=1)):
        earlier = await report()
    await configure("mode: active")
    earlier.comment("Same here.")
    later = await report(TOSA_CRASH)
    assert (len(earlier.bot_comments), len(later.bot_comments)) == (0, 1)


async def test_labels_only_posts_no_comment(configure, report):
    await configure("mode: labels-only")
    issue = await report()
    assert "mlir:vector" in issue.label_names
    assert not issue.bot_comments


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("labels: {map: {vector: 'mlir:memref'}}", {"crash", "mlir:memref"}),
        ("labels: {never_apply: [crash]}", {"mlir:vector"}),
        ("components: [{name: lanes, label: 'mlir:linalg', patterns: ['lane <']}]", {"crash", "mlir:linalg"}),
    ],
)
async def test_label_settings_are_obeyed(configure, report, text, expected):
    await configure(text)
    assert set((await report()).label_names) == expected


async def test_new_noise_frames_have_stored_issues_read_again(bot, repo, configure, report):
    issue = await report(crash().replace("Assertion `lane < width' failed.", ""))
    before = bot.stored(repo, issue).signature
    await configure("noise_frames: ['^foldLane']")
    assert bot.stored(repo, issue).signature not in (before, None)


async def test_a_broken_file_keeps_the_last_good_settings(bot, repo, configure, report):
    await configure("mode: labels-only")
    await configure("mode: active\nlabels:\n  target_precison: 0.9\n")
    assert bot.repository(repo).config_error.startswith("line 3: labels.target_precison: unknown key")
    issue = await report()
    assert issue.label_names and not issue.bot_comments


async def test_a_broken_first_file_means_shadow_mode_until_it_goes(bot, repo, github, configure, report):
    await configure("mode: shaddow")
    await report()
    assert not github.log.writes
    await configure(None)
    assert (await report(TOSA_CRASH)).bot_comments


async def test_an_unreadable_file_is_not_taken_for_a_missing_one(bot, github):
    github.faults.add(faults.answer(403, {"message": "Resource not accessible"}), "GET", "/contents/", times=99)
    repo = github.add_repository("acme/llvm-project", labels=LLVM_LABELS)
    repo.open_issue("mlir-opt crashes", crash())
    await bot.settle()
    assert bot.repository(repo).settings.mode is Mode.SHADOW
    assert not github.log.writes


async def test_other_pushes_cost_nothing(bot, repo, github):
    repo.push_file("README.md", "Hello")
    await bot.settle()
    assert github.log.count() == 0


async def test_a_rename_is_not_taken_for_an_unreadable_file(bot, repo, report):
    repo.push_file(CONFIG_PATH, "mode: active")
    repo.rename("compiler")
    await bot.settle(errors_allowed=True)
    await bot.retry()
    assert (await report()).bot_comments


async def test_nothing_is_written_until_a_pushed_file_has_been_read(bot, repo, github, configure):
    await configure("mode: active")
    github.faults.add(faults.server_error(502), "GET", "/contents/", times=99)
    repo.push_file(CONFIG_PATH, "mode: shadow")
    await bot.settle(errors_allowed=True)
    repo.open_issue("mlir-opt crashes", crash())
    await bot.settle(errors_allowed=True)
    assert not github.log.writes


async def test_turning_comments_on_leaves_earlier_issues_alone(bot, github, configure, report):
    await configure("mode: labels-only")
    with github.at(now() - timedelta(minutes=1)):
        earlier = await report()
    await configure("mode: active")
    earlier.comment("Same here.")
    await bot.settle()
    assert not earlier.bot_comments


async def test_a_label_that_new_settings_replace_is_taken_back(bot, configure, report):
    issue = await report()
    await configure("labels: {map: {vector: 'mlir:memref'}}")
    issue.comment("/triage")
    await bot.settle()
    assert set(issue.label_names) == {"crash", "mlir:memref"}


async def test_shadow_mode_logs_every_change_that_it_holds_back(bot, repo, github, configure, report):
    original, issue = await report(TOSA_CRASH), await report()
    await configure("mode: shadow")
    github.log.clear()
    issue.comment(f"/triage off\n/triage duplicate #{original.number}")
    await bot.settle()
    assert not github.log.writes
    assert {(a.kind, a.detail) for a in bot.read(actions.of_issue, bot.stored(repo, issue).id) if a.shadow} == {
        ("unlabelled", "crash"),
        ("unlabelled", "mlir:vector"),
        ("closed as a duplicate", f"#{original.number}"),
        ("withdrew the comment", ""),
    }

    await configure("mode: active")
    issue.comment("Same here.")
    await bot.settle()
    assert issue.is_open
    assert not any(comment.reactions for comment in issue.comments)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [("labels: {map: {vector: vécteur}}".encode("latin-1"), "UTF-8"), ("mode:\n", "has no value")],
)
async def test_a_file_that_would_be_misread_is_not_used(bot, repo, github, configure, report, saved, cause):
    await configure(saved)
    await report()
    assert cause in bot.repository(repo).config_error
    assert not github.log.writes
