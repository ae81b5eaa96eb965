"""Rechecking old issues in the background, on real releases."""

import asyncio
import threading
from dataclasses import replace

from bot import app
from bot.core.runs.findings import Finding
from bot.repository_settings import CONFIG_PATH
from bot.services import runs
from bot.services.backlog.findings import unanswered
from bot.services.backlog.recheck import ask_for_rechecks, pool_of
from bot.store import footprints
from bot.store import runs as stored_runs
from tests.support.backlog import OTHER_LOCK, planner, queued_rechecks, recheck_on, releases, report
from tests.support.crashes import EXTERNAL_FUNCTION, FOREIGN_INTRINSIC
from tests.support.running import eventually


def findings(bot, old):
    return {number: found.finding for number, found in bot.read(unanswered, bot.repository(old.repo).id).items()}


def runs_made(bot, old):
    return {n: bot.read(stored_runs.of_issue, bot.stored(old.repo, i).id) for n, i in old.repo.issues.items()}


async def test_each_new_build_runs_only_what_it_has_not_and_nothing_is_posted(bot, github, old):
    await recheck_on(bot, releases(19, 21))
    # One release may pass a bad access by luck.
    assert findings(bot, old) == {2: Finding.STILL, 3: Finding.SAME, 4: Finding.BACK, 5: Finding.SAME}
    before = runs_made(bot, old)

    await recheck_on(bot, releases(19, 21, 22))
    assert findings(bot, old) == {1: Finding.GONE, 2: Finding.STILL, 3: Finding.SAME, 4: Finding.BACK, 5: Finding.GONE}
    after = runs_made(bot, old)
    assert {run.build.series for n in after for run in after[n][len(before[n]) :]} == {"22"}
    assert [run.exit_code for run in after[1] if run.build.series == "22"] == [0, 0, 0]

    await recheck_on(bot, releases(19, 21, 22))
    assert runs_made(bot, old) == after
    assert not github.log.calls


async def test_workers_with_different_builds_share_an_issue_and_run_nothing_twice(bot, old):
    await recheck_on(bot, releases(19, 21), releases(21, 22))
    assert findings(bot, old)[1] is Finding.GONE
    made = [(run.build.series, run.doubt) for run in runs_made(bot, old)[2]]
    assert len(made) == len(set(made))


async def test_the_days_budget_stops_it_and_the_open_issues_come_first(bot, old):
    bot.context = replace(bot.context, settings=bot.context.settings.model_copy(update={"rechecks_a_day": 4}))
    await recheck_on(bot, releases(19))
    assert [number for number, made in runs_made(bot, old).items() if made] == [1, 2, 3, 5]


async def test_it_starts_nothing_while_a_new_report_runs(bot, old, monkeypatch):
    verifier, release, examined = releases(19), threading.Event(), []
    examine = verifier.examine

    def held(session, reported, candidates, known, **options):
        examined.append(candidates[0].files)
        release.wait(60)
        return examine(session, reported, candidates, known, **options)

    monkeypatch.setattr(verifier, "examine", held)
    await runs.announce_builds(bot.database, verifier)
    await bot.database.write(ask_for_rechecks)
    await planner(bot).run_until_idle()
    old.repo.open_issue("New", report(EXTERNAL_FUNCTION, "func.func private @new(i8)\n"))
    await bot.settle()
    worker = app.create_worker(bot.context, verifier, verify_only=True)
    working = asyncio.create_task(worker.run_until_idle())
    await eventually(lambda: examined)
    await worker._start_jobs()
    assert len(queued_rechecks(bot)) == 5
    assert [list(files.values()) for files in examined] == [["func.func private @new(i8)\n"]]
    release.set()
    await working
    assert not queued_rechecks(bot)


async def test_a_comment_that_is_already_there_is_updated(bot, repo):
    await runs.announce_builds(bot.database, verifier := releases(19))
    issue = repo.open_issue("Dead values", report(EXTERNAL_FUNCTION))
    await bot.settle()
    await app.create_worker(bot.context, verifier, verify_only=True).run_until_idle()
    await bot.settle()
    [comment] = issue.bot_comments
    assert "not on" not in comment.body
    await recheck_on(bot, releases(19, 21, 22))
    assert issue.bot_comments == [comment]
    assert "not on 21 and 22" in comment.body


async def test_a_new_report_is_told_of_the_old_one_that_its_input_crashes_with(bot, rechecked):
    words = f"`llc a.ll -mtriple=x86_64` crashes on\n```llvm\n{OTHER_LOCK.replace('drop', 'free')}```"
    issue = rechecked.repo.open_issue("Nothing in common", words)
    await bot.settle()
    await runs.announce_builds(bot.database, verifier := releases(19, 21, 22))
    await app.create_worker(bot.context, verifier, verify_only=True).run_until_idle()
    await bot.settle()
    assert "**Same bug as** #2 (open): both inputs crash `22.1" in issue.bot_comments[0].body
    assert "#3" not in issue.bot_comments[0].body
    issue.comment("/triage not-duplicate #2")
    await bot.settle()
    assert "#2" not in issue.bot_comments[0].body


async def test_an_edit_ends_a_finding_and_brings_another_recheck(bot, rechecked):
    rechecked.fixed.edit(body=report(FOREIGN_INTRINSIC))
    await bot.settle()
    assert 1 not in findings(bot, rechecked)
    await recheck_on(bot, releases(19, 21, 22))
    assert findings(bot, rechecked)[1] is Finding.STILL
    rechecked.fixed.delete()
    await bot.settle()
    assert (1 not in findings(bot, rechecked), findings(bot, rechecked)[2]) == (True, Finding.STILL)


async def test_a_recheck_brings_no_first_comment_to_an_old_report_without_a_trace(bot, repo):
    issue = repo.open_issue("Crash", f"`llc a.ll -mtriple=x86_64` crashes on\n```llvm\n{OTHER_LOCK}```")
    issue.created_at = issue.created_at.replace(year=2024, day=1)
    await bot.settle()
    await recheck_on(bot, releases(19))
    assert bot.read(unanswered, bot.repository(repo).id)[1].finding is Finding.STILL
    issue.comment("Any news?")
    await bot.settle()
    assert (issue.bot_comments, list(issue.label_names)) == ([], [])
    issue.comment("/triage")
    await bot.settle()
    assert "**Confirmed**" in issue.bot_comments[0].body


async def test_an_issue_is_still_due_if_verification_was_off_at_its_turn(bot, old):
    await runs.announce_builds(bot.database, verifier := releases(19))
    await bot.database.write(ask_for_rechecks)
    await planner(bot).run_until_idle()
    old.repo.push_file(CONFIG_PATH, "verification: {enabled: false}")
    await bot.settle()
    await app.create_worker(bot.context, verifier, verify_only=True).run_until_idle()
    due = bot.read(footprints.unchecked, bot.repository(old.repo).id, pool_of(list(verifier.builds())))
    assert [number for number, _ in due] == [1, 2, 3, 5, 4]
