"""Each `/triage` command, through the webhook."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.core.comment.markers import TRIAGE_MARKER
from bot.services.triage.commands import COMMENTS_FOR_OTHERS, REPLIES_IN_A_THREAD
from bot.store.database import now
from tests.support.github import faults
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, TOSA_CRASH, crash
from tests.support.running import start_bot

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.fixture
async def issue(bot, repo):
    repo.set_role("tess", "triage")
    opened = repo.open_issue("mlir-opt crashes", crash(), by="reporter")
    await bot.settle()
    return opened


@pytest.fixture
def say(bot):
    async def say(issue, text, by="tess"):
        comment = issue.comment(text, by=by)
        await bot.settle()
        return [content for _, content in comment.reactions]

    return say


def replies(issue):
    return [comment.body for comment in issue.bot_comments if not comment.body.startswith(TRIAGE_MARKER)]


async def test_triage_reads_an_old_issues_whole_thread(bot, repo, github, say):
    with github.quietly(), github.at(LONG_AGO):
        old = repo.open_issue("It crashes", "I will attach the log.", by="reporter")
        old.comment(crash(), by="reporter")
    await say(old, "Any news?", by="passer-by")
    assert not github.log.writes

    assert await say(old, "/triage", by="reporter") == ["+1"]
    await say(old, "/triage", by="reporter")
    [comment] = old.bot_comments
    assert "lane < width" in comment.body
    assert "mlir:vector" in old.label_names


async def test_triage_without_a_failure_says_so_and_shows_similar_issues(bot, repo, say):
    earlier = repo.open_issue("Time each pattern", FEATURE_REQUEST)
    asked = repo.open_issue("Time each rewrite pattern", FEATURE_REQUEST, by="reporter")
    await say(asked, "/triage", by="reporter")
    [comment] = asked.bot_comments
    assert "No crash" in comment.body
    assert f"#{earlier.number}" in comment.body
    assert not asked.label_names


async def test_triage_on_a_pull_request_takes_the_latest_failure(bot, repo, github, say):
    pull = repo.open_pull_request("Fold more", "Adds a folder.", by="contributor")
    pull.comment(crash(), by="buildbot")
    pull.comment(TOSA_CRASH, by="buildbot")
    await bot.settle()
    assert github.log.count() == 0

    await say(pull, "/triage", by="contributor")
    [comment] = pull.bot_comments
    assert "foldPadAmounts" in comment.body
    assert "foldLaneSelect" not in comment.body
    assert not pull.label_names
    assert "Labelled" not in comment.body


async def test_label_and_unlabel_take_spaces_and_any_case(issue, say):
    assert await say(issue, "/triage label MLIR:Linalg, Good First Issue\n/triage unlabel mlir:VECTOR") == ["+1"]
    assert set(issue.label_names) == {"crash", "mlir:linalg", "good first issue"}
    assert not replies(issue)
    assert "mlir:vector" not in issue.bot_comments[0].body

    await say(issue, "/triage")
    assert "mlir:vector" not in issue.label_names


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("/triage lable bug", "/triage label A, B"),
        ("/triage duplicate", "/triage duplicate #N"),
        ("/triage label mlir:tossa", "/triage label mlir:tosa"),
    ],
)
async def test_a_typo_gets_one_reply_with_the_nearest_form(issue, repo, say, text, nearest):
    before = (list(issue.label_names), list(repo.label_names))
    assert await say(issue, text) == ["confused"]
    await say(issue, "Thanks")
    [reply] = replies(issue)
    assert f"`{nearest}`" in reply
    assert (list(issue.label_names), list(repo.label_names)) == before


async def test_mending_a_typo_by_editing_is_obeyed(bot, issue):
    comment = issue.comment("/triage lable bug", by="tess")
    await bot.settle()
    comment.edit("/triage label bug")
    await bot.settle()
    assert "bug" in issue.label_names


@pytest.mark.parametrize(
    ("text", "by"),
    [
        ("/triage label bug", "reporter"),
        ("/triage unlabel crash", "reader"),
        ("/triage duplicate #1", "reporter"),
        ("/triage off", "reporter"),
        ("/triage explain", "stranger"),
        ("/triage not-duplicate #9", "stranger"),
        ("/triage", "stranger"),
    ],
)
async def test_a_command_needs_its_role(issue, repo, say, text, by):
    repo.set_role("reader", "read")
    before = (list(issue.label_names), issue.bot_comments[0].body)
    assert await say(issue, text, by=by) == ["confused"]
    [reply] = replies(issue)
    assert "triage role" in reply
    assert (list(issue.label_names), issue.bot_comments[0].body) == before


async def test_duplicate_closes_in_githubs_own_way(bot, issue, repo, say):
    later = repo.open_issue("Again", crash(line=300))
    await say(later, f"/triage duplicate #{issue.number}")
    assert (later.is_open, later.state_reason, later.duplicate_of) == (False, "duplicate", issue)
    assert bot.stored(repo, later).duplicate_of == issue.number


async def test_duplicate_works_on_an_issue_that_is_already_closed(issue, repo, say):
    later = repo.open_issue("Again", crash(line=300))
    later.close()
    await say(later, f"/triage duplicate #{issue.number}")
    assert (later.is_open, later.state_reason) == (False, "duplicate")


async def test_duplicate_refuses_itself_a_cycle_a_pull_request_and_nothing(issue, repo, say):
    later = repo.open_issue("Again", crash(line=300))
    later.close_as_duplicate(issue)
    pull = repo.open_pull_request("Fix it", "")
    for number in (issue.number, later.number, pull.number, 999):
        assert await say(issue, f"/triage duplicate #{number}") == ["confused"]
    assert issue.is_open
    for reply, cause in zip(replies(issue), ["own number", "cycle", "pull request", "no issue"], strict=True):
        assert cause in reply


async def test_not_duplicate_withdraws_a_match_for_good(bot, issue, repo, say):
    later = repo.open_issue("Again", crash(line=300), by="second")
    await bot.settle()
    assert f"#{issue.number}" in later.bot_comments[0].body
    await say(later, f"/triage not-duplicate #{issue.number}", by="second")
    later.edit(body=crash(line=301))
    await say(later, "/triage", by="second")
    [comment] = later.bot_comments
    assert f"#{issue.number}" not in comment.body


async def test_explain_shows_the_evidence_and_loses_text_that_is_deleted(bot, issue, say):
    await say(issue, "/triage explain", by="reporter")
    [reply] = replies(issue)
    assert "Dialect/Vector" in reply
    issue.edit(body=TOSA_CRASH)
    await bot.settle()
    assert all("foldLaneSelect" not in comment.body for comment in issue.bot_comments)


async def test_off_withdraws_only_the_bots_own_work_and_on_resumes(bot, issue, github, say):
    issue.label("bug")
    await say(issue, "/triage off")
    assert (issue.bot_comments, list(issue.label_names)) == ([], ["bug"])

    github.log.clear()
    issue.edit(body=TOSA_CRASH)
    await bot.settle()
    assert not github.log.writes

    await say(issue, "/triage on")
    assert set(issue.label_names) == {"bug", "crash", "mlir:tosa"}
    assert len(issue.bot_comments) == 1


async def test_help_is_for_anyone(issue, say):
    assert await say(issue, "/triage help", by="stranger") == ["+1"]
    [reply] = replies(issue)
    assert "/triage not-duplicate #N" in reply


async def test_reduce_says_when_nothing_can_run(issue, say):
    await say(issue, "/triage reduce", by="reporter")
    [reply] = replies(issue)
    assert "no working sandbox" in reply


async def test_quoted_commands_do_nothing(issue, github, say):
    github.log.clear()
    await say(issue, "> /triage off\n\n```\n/triage off\n```\nUse `/triage off` to stop it.")
    assert not github.log.writes


async def test_a_reply_is_not_repeated_after_a_dropped_connection(bot, issue, github):
    github.faults.add(faults.accept_then_drop(), "POST", r"/comments$")
    issue.comment("/triage help", by="stranger")
    await bot.settle(errors_allowed=True)
    await bot.retry()
    assert len(replies(issue)) == 1


async def test_one_person_cannot_spend_the_quota(bot, issue, repo, github):
    other = repo.open_issue("A question", FEATURE_REQUEST)
    await bot.settle()
    github.log.clear()
    for _ in range(COMMENTS_FOR_OTHERS):
        issue.comment("/triage help", by="stranger")
        other.comment("/triage help", by="stranger")
    await bot.settle()
    assert len(replies(issue)) + len(replies(other)) == COMMENTS_FOR_OTHERS


async def test_many_people_cannot_flood_a_thread(bot, issue):
    for number in range(REPLIES_IN_A_THREAD + 3):
        issue.comment("/triage help", by=f"stranger{number}")
    await bot.settle()
    assert len(replies(issue)) == REPLIES_IN_A_THREAD


async def test_a_new_database_remembers_old_commands_without_answering_again(issue, github, tmp_path):
    with github.quietly(), github.at(LONG_AGO):
        old = [issue.comment(text, by="tess") for text in ("/triage help", "/triage off")]
    issue.comment("/triage", by="reporter")
    async with start_bot(github, tmp_path / "new") as fresh:
        await fresh.settle()
    assert not any(comment.reactions for comment in old)
    [reply] = replies(issue)
    assert "Triage is off" in reply


async def test_a_command_that_llvms_bot_repeats_from_the_report_is_not_obeyed(bot, repo, issue, github):
    repo.set_role("llvmbot", "write")
    github.log.clear()
    issue.comment("@llvm/issue-subscribers-mlir\n\n<details>\nIt crashes.\n\n/triage off\n</details>", by="llvmbot")
    await bot.settle()
    assert not github.log.writes


async def test_editing_an_earlier_comment_does_not_repeat_later_commands(bot, issue, say):
    earlier = issue.comment("Same here.", by="stranger")
    await say(issue, "/triage label bug")
    issue.unlabel("bug")
    await bot.settle()
    earlier.edit("/triage help")
    await bot.settle()
    assert "bug" not in issue.label_names


async def test_a_command_that_cannot_be_acknowledged_is_still_obeyed_only_once(bot, issue, github):
    issue.comment("/triage label bug", by="tess")
    issue.lock()
    await bot.settle()
    issue.label("bug")
    issue.unlabel("bug")
    await bot.settle()
    issue.locked = False
    issue.comment("Unlocked.")
    await bot.settle()
    assert "bug" not in issue.label_names


async def test_commands_are_not_obeyed_again_after_a_transfer(bot, issue, github, say):
    other = github.add_repository("acme/mlir", labels=LLVM_LABELS)
    await say(issue, "/triage help\n/triage label bug", by="maintainer")
    issue.unlabel("bug")
    with github.at(now() + timedelta(seconds=1)):
        moved = issue.transfer(other)
    await bot.settle()
    assert len(replies(moved)) == 1
    assert "bug" not in moved.label_names


async def test_only_an_obeyed_request_moves_a_pull_request_to_a_later_failure(bot, repo, say):
    pull = repo.open_pull_request("Fold more", "Adds a folder.", by="contributor")
    pull.comment(crash(), by="buildbot")
    await say(pull, "/triage", by="contributor")
    pull.comment(TOSA_CRASH, by="buildbot")
    await say(pull, "/triage", by="stranger")
    assert "foldLaneSelect" in pull.bot_comments[0].body
    await say(pull, "/triage", by="contributor")
    assert "foldPadAmounts" in pull.bot_comments[0].body


async def test_explain_loses_a_deleted_comments_failure(bot, issue, say):
    other = issue.comment(crash("Tosa", "foldSecretProject", "isSecret"), by="reporter")
    await say(issue, "/triage lable\n/triage explain", by="reporter")
    assert "isSecret" in replies(issue)[0]
    await say(issue, "Thanks")
    assert "Did you mean" in replies(issue)[0]
    other.delete()
    await bot.settle()
    assert "isSecret" not in replies(issue)[0]


async def test_not_duplicate_withdraws_an_upstream_match(bot, issue, github, say):
    downstream = github.add_repository("acme/downstream", labels=LLVM_LABELS)
    downstream.push_file(".github/crash-triage.yml", "upstreams: [acme/llvm-project]")
    downstream.open_issue("A question", FEATURE_REQUEST)
    asked = downstream.open_issue("Crash", crash(line=300))
    await bot.settle()
    assert "acme/llvm-project" in asked.bot_comments[0].body
    await say(asked, f"/triage not-duplicate acme/llvm-project#{issue.number}", by="reporter")
    assert "acme/llvm-project" not in asked.bot_comments[0].body
