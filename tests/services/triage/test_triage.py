"""A new issue, from webhook to label and comment."""

import pytest

from bot.core.comment.markers import TRIAGE_MARKER
from tests.support.github import faults
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, TOSA_CRASH, crash
from tests.support.running import start_bot


async def test_a_crash_gets_its_labels_and_one_comment(github, database_url, tmp_path):
    repo = github.add_repository("acme/llvm-project", labels=LLVM_LABELS)
    async with start_bot(github, tmp_path, database_url=database_url) as bot:
        issue = repo.open_issue("mlir-opt crashes", crash())
        await bot.settle()
    assert set(issue.label_names) == {"crash", "mlir:vector"}
    [comment] = issue.bot_comments
    assert comment.body.startswith(TRIAGE_MARKER)
    assert "lane < width" in comment.body
    assert "foldLaneSelect" in comment.body


async def test_the_same_crash_from_another_build_names_the_first(bot, repo):
    first = repo.open_issue("mlir-opt crashes", crash())
    other = repo.open_issue("tosa crashes", TOSA_CRASH)
    second = repo.open_issue("Abort in the folder", crash(root="/src/llvm", line=230))
    await bot.settle()
    [likely] = [line for line in second.bot_comments[0].body.splitlines() if "Likely duplicate" in line]
    assert f"#{first.number}" in likely
    assert f"#{other.number}" not in likely
    assert f"#{second.number}" not in first.bot_comments[0].body


async def test_an_original_that_arrives_late_is_still_named(bot, repo, github):
    first = repo.open_issue("mlir-opt crashes", crash())
    late = github.outbox.take()
    second = repo.open_issue("Abort in the folder", crash(root="/src/llvm"))
    await bot.settle()
    await bot.deliver(late)
    await bot.settle()
    [comment] = second.bot_comments
    assert f"#{first.number}" in comment.body


@pytest.mark.parametrize("body", [FEATURE_REQUEST, None])
async def test_no_failure_means_silence(bot, repo, github, body):
    repo.open_issue("[mlir][vector] Time each pattern", body)
    await bot.settle()
    assert not github.log.writes


async def test_an_ordinary_issue_takes_at_most_five_calls(bot, repo, github):
    repo.open_issue("mlir-opt crashes", crash())
    await bot.settle()
    assert github.log.count() <= 5


async def test_a_deleted_user_is_no_obstacle(bot, repo, github):
    issue = repo.open_issue("mlir-opt crashes", crash(), by="leaver")
    issue.comment("/triage help", by="leaver")
    github.delete_user("leaver")
    await bot.settle()
    assert len(issue.bot_comments) == 1


async def test_a_comment_accepted_on_a_dropped_connection_is_not_repeated(bot, repo, github):
    github.faults.add(faults.accept_then_drop(), "POST", r"/comments$")
    issue = repo.open_issue("mlir-opt crashes", crash())
    await bot.settle(errors_allowed=True)
    assert bot.job_errors()
    await bot.retry()
    assert len(issue.bot_comments) == 1
    assert not bot.job_errors()


async def test_a_label_removed_after_a_dropped_connection_is_not_restored(bot, repo, github):
    github.faults.add(faults.accept_then_drop(), "POST", r"/labels$", times=4)
    issue = repo.open_issue("mlir-opt crashes", crash())
    await bot.settle(errors_allowed=True)
    issue.unlabel("mlir:vector")
    await bot.retry()
    assert set(issue.label_names) == {"crash"}


async def test_a_rate_limit_holds_back_the_installations_other_jobs(bot, repo, github):
    github.faults.add(faults.secondary_limit(429, retry_after=600), "POST", r"/labels$")
    repo.open_issue("mlir-opt crashes", crash())
    await bot.settle(errors_allowed=True)
    github.log.clear()
    repo.open_issue("tosa crashes", TOSA_CRASH)
    await bot.settle(errors_allowed=True)
    assert github.log.count() == 0
    assert "waiting for GitHub's rate limit" in bot.job_errors()


async def test_a_locked_issue_is_left_without_an_error(bot, repo):
    issue = repo.open_issue("mlir-opt crashes", crash())
    issue.lock()
    await bot.settle()
    assert not issue.bot_comments


async def test_a_persons_component_label_is_not_added_to(bot, repo):
    issue = repo.open_issue("mlir-opt crashes", crash())
    issue.label("mlir:linalg")
    await bot.settle()
    assert set(issue.label_names) == {"crash", "mlir:linalg"}


async def test_a_tracker_with_no_component_labels_is_given_them(bot, github):
    repo = github.add_repository("acme/onnx-mlir", labels=["bug"])
    report = "onnx-mlir: /w/onnx-mlir/src/{}.cpp:40: void f(): Assertion `{} > 0' failed."
    first = repo.open_issue("Crash", report.format("Dialect/ONNX/ElementsAttr/Strides", "rank"))
    await bot.settle()
    second = repo.open_issue("Crash", report.format("Accelerators/NNPA/Support/Stickify", "tiles"))
    await bot.settle()
    [created] = first.label_names
    assert "elementsattr" in created.lower()
    assert len(second.label_names) == 1

    repo.delete_label(created)
    third = repo.open_issue("Crash", report.format("Dialect/ONNX/ElementsAttr/Strides", "size"))
    await bot.settle()
    assert created not in repo.label_names
    assert third.bot_comments


async def test_a_strangers_installation_is_not_served(github, tmp_path):
    allowed, stranger = (
        github.add_repository(f"{owner}/llvm-project", labels=LLVM_LABELS) for owner in ("friend", "other")
    )
    issues = [repo.open_issue("mlir-opt crashes", crash()) for repo in (allowed, stranger)]
    async with start_bot(github, tmp_path, allowed_owners="Friend") as bot:
        await bot.settle()
        assert bot.repository(stranger) is None
    assert [len(issue.bot_comments) for issue in issues] == [1, 0]
