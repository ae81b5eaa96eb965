"""Who may run a stranger's script, from the webhook to the comment."""

import asyncio
from datetime import timedelta

import pytest

from bot import app
from bot.jobs import handlers
from bot.jobs.worker import Worker
from bot.server_settings import CREDENTIALS_FILE
from bot.services import runs
from bot.store import runs as store_runs
from bot.store import schema
from bot.store.database import now
from tests.support import needs
from tests.support.explorer import serving_explorer
from tests.support.frameworks import SCRIPT, form
from tests.support.running import settings_for

NO_KEY = {"github_app_id": None, "github_private_key": None}
TITLE = "`tf.transpose` aborts"


@pytest.fixture
async def tracker(github, bot):
    repository = github.add_repository("acme/tensorflow", labels=("comp:ops", "TF 2.16", "2.17"))
    await bot.settle()
    return repository


@pytest.fixture
def start_worker(bot, github, tmp_path):
    """Wired as `worker` wires it. Gives a function that has it do whatever runs it can get."""

    async def start(*, verify_only, **settings):
        verifier = app.find_verifier(settings_for(github, tmp_path, verify=True, **settings), verify_only=verify_only)
        await runs.announce_builds(bot.database, verifier)

        async def work():
            await runs.announce_builds(bot.database, verifier)
            await Worker(
                bot.database, handlers.verification_handlers(bot.context, verifier), 30, verifier
            ).run_until_idle()
            await bot.settle()

        return work

    return start


def scripts_run(bot, tracker, issue):
    return {run.reproducer.files["repro.py"] for run in bot.read(store_runs.of_issue, bot.stored(tracker, issue).id)}


async def test_a_real_crash_goes_from_the_webhook_to_the_comment(bot, tracker, start_worker, only_added_toolchains):
    (only_added_toolchains / "tensorflow@2.16").symlink_to(needs.release("tensorflow@2.16"))
    tracker.push_file(".github/crash-triage.yml", "verification: {seconds: 300}")
    work = await start_worker(verify_only=True, **NO_KEY)
    script = (
        "import numpy as np\nimport tensorflow as tf\n\n# A batch.\nx = tf.constant(np.ones((12, 30)))\n"
        "y = tf.reduce_sum(x)\nprint(tf.raw_ops.Transpose(x=x, perm=[-1, 0], name=None))\n"
    )
    issue = tracker.open_issue("Aborted in a transposition", form(script))
    await bot.settle()
    await work()
    [comment] = issue.bot_comments
    assert "**Confirmed** on tensorflow 2.16" in comment.body
    assert "'EOF'\nimport tensorflow as tf\ntf.raw_ops.Transpose(x=" in comment.body
    assert "name=None" not in comment.body
    assert set(issue.label_names) == {"comp:ops", "TF 2.16"}


