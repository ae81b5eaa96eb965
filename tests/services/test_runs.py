"""Running reproducers in the bot, with the real sandbox and compiler."""

import asyncio
import threading
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from bot.core.runs import Build
from bot.execution import Verifier
from bot.execution.explorer import Explorer
from bot.jobs import handlers
from bot.jobs.worker import Worker
from bot.proxies import open_http
from bot.repository_settings import CONFIG_PATH
from bot.sandbox import find_toolchains
from bot.services import runs
from bot.services.classify.reading import read_with_runs
from bot.services.tasks import JobKind
from bot.services.triage import observing
from bot.store import actions, contents, jobs, schema
from bot.store import runs as store_runs
from bot.store.actions import ActionKind
from bot.store.database import now
from tests.support.crashes import (
    FOREIGN_INTRINSIC,
    RELEASE_19,
    WIDE_INTEGER,
    ZERO_UNROLL,
    toolchain_19,
    verifier_19,
    working_sandbox,
)
from tests.support.explorer import serving_explorer
from tests.support.running import eventually, start_bot


def report(crash, output=None, flag=None):
    command = f"{crash.tool} {crash.name} --cse {flag or crash.flag}"
    return f"```mlir\n{crash.text}```\n\n```\n$ {command}\n{output or crash.output}\n```"


def worker(bot, verifier):
    return Worker(bot.database, handlers.verification_handlers(bot.context, verifier), 30, verifier)


def stored_runs(bot, repo, issue):
    return bot.read(store_runs.of_issue, bot.stored(repo, issue).id)


def queued(bot, repo, issue):
    logged = bot.read(actions.of_issue, bot.stored(repo, issue).id)
    return [action for action in logged if action.kind == ActionKind.VERIFYING]


@pytest.fixture
async def verify(bot, github, tmp_path):
    """Runs the queued reproducers in a worker that has the database, but not the App's key."""
    verifier = verifier_19()
    await runs.announce_builds(bot.database, verifier)

    async def verify():
        async with start_bot(github, tmp_path, github_app_id=None, github_private_key=None) as apart:
            await worker(apart, verifier).run_until_idle()
        await bot.settle()

    return verify


