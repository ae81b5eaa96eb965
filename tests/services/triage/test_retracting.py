"""Text that leaves a thread leaves the bot's comments and files, whatever else has to wait."""

import pytest

from bot.repository_settings import CONFIG_PATH
from bot.services.triage.budget import MAX_CHANGES
from tests.support.github import faults
from tests.support.reports import TOSA_CRASH, crash

SECRET = "projectNightjar"
CLEAN = crash()
LEAKY = CLEAN.replace("%a", f"%{SECRET}")


@pytest.fixture
async def issue(bot, repo, github):
    opened = repo.open_issue("mlir-opt crashes", LEAKY)
    await bot.settle()
    assert is_posted(opened)
    github.log.clear()
    return opened


def is_posted(issue, text=SECRET):
    return any(text in comment.body for comment in issue.bot_comments)


async def test_past_the_issues_budget_it_is_taken_back_once(bot, issue, github):
    for number in range(MAX_CHANGES):
        issue.edit(body=LEAKY.replace("lane < width", f"lane < {number}"))
        await bot.settle(errors_allowed=True)
    assert bot.job_errors()
    github.log.clear()
    for body in (CLEAN, TOSA_CRASH, CLEAN):
        issue.edit(body=body)
        await bot.settle(errors_allowed=True)
        assert not is_posted(issue)
    assert len(github.log.writes) == len(issue.bot_comments) == 1


@pytest.mark.parametrize("body", [CLEAN, "Never mind."], ids=["part", "all"])
async def test_in_shadow_mode_it_is_taken_back_and_nothing_new_is_said(bot, repo, issue, body):
    issue.comment("/triage explain")
    await bot.settle()
    labelled = issue.label_names
    repo.push_file(CONFIG_PATH, "mode: shadow")
    await bot.settle()
    issue.edit(body=body)
    await bot.settle()
    assert not is_posted(issue)
    assert issue.label_names == labelled
    issue.edit(body=TOSA_CRASH)
    await bot.settle()
    assert not is_posted(issue, "foldLaneSelect")
    assert not is_posted(issue, "foldPadAmounts")


async def test_in_shadow_mode_other_changes_write_nothing(bot, repo, issue, github):
    repo.push_file(CONFIG_PATH, "mode: shadow")
    await bot.settle()
    issue.edit(body=f"Hello! This is on 19.1.7.\n\n{LEAKY}")
    issue.unlabel("mlir:vector")
    await bot.settle()
    issue.comment("/triage off")
    await bot.settle()
    assert not github.log.writes


async def test_it_is_taken_back_before_any_other_write(bot, issue, github):
    github.faults.add(faults.answer(422, {"message": "No"}), "POST", "/labels", times=9)
    issue.edit(body=TOSA_CRASH)
    await bot.settle(errors_allowed=True)
    assert not is_posted(issue)


async def test_a_comment_that_cannot_be_edited_is_deleted(bot, issue, github):
    github.faults.add(faults.answer(403, {"message": "Locked"}), "PATCH", "/comments/")
    issue.edit(body=CLEAN)
    await bot.settle()
    assert not is_posted(issue)


@pytest.mark.parametrize("remove", [lambda issue: issue.delete(), lambda issue: issue.edit(body=CLEAN)])
async def test_it_leaves_the_databases_files_on_a_quiet_server(bot, issue, tmp_path, remove):
    remove(issue)
    await bot.settle()
    assert [file.name for file in tmp_path.glob("triage.db*") if SECRET.encode() in file.read_bytes()] == []
