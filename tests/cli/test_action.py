import json
from datetime import timedelta

import pytest

from bot.app import open_database
from bot.services.action import history
from bot.store import models, repositories
from tests.support.commands import as_process
from tests.support.crashes import WIDE_INTEGER, verifier_19
from tests.support.github import faults
from tests.support.reports import FEATURE_REQUEST, TOSA_CRASH, crash
from tests.support.workflow import BOT, bot_comments


def long_ago(github):
    return github.at(github.now() - timedelta(days=30))


def fill(github, tracker, count):
    with long_ago(github), github.quietly():
        for number in range(count):
            tracker.open_issue(f"Question {number}", "How do I build this?")


def pages_read(github):
    return sum(b"query History" in call.body for call in github.log.calls)


def test_with_no_cache_it_triages_and_keeps_one_comment_through_edits(workflow, tracker, threaded_github):
    workflow.launch = as_process
    issue = tracker.open_issue("Crash", crash())
    assert "::warning title=crash-triage::There is no cached history" in workflow.on_last_event().stdout
    assert "mlir:vector" in issue.label_names
    (comment,) = bot_comments(issue)

    issue.label("mlir:memref", by=BOT)  # Another workflow's.
    issue.edit(body=TOSA_CRASH)
    workflow.on_last_event()
    assert bot_comments(issue) == [comment]
    assert "pads.size()" in comment.body
    assert {name for name in issue.label_names if name.startswith("mlir:")} == {"mlir:tosa", "mlir:memref"}
    assert pages_read(threaded_github) == 0
    assert not workflow.cache.exists()


def test_duplicates_come_from_the_cache_and_from_what_came_after_it(workflow, tracker, threaded_github):
    workflow.launch = as_process
    with long_ago(threaded_github):
        cached = tracker.open_issue("Fold crash", crash())
    workflow.on_schedule()
    assert threaded_github.log.writes == []
    saved = (workflow.cache / "triage.db").read_bytes()

    later = tracker.open_issue("Pad crash", TOSA_CRASH)
    for original, report in ((cached, crash(root="/src")), (later, TOSA_CRASH)):
        issue = tracker.open_issue("Another crash", report)
        assert "::warning" not in workflow.on_last_event().stdout
        assert f"#{original.number}" in bot_comments(issue)[0].body
    assert bot_comments(cached) == bot_comments(later) == []
    assert (workflow.cache / "triage.db").read_bytes() == saved


def test_history_is_read_over_several_runs_and_never_by_an_event(workflow, tracker, threaded_github):
    fill(threaded_github, tracker, 130)
    assert "Read 100 of 130" in workflow.on_schedule("--minutes", "0").stdout
    tracker.open_issue("Crash", crash())
    workflow.on_last_event()
    assert pages_read(threaded_github) == 1
    assert "Read 131 of 131" in workflow.on_schedule().stdout
    assert pages_read(threaded_github) == 2


def test_an_event_catches_up_only_so_far_and_triages_if_it_cannot(workflow, tracker, threaded_github, monkeypatch):
    workflow.on_schedule()
    monkeypatch.setattr(history, "CATCH_UP_PAGES", 1)
    for number in range(110):
        tracker.open_issue(f"Question {number}", "How do I build this?")
    workflow.on_last_event()
    assert pages_read(threaded_github) == 2

    threaded_github.faults.add(faults.answer(403, {"message": "Not now"}), "POST", "graphql")
    issue = tracker.open_issue("Crash", crash())
    assert "latest issues are not searched" in workflow.on_last_event().stdout
    assert len(bot_comments(issue)) == 1


def test_a_scheduled_run_stops_at_the_rate_limit_and_keeps_its_pages(workflow, tracker, threaded_github):
    fill(threaded_github, tracker, 130)
    threaded_github.faults.add(faults.primary_limit(403, 3000), "POST", "graphql", after=1)
    assert "The next run goes on" in workflow.on_schedule().stdout
    assert "Read 130 of 130" in workflow.on_schedule().stdout