async def test_the_first_comment_waits_for_the_confirming_run_but_not_for_minimising(bot, repo, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    await bot.settle()
    assert not issue.bot_comments
    confirming = {JobKind.CONFIRM: handlers.verification_handlers(bot.context, verifier_19())[JobKind.CONFIRM]}
    await Worker(bot.database, confirming, 30, verifier_19()).run_until_idle()
    await bot.settle()
    [comment] = issue.bot_comments
    assert "**Confirmed** on 19" in comment.body
    assert "--cse" in comment.body
    await verify()
    assert issue.bot_comments == [comment]
    assert "--cse" not in comment.body
    with bot.database.reading() as connection:
        assert not connection.scalars(select(schema.jobs.c.key).where(schema.jobs.c.key.like("%at the latest"))).all()

    issue.edit(body=report(WIDE_INTEGER).replace("@mix", "@stir"))
    await bot.settle()
    assert "not run" in comment.body


@pytest.mark.parametrize("mode", ["active", "shadow"])
async def test_the_answer_to_test_follows_the_run_and_is_taken_back_with_the_input(bot, repo, verify, mode):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    issue.comment("/triage test\n/triage explain")
    await bot.settle()
    [answer] = issue.bot_comments
    assert "no regression test, because the reproducer has not been run" in answer.body
    confirming = {JobKind.CONFIRM: handlers.verification_handlers(bot.context, verifier_19())[JobKind.CONFIRM]}
    await Worker(bot.database, confirming, 30, verifier_19()).run_until_idle()
    await bot.settle()
    assert f"// RUN: mlir-opt %s --cse {WIDE_INTEGER.flag}\n" in answer.body
    assert "Signature" in answer.body
    assert "%rounds" in answer.body

    repo.push_file(CONFIG_PATH, f"mode: {mode}")
    await bot.settle()
    issue.edit(body=report(WIDE_INTEGER).replace("%rounds", "%n"))
    await bot.settle()
    assert "rounds" not in answer.body
    assert ("taken back" in answer.body) == (mode == "shadow")


async def test_a_comment_is_not_held_past_its_deadline(bot, repo, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    await bot.settle()
    issue.comment("Any news?")
    await bot.settle()
    assert not issue.bot_comments
    with bot.database.writing() as connection:
        for table, column in ((schema.actions, "at"), (schema.jobs, "run_at")):
            for id_, at in connection.execute(select(table.c.id, table.c[column])).all():
                connection.execute(update(table).where(table.c.id == id_).values({column: at - timedelta(minutes=1)}))
    await bot.settle()
    assert "not run" in issue.bot_comments[0].body


async def test_a_report_with_no_trace_is_labelled_and_commented_on_by_its_run(bot, repo, verify):
    for name in ("crash-on-valid", "crash-on-invalid", "confirmed"):
        repo.create_label(name)
    words = f"`mlir-opt blur.mlir {ZERO_UNROLL.flag}` crashes on\n```mlir\n{ZERO_UNROLL.text}```"
    first, second, ruled = (repo.open_issue(f"Unrolling crashes {n}", words) for n in range(3))
    harmless = repo.open_issue("CSE crashes", words.replace(ZERO_UNROLL.flag, "--cse"))
    ruled.label("crash-on-invalid")
    await bot.settle()
    assert not first.label_names
    await verify()
    [comment] = first.bot_comments
    assert "loopUnrollByFactor` · " in comment.body
    assert "trace from the run" in comment.body
    assert "Suggested label: `confirmed`" in comment.body
    assert "crash" in first.label_names
    assert f"**Same bug as** #{first.number}" in second.bot_comments[0].body
    assert not {"crash", "crash-on-valid"} & set(ruled.label_names)
    assert (harmless.bot_comments, list(harmless.label_names)) == ([], [])


@pytest.mark.parametrize("private", [False, True])
async def test_only_a_public_report_goes_to_compiler_explorer(bot, github, private):
    repo = github.add_repository("acme/other", private=private)
    with serving_explorer() as service:
        verifier = Verifier(working_sandbox(), (), Explorer(service.url, open_http))
        await runs.announce_builds(bot.database, verifier)
        issue = repo.open_issue("Cannot select", report(FOREIGN_INTRINSIC).replace("--cse ", ""))
        for _ in range(2):
            await bot.settle()
            await worker(bot, verifier).run_until_idle()
            await bot.settle()
            issue.comment("Any news?")
    [comment] = issue.bot_comments
    assert len(service.compilations) == (0 if private else 2)
    assert ("**Confirmed** on trunk with assertions at Compiler Explorer" in comment.body) is not private
    assert ("godbolt.org/clientstate" in comment.body) is not private


async def test_what_compiler_explorer_may_not_be_sent_is_not_offered_for_ever(bot, github):
    repo = github.add_repository("acme/other", private=False)
    with serving_explorer() as service:
        verifier = Verifier(working_sandbox(), [toolchain_19()], Explorer(service.url, open_http))
        await runs.announce_builds(bot.database, verifier)
        repo.open_issue("Cannot select", report(FOREIGN_INTRINSIC, "Bus error").replace("--cse", "-unlisted-flag"))
        for _ in range(1 + runs.FRUITLESS_JOBS):
            await bot.settle()
            await worker(bot, verifier).run_until_idle()
        await bot.settle()
    assert not bot.read(jobs.states, ["confirm 1 1", "confirm 2 1"])


async def test_a_persons_word_on_validity_wins_and_an_edit_does_not_unsettle_it(bot, repo, verify):
    for name in ("crash-on-valid", "crash-on-invalid"):
        repo.create_label(name)
    body = report(FOREIGN_INTRINSIC).replace("--cse ", "")
    overruled, removed, edited = (repo.open_issue(f"Cannot select {n}", body) for n in range(3))
    await bot.settle()
    await verify()
    overruled.label("crash-on-invalid")
    removed.unlabel("crash-on-valid")
    edited.edit(body=body.replace("twice", "double"))
    await bot.settle()
    kinds = [[name for name in each.label_names if name.startswith("crash")] for each in (overruled, removed, edited)]
    assert kinds == [["crash-on-invalid"], ["crash"], ["crash-on-valid"]]


async def test_an_old_report_with_no_trace_is_run_only_when_asked(bot, repo, verify, monkeypatch):
    monkeypatch.setattr(runs, "FRESH", timedelta(days=-1))
    issue = repo.open_issue("It crashes", f"`mlir-opt blur.mlir {ZERO_UNROLL.flag}`\n```mlir\n{ZERO_UNROLL.text}```")
    await bot.settle()
    assert not queued(bot, repo, issue)
    issue.comment("/triage")
    await bot.settle()
    await verify()
    assert "**Confirmed**" in issue.bot_comments[0].body


async def test_triage_goes_on_while_compiler_explorer_is_down(bot, github):
    repo = github.add_repository("acme/other", private=False)
    with serving_explorer() as service:
        verifier = Verifier(working_sandbox(), (), Explorer(service.url, open_http))
        await runs.announce_builds(bot.database, verifier)
        service.status = 503
        issue = repo.open_issue("Cannot select", report(FOREIGN_INTRINSIC).replace("--cse ", ""))
        await bot.settle()
        await worker(bot, verifier).run_until_idle()
        await bot.settle()
    assert "not run" in issue.bot_comments[0].body
    assert len(service.compilations) == 1


async def test_a_runs_trace_stands_in_for_a_missing_one(bot, repo, verify):
    issue = repo.open_issue("It crashes", report(ZERO_UNROLL, "Floating point exception (core dumped)"))
    await bot.settle()
    await verify()
    reading = bot.read(contents.get, bot.stored(repo, issue).id).reading
    assert "loopUnrollByFactor" in reading.failure.frames[0].function
    assert "loopUnrollByFactor" in issue.bot_comments[0].body

    issue.edit(body="```\n$ mlir-opt --inline other.mlir\nFloating point exception (core dumped)\n```")
    await bot.settle()
    assert "loopUnrollByFactor" not in repr((bot.read(contents.get, bot.stored(repo, issue).id), issue.bot_comments))


async def test_reduce_runs_again_until_the_issues_budget_is_spent(bot, repo, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER), by="reporter")
    for _ in range(runs.RUNS_A_DAY["issue"] + 1):
        issue.comment("/triage reduce", by="reporter")
    await bot.settle()
    await verify()
    reply, comment = issue.bot_comments
    assert "**Confirmed** on 19" in comment.body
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


async def test_a_tool_is_run_once_it_is_installed_and_costs_nothing_until_then(bot, repo, public_folder):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER).replace("mlir-opt", "circt-opt"))
    await runs.announce_builds(bot.database, verifier_19())
    await bot.settle()
    assert not queued(bot, repo, issue)

    (public_folder / "circt-opt").symlink_to(RELEASE_19 / "mlir-opt")
    own = Verifier(working_sandbox(), find_toolchains([public_folder])[:1])
    await runs.announce_builds(bot.database, own)
    issue.comment("Any news?")
    await bot.settle()
    await worker(bot, verifier_19()).run_until_idle()
    assert bot.read(jobs.states, ["confirm 1 1"]) == {"confirm 1 1": "waiting"}, "it waits for the right worker"
    await worker(bot, own).run_until_idle()
    await bot.settle()
    assert "**Confirmed** on 19" in issue.bot_comments[0].body
    assert len(queued(bot, repo, issue)) == 1