@pytest.mark.usefixtures("frameworks")
class TestWhoRuns:
    async def test_only_the_keyless_worker_takes_the_job(self, bot, tracker, start_worker):
        keyless, keyed = await start_worker(verify_only=True, **NO_KEY), await start_worker(verify_only=False)
        issue = tracker.open_issue(TITLE, form())
        await bot.settle()
        await keyed()
        assert not scripts_run(bot, tracker, issue)
        assert not issue.bot_comments, "the comment waits for the run"
        await keyless()
        assert "fixed by 2.19, which raises `InvalidArgumentError`" in issue.bot_comments[0].body

    async def test_a_job_that_the_keyless_worker_left_behind_runs_nothing(self, bot, tracker, start_worker):
        await start_worker(verify_only=True, **NO_KEY)
        keyed = await start_worker(verify_only=False)
        issue = tracker.open_issue(TITLE, form())
        await bot.settle()
        with bot.database.writing() as connection:
            connection.execute(schema.builds.update().values(seen_at=now() - timedelta(hours=1)))
        await keyed()
        assert not scripts_run(bot, tracker, issue)
        assert "not run" in issue.bot_comments[0].body

    @pytest.mark.parametrize(
        "worker",
        [
            {"verify_only": False},
            {"verify_only": False, **NO_KEY},
            {"verify_only": True},
            {"verify_only": True, **NO_KEY, "github_token": "a token"},
        ],
    )
    async def test_elsewhere_nothing_is_run_or_waited_for(self, bot, tracker, start_worker, worker):
        work = await start_worker(**worker)
        issue = tracker.open_issue(TITLE, form())
        await bot.settle()
        assert "not run" in issue.bot_comments[0].body
        assert not bot.read(lambda c: c.execute(schema.jobs.select().where(schema.jobs.c.kind == "confirm")).all())
        await work()
        assert not scripts_run(bot, tracker, issue)

    async def test_a_key_that_is_saved_later_counts(self, bot, tracker, start_worker, tmp_path):
        work = await start_worker(verify_only=True, **NO_KEY)
        (tmp_path / CREDENTIALS_FILE).write_text("GITHUB_APP_ID=1\n")
        issue = tracker.open_issue(TITLE, form())
        await bot.settle()
        await work()
        assert not scripts_run(bot, tracker, issue)

    async def test_a_triager_may_ask_and_the_author_may_not(self, bot, tracker, start_worker):
        work = await start_worker(verify_only=False)
        issue = tracker.open_issue(TITLE, form())
        issue.comment("/triage reduce", by=issue.author)
        await bot.settle()
        await work()
        assert not scripts_run(bot, tracker, issue)
        assert any("only when a triager asks" in comment.body for comment in issue.bot_comments)
        issue.comment("/triage reduce")
        await bot.settle()
        await work()
        assert SCRIPT in scripts_run(bot, tracker, issue)
        assert any("**Confirmed**" in comment.body for comment in issue.bot_comments)

    @pytest.mark.parametrize("is_read_first", [True, False])
    @pytest.mark.parametrize("is_comment", [True, False])
    async def test_text_that_came_after_the_request_is_not_run(
        self, bot, github, tracker, start_worker, is_read_first, is_comment
    ):
        work = await start_worker(verify_only=False)
        issue = tracker.open_issue(TITLE, form(SCRIPT.replace("-1", "1")))
        await bot.settle()
        issue.comment("/triage reduce")
        if is_read_first:
            await bot.settle()
        later = SCRIPT.replace("1.5", "6.66")
        with github.at(github.now() + timedelta(seconds=5)):
            issue.comment(f"```python\n{later}```", by=issue.author) if is_comment else issue.edit(body=form(later))
        await bot.settle()
        await work()
        assert not scripts_run(bot, tracker, issue)

    async def test_an_edit_during_a_run_is_neither_run_nor_confirmed(
        self, bot, github, tmp_path, tracker, start_worker
    ):
        work = await start_worker(verify_only=False)
        verifier = app.find_verifier(settings_for(github, tmp_path, verify=True))
        issue = tracker.open_issue(TITLE, form())
        issue.comment("/triage reduce")
        await bot.settle()
        loop = asyncio.get_running_loop()

        async def edit():
            issue.edit(body=form(SCRIPT.replace("1.5", "6.66")))
            await bot.settle()

        def confirm(*given, **allowed):
            made = verifier.confirm(*given, **allowed)
            assert made
            asyncio.run_coroutine_threadsafe(edit(), loop).result()
            return made

        await runs.run_job(bot.context, confirm, bot.repository(tracker), issue.number)
        await work()
        assert not scripts_run(bot, tracker, issue)
        [comment] = issue.bot_comments
        assert ("not run" in comment.body, "1.5" in comment.body) == (True, False)

    @pytest.mark.parametrize("seconds", [0, 5])
    async def test_two_requests_at_once_are_both_granted(self, bot, github, tracker, start_worker, seconds):
        work = await start_worker(verify_only=False)
        issue = tracker.open_issue(TITLE, form())
        await bot.settle()
        issue.comment("/triage reduce")
        with github.at(github.now() + timedelta(seconds=seconds)):
            issue.comment("/triage reduce")
        await bot.settle()
        await work()
        [comment] = issue.bot_comments
        assert "**Confirmed**" in comment.body

    async def test_an_authors_request_does_not_renew_a_triagers(self, bot, github, tracker, start_worker):
        work = await start_worker(verify_only=False)
        issue = tracker.open_issue(TITLE, form())
        await bot.settle()
        issue.comment("/triage reduce")
        with github.at(github.now() + timedelta(seconds=5)):
            issue.edit(body=form(SCRIPT.replace("1.5", "6.66")))
            issue.comment("/triage reduce", by=issue.author)
        await bot.settle()
        await work()
        assert not scripts_run(bot, tracker, issue)

    async def test_a_script_never_goes_to_compiler_explorer(self, bot, tracker, start_worker):
        with serving_explorer() as explorer:
            work = await start_worker(verify_only=True, explorer_url=explorer.url, **NO_KEY)
            issue = tracker.open_issue(TITLE, form(SCRIPT.replace("-1", "1")))
            await bot.settle()
            await work()
        assert scripts_run(bot, tracker, issue)
        assert not any(request.body for request in explorer.requests)
        assert "godbolt" not in issue.bot_comments[0].body


async def test_the_version_label_is_the_trackers_own_and_yields_to_a_persons(bot, tracker):
    named = tracker.open_issue(TITLE, form(version="tf 2.17"))
    nightly = tracker.open_issue(TITLE, form(version="tf-nightly 2.17.0.dev20240301"))
    unknown = tracker.open_issue(TITLE, form(version="2.30.0"))
    chosen = tracker.open_issue(TITLE, form(version="2.17.0"))
    chosen.label("TF 2.16")
    await bot.settle()
    labels = [set(issue.label_names) - {"comp:ops"} for issue in (named, nightly, unknown, chosen)]
    assert labels == [{"2.17"}, {"TF 2.16"}, set(), {"TF 2.16"}]