def test_an_answered_command_is_not_obeyed_again(workflow, tracker):
    issue = tracker.open_issue("Idea", FEATURE_REQUEST)
    issue.comment("/triage label bug")
    workflow.on_last_event()
    assert issue.label_names == ["bug"]

    issue.unlabel("bug")
    workflow.rerun()
    issue.comment("/triage help")
    workflow.on_last_event()
    assert issue.label_names == []
    assert len(bot_comments(issue)) == 1


def test_the_last_waiting_run_does_the_work_of_those_that_github_cancelled(workflow, tracker):
    issue = tracker.open_issue("Crash", crash())
    commands = [issue.comment("/triage label bug"), issue.comment("/triage off", by="stranger")]
    issue.comment("I see this too.", by="stranger")
    workflow.on_last_event()
    assert {"bug", "mlir:vector"} <= set(issue.label_names)
    assert [command.reactions for command in commands] == [[(BOT, "+1")], [(BOT, "confused")]]


def test_an_edited_command_is_obeyed_only_if_it_changed(workflow, tracker):
    issue = tracker.open_issue("Idea", FEATURE_REQUEST)
    command = issue.comment("/triage label bgu")
    command.reactions.append((BOT, "confused"))
    command.edit("/triage label bug")
    workflow.on_last_event()
    assert issue.label_names == ["bug"]

    issue.unlabel("bug")
    command.edit("Looks like a defect.\n\n/triage label bug")
    workflow.on_last_event()
    assert issue.label_names == []


def test_a_deleted_comment_stays_deleted_until_somebody_asks(workflow, tracker):
    issue = tracker.open_issue("Crash", crash())
    workflow.on_last_event()
    bot_comments(issue)[0].delete(by="maintainer")
    issue.edit(title="Crash in the canonicalizer")
    workflow.on_last_event()
    assert bot_comments(issue) == []

    issue.comment("/triage")
    workflow.on_last_event()
    assert len(bot_comments(issue)) == 1


def test_triage_stays_off_and_takes_back_no_other_workflows_label(workflow, tracker):
    issue = tracker.open_issue("Crash", crash())
    workflow.on_last_event()
    issue.label("mlir:memref", by=BOT)
    issue.comment("/triage off")
    workflow.on_last_event()
    issue.edit(body=TOSA_CRASH)
    workflow.on_last_event()
    assert (bot_comments(issue), issue.label_names) == ([], ["mlir:memref"])

    issue.comment("/triage on")
    workflow.on_last_event()
    assert len(bot_comments(issue)) == 1


def test_an_edit_that_removes_the_failure_takes_back_the_comment_and_every_label(workflow, tracker):
    issue = tracker.open_issue("Crash", crash())
    workflow.on_last_event()
    assert len(issue.label_names) > 1
    issue.edit(title="Idea", body=FEATURE_REQUEST)
    workflow.on_last_event()
    assert (bot_comments(issue), issue.label_names) == ([], [])


def test_an_answer_that_was_asked_for_outlives_later_events(workflow, tracker):
    issue = tracker.open_issue("Idea", FEATURE_REQUEST)
    issue.comment("/triage")
    workflow.on_last_event()
    (answer,) = bot_comments(issue)
    issue.comment("Thanks.")
    workflow.on_last_event()
    assert bot_comments(issue) == [answer]


def test_an_old_issue_and_its_old_commands_are_left_alone(workflow, tracker, threaded_github):
    with long_ago(threaded_github):
        issue = tracker.open_issue("Crash", crash())
        issue.comment("/triage label bug")
    issue.comment("Any news?")
    workflow.on_last_event()
    assert threaded_github.log.writes == []


def test_a_pull_request_is_read_only_on_request(workflow, tracker, threaded_github):
    request = tracker.open_pull_request("Fold more", "See the test.")
    request.comment(crash())
    workflow.on_last_event()
    assert threaded_github.log.calls == []
    request.comment("/triage")
    workflow.on_last_event()
    assert "lane < width" in bot_comments(request)[0].body


def test_a_change_of_settings_counts_before_the_next_scheduled_run(workflow, tracker):
    tracker.push_file(".github/crash-triage.yml", "mode: shadow\n")
    workflow.on_schedule()
    tracker.push_file(".github/crash-triage.yml", None)
    issue = tracker.open_issue("Crash", crash())
    workflow.on_last_event()
    assert len(bot_comments(issue)) == 1