async def test_a_job_whose_build_has_gone_does_not_wait_for_ever(bot, repo, verify):
    await bot.database.write(store_runs.announce, [Build("gone", "llvm", "23.0.0", tools=("circt-opt",))])
    repo.open_issue("Cannot lower i128", report(WIDE_INTEGER).replace("mlir-opt", "circt-opt"))
    await bot.settle()
    assert bot.read(jobs.states, ["confirm 1 1"])
    with bot.database.writing() as connection:
        connection.execute(update(schema.builds).values(seen_at=now() - 2 * store_runs.BUILD_ABSENCE))
    await verify()
    assert not bot.read(jobs.states, ["confirm 1 1"])


async def test_off_and_on_does_not_strand_a_queued_run(bot, repo, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    await bot.settle()
    issue.comment("/triage off")
    await bot.settle()
    await verify()
    assert not stored_runs(bot, repo, issue)
    issue.comment("/triage on")
    await bot.settle()
    await verify()
    assert "**Confirmed** on 19" in issue.bot_comments[0].body


async def test_reduce_keeps_the_result_until_there_is_another(bot, repo, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    await bot.settle()
    await verify()
    before, body = stored_runs(bot, repo, issue), issue.bot_comments[0].body
    issue.comment("/triage reduce")
    await bot.settle()
    assert issue.bot_comments[0].body == body
    await verify()
    assert stored_runs(bot, repo, issue) == before * 2


class Paused:
    """The real sandbox, but a run of a reproducer does not return until it is let go."""

    def __init__(self):
        self.has_started, self.may_end = threading.Event(), threading.Event()

    def run(self, process, stop=None):
        result = working_sandbox().run(process, stop)
        if process.files:
            self.has_started.set()
            self.may_end.wait()
        return result


@pytest.fixture
async def paused(bot):
    """Starts a worker, and returns once it is in the middle of a run."""
    runner = Paused()
    verifier = Verifier(runner, [toolchain_19()])
    await runs.announce_builds(bot.database, verifier)

    async def start():
        working = asyncio.create_task(worker(bot, verifier).run(stop := asyncio.Event()))
        await eventually(runner.has_started.is_set)
        return runner, working, stop

    yield start
    runner.may_end.set()


async def test_a_run_that_ends_during_a_visit_survives_an_edit_off_and_a_restart(
    bot, repo, github, tmp_path, paused, verify, monkeypatch
):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    await bot.settle()
    runner, working, stop = await paused()
    issue.edit(body=f"This worked last year.\n\n{report(WIDE_INTEGER)}")
    issue.comment("/triage off")

    def end_the_run_meanwhile(*arguments):
        """The visit has loaded the issue's runs, and has yet to store what it read."""
        stop.set()
        runner.may_end.set()
        asyncio.run(eventually(working.done))
        return read_with_runs(*arguments)

    with monkeypatch.context() as patched:
        patched.setattr(observing, "read_with_runs", end_the_run_meanwhile)
        await bot.settle()
    [made] = stored_runs(bot, repo, issue)
    assert not issue.bot_comments

    async with start_bot(github, tmp_path) as restarted:
        issue.comment("/triage on")
        await restarted.settle()
    assert "**Confirmed** on 19" in issue.bot_comments[0].body
    await verify()
    assert stored_runs(bot, repo, issue)[0] == made
    assert "--cse" not in issue.bot_comments[0].body


async def test_a_worker_that_is_stopped_in_a_run_hands_it_back(bot, repo, paused, verify):
    issue = repo.open_issue("Cannot lower i128", report(WIDE_INTEGER))
    await bot.settle()
    _, working, _ = await paused()
    working.cancel()
    await asyncio.gather(working, return_exceptions=True)
    assert not stored_runs(bot, repo, issue)
    await verify()
    assert "**Confirmed** on 19" in issue.bot_comments[0].body


async def test_text_that_is_edited_out_leaves_the_runs_even_during_one(bot, repo, paused, verify):
    secret = report(WIDE_INTEGER).replace("@mix", "@swordfish")
    first = repo.open_issue("Cannot lower i128", secret)
    await bot.settle()
    await verify()
    second = repo.open_issue("Cannot lower it either", secret)
    await bot.settle()
    runner, working, stop = await paused()
    for issue in (first, second):
        issue.edit(body="Never mind.")
    await bot.settle()
    stop.set()
    runner.may_end.set()
    await working
    with bot.database.reading() as connection:
        assert [connection.execute(select(table)).all() for table in (schema.runs, schema.reproducers)] == [[], []]
