"""Running reproducers in the bot, with the real sandbox and compiler."""

import pytest

from bot.jobs import handlers
from bot.jobs.worker import Worker
from bot.repository_settings import CONFIG_PATH
from bot.services import runs
from bot.store import contents
from tests.support.crashes import WIDE_INTEGER, ZERO_UNROLL, verifier_19
from tests.support.running import start_bot


def report(crash, output=None, flag=None):
    command = f"{crash.tool} {crash.name} --cse {flag or crash.flag}"
    return f"```mlir\n{crash.text}```\n\n```\n$ {command}\n{output or crash.output}\n```"


@pytest.fixture
async def verify(bot, github, tmp_path):
    """Runs the queued reproducers in a worker that has the database, but not the App's key."""
    verifier = verifier_19()
    await runs.announce_builds(bot.database, verifier)

    async def verify():
        async with start_bot(github, tmp_path, github_app_id=None, github_private_key=None) as apart:
            await Worker(
                apart.database, handlers.verification_handlers(apart.context, verifier), 30, verifier
            ).run_until_idle()
        await bot.settle()

    return verify


async def test_the_first_comment_does_not_wait_and_is_edited_with_the_result(bot, repo, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    await bot.settle()
    [comment] = issue.bot_comments
    assert "not run" in comment.body
    await verify()
    assert issue.bot_comments == [comment]
    assert "confirmed on 19" in comment.body
    assert "--cse" not in comment.body

    issue.edit(body=report(WIDE_INTEGER).replace("@mix", "@stir"))
    await bot.settle()
    assert "not run" in comment.body


async def test_a_runs_trace_stands_in_for_a_missing_one(bot, repo, verify):
    issue = repo.open_issue("It crashes", report(ZERO_UNROLL, "Floating point exception (core dumped)"))
    await bot.settle()
    await verify()
    reading = bot.read(contents.get, bot.stored(repo, issue).id).reading
    assert "loopUnrollByFactor" in reading.failure.frames[0].function
    assert "loopUnrollByFactor" in issue.bot_comments[0].body


async def test_reduce_runs_again_until_the_issues_budget_is_spent(bot, repo, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER), by="reporter")
    for _ in range(runs.RUNS_A_DAY["issue"] + 1):
        issue.comment("/triage reduce", by="reporter")
    await bot.settle()
    await verify()
    comment, reply = issue.bot_comments
    assert "confirmed on 19" in comment.body
    assert "runs for today" in reply.body


async def test_a_tool_that_is_not_installed_is_not_run(bot, repo, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER).replace("mlir-opt", "onnx-mlir-opt"))
    await bot.settle()
    await verify()
    issue.comment("/triage reduce")
    await bot.settle()
    comment, reply = issue.bot_comments
    assert "not run" in comment.body
    assert "no toolchain" in reply.body


async def test_a_repository_can_switch_runs_off(bot, repo, verify):
    repo.push_file(CONFIG_PATH, "verification: {enabled: false}")
    await bot.settle()
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    await bot.settle()
    await verify()
    assert "not run" in issue.bot_comments[0].body