def test_a_comment_whose_answer_was_lost_is_not_posted_twice(workflow, tracker, threaded_github):
    threaded_github.faults.add(faults.accept_then_drop(), "POST", r"/comments$")
    issue = tracker.open_issue("Crash", crash())
    workflow.on_last_event()
    assert len(bot_comments(issue)) == 1


def test_a_job_that_keeps_failing_fails_the_step_with_its_cause(workflow, tracker, threaded_github):
    refusal = faults.answer(403, {"message": "Resource not accessible by integration"})
    threaded_github.faults.add(refusal, "POST", r"/labels$", times=10)
    tracker.open_issue("Crash", crash())
    assert "Resource not accessible by integration" in workflow.on_last_event(status=1).stderr.splitlines()[-1]


def test_an_issue_deleted_before_its_run_is_no_failure(workflow, tracker, threaded_github):
    issue = tracker.open_issue("Crash", crash())
    with threaded_github.quietly():
        issue.delete()
    workflow.on_last_event()
    assert threaded_github.log.writes == []


def test_a_damaged_cache_is_done_without_and_then_replaced(workflow, tracker):
    workflow.cache.mkdir(parents=True)
    (workflow.cache / "triage.db").write_text("not a database " * 100)
    issue = tracker.open_issue("Crash", crash())
    assert "Starting without the cached history" in workflow.on_last_event().stdout
    assert len(bot_comments(issue)) == 1
    assert "Read 1 of 1" in workflow.on_schedule().stdout


def test_a_scheduled_run_trains_on_peoples_labels(workflow, tracker):
    tracker.open_issue("Crash", crash()).label("mlir:vector")
    workflow.on_schedule()
    with open_database(f"sqlite:///{workflow.cache}/triage.db") as database, database.reading() as connection:
        assert models.last_training(connection, repositories.named(connection, tracker.full_name).id).examples == 1


def test_a_reproducer_is_run_where_the_workflow_asks(workflow, tracker):
    verifier_19()
    command = f"{WIDE_INTEGER.tool} {WIDE_INTEGER.name} {WIDE_INTEGER.flag}"
    issue = tracker.open_issue(
        "Crash", f"```mlir\n{WIDE_INTEGER.text}```\n```\n$ {command}\n{WIDE_INTEGER.output}\n```"
    )
    workflow.on_last_event(VERIFY="true")
    (comment,) = bot_comments(issue)
    assert "**Confirmed** on" in comment.body


def test_a_private_history_is_cached_only_by_consent(workflow, tracker):
    tracker.open_issue("Crash", crash())
    tracker.make_private()
    assert "Read 1 of 1" in workflow.on_schedule("--cache-private", "true").stdout
    assert "cache-private: true" in workflow.on_schedule().stdout
    assert not workflow.cache.exists()


@pytest.mark.parametrize(
    ("event", "payload", "variables", "complaint"),
    [
        ("pull_request", {}, {}, "'pull_request' is not one of"),
        ("issues", {"action": "opened"}, {}, "it has no repository"),
        ("issues", {}, {"GITHUB_TOKEN": ""}, "Set GITHUB_TOKEN"),
    ],
)
def test_misuse_is_named(workflow, event, payload, variables, complaint):
    assert complaint in workflow.run(event, json.dumps(payload).encode(), status=None, **variables).stderr


@pytest.mark.parametrize("later_issues", [0, 250])
def test_a_deleted_issue_leaves_the_cache(workflow, tracker, threaded_github, later_issues):
    with threaded_github.at(threaded_github.now() - timedelta(days=60)):
        deleted = tracker.open_issue("Fold crash", f"hunter2hunter2\n{crash()}")
    fill(threaded_github, tracker, later_issues)
    workflow.on_schedule()
    deleted.delete()
    issue = tracker.open_issue("Another crash", crash())
    workflow.on_last_event()
    assert f"#{deleted.number}" not in bot_comments(issue)[0].body

    workflow.on_schedule()
    assert [file for file in workflow.cache.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()] == []
    threaded_github.log.clear()
    workflow.on_schedule()
    assert sum(b"query Listing" in call.body for call in threaded_github.log.calls) == 1
