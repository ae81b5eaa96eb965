"""The nightly build, and `/triage bisect` from webhook to comment."""

import asyncio
import json
import os
import subprocess
import threading
from contextlib import suppress

import aiohttp
import pytest
from sqlalchemy import select

from bot.app import create_worker, open_context, working
from bot.core.errors import UserError
from bot.execution import open_verifier
from bot.sandbox.toolchains import Identity, Record
from bot.services import runs
from bot.services.bisect.nightly import keep_nightly, nightly_link
from bot.services.bisect.sources import cache_of
from bot.store import bisections, schema
from bot.store import runs as store_runs
from tests.support.commands import in_process
from tests.support.reports import LLVM_LABELS
from tests.support.running import eventually, settings_for, start_bot
from tests.support.sources import BROKEN, BUG, Project, report
from tests.web.dashboard.visitors import BASE, Visitor

NAME = "acme/llvm-project"
TRUNK = "19.0.0git"


@pytest.fixture
def project(tmp_path, only_added_toolchains):
    """Release 18 is installed, and passes. It left the branch at the second commit."""
    project = Project(tmp_path)
    for _ in range(2):
        project.commit(version=TRUNK)
    project.git("switch", "--quiet", "--create", "release")
    project.commit(version="18.1.8")
    project.git("tag", "llvmorg-18.1.8")
    home = only_added_toolchains / "llvm@18"
    (home / "bin").mkdir(parents=True)
    subprocess.run(project.compile, shell=True, cwd=project.folder, env=os.environ | {"OUTPUT": str(home)}, check=True)
    Record(identity=Identity("llvm", "18.1.8", has_assertions=True), programs=["mlir-opt"]).write(home)
    project.git("switch", "--quiet", "main")
    project.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    return project


def source(project, command=None):
    return {NAME: {"checkout": str(project.folder.parent / "clone"), "build": command or project.command}}


def revisions(verifier):
    return [build.revision for build in verifier.builds() if build.revision]


async def test_the_nightly_follows_the_branch_and_outlives_a_broken_head(github, project, tmp_path):
    settings, verifier = settings_for(github, tmp_path, sources=source(project), build_cache_gb=0), open_verifier()

    async def next_day():
        os.utime(nightly_link(settings, NAME), (0, 0), follow_symlinks=False)
        await keep_nightly(settings, verifier, NAME)

    first = project.commit(version=TRUNK)
    await keep_nightly(settings, verifier, NAME)
    broken = project.commit({BROKEN}, TRUNK)
    await keep_nightly(settings, verifier, NAME)
    assert (revisions(verifier), list(project.built)) == ([first[:12]], [first])

    with pytest.raises(UserError, match=f"{broken[:12]} does not build"):
        await next_day()
    assert revisions(verifier) == [first[:12]]

    mended = project.commit(version=TRUNK)
    await next_day()
    assert revisions(verifier) == [mended[:12]]
    cache_of(settings).trim()
    assert len(list(cache_of(settings).folder.glob("build-*"))) == 1

    variables = {"SOURCES": json.dumps(source(project)), "DATA_DIR": str(tmp_path)}
    said = (await asyncio.to_thread(in_process, ["doctor", "--verify-only"], variables)).stdout
    assert f"{NAME}: built from {mended[:12]}, with assertions." in said


def test_doctor_names_a_wrong_setting(project, tmp_path):
    def doctor(setting):
        ended = in_process(["doctor", "--verify-only"], {"SOURCES": setting, "DATA_DIR": str(tmp_path)})
        assert ended.returncode == 1
        return ended.stdout + ended.stderr

    recipe = source(project)[NAME]
    assert "has no commit 'refs/remotes/origin/trunk'" in doctor(json.dumps({NAME: recipe | {"branch": "trunk"}}))
    assert f"SOURCES: {NAME}: build: Field required" in doctor(json.dumps({NAME: {"checkout": "."}}))
    assert "'llvm' is not a repository's OWNER/NAME" in doctor(json.dumps({"llvm": recipe}))
    assert "SOURCES: must be JSON" in doctor("llvm=/srv/llvm")


async def test_from_the_command_to_the_comment_across_a_restart(github, project, tmp_path, database_url):
    history = [(), (), {BUG}, {BUG}, {BUG}, {BUG}]
    *_, parent, culprit = [project.commit(state, TRUNK, "Fold for @ada (#77)") for state in history[:3]]
    for state in history[3:]:
        project.commit(state, TRUNK)
    hold = tmp_path / "hold"
    command = f"{project.command}; while [ $COMMIT = {culprit} -a -e {hold} ]; do sleep 0.05; done"
    keyless = {"github_app_id": None, "github_private_key": None, "sources": source(project, command)}
    apart = settings_for(github, tmp_path, database_url=database_url, **keyless)
    verifier = open_verifier()

    async with start_bot(github, tmp_path, database_url=database_url) as bot, open_context(apart) as builder:

        async def say(text, by="maintainer"):
            issue.comment(text, by=by)
            await bot.settle()
            return issue.bot_comments[-1].body

        async def run(context):
            await runs.announce_builds(bot.database, verifier)
            await create_worker(context, verifier, verify_only=True).run_until_idle()
            await bot.settle()

        repo = github.add_repository(NAME, labels=LLVM_LABELS)
        await bot.settle()
        issue = repo.open_issue("Folding a division crashes", report(), by="reporter")
        assert "is for the triage role" in await say("/triage bisect", by="reporter")
        assert "the server has no source checkout" in await say("/triage bisect")
        await bot.database.write(bisections.announce, [NAME])
        assert "no run has confirmed the failure" in await say("/triage bisect")

        await keep_nightly(apart, verifier, NAME)
        await runs.announce_builds(bot.database, verifier)
        await say("/triage")
        await run(bot.context)
        comment = next(each for each in issue.bot_comments if "**Confirmed**" in each.body)

        hold.touch()
        await say("/triage bisect")
        await run(bot.context)  # This worker has no source.
        assert len(project.built) == 1

        worker = asyncio.create_task(create_worker(builder, verifier, verify_only=True).run(asyncio.Event()))
        await eventually(lambda: culprit in project.built)
        other = repo.open_issue("Another division", report().replace("@f", "@g"), by="passer-by")
        await bot.settle()
        await eventually(lambda: bot.read(store_runs.of_issue, bot.stored(repo, other).id))
        worker.cancel()
        with suppress(asyncio.CancelledError):
            await worker
        await eventually(lambda: not any(thread.name.startswith("build") for thread in threading.enumerate()))

        hold.unlink()
        await run(builder)
        assert f"**Bisected** to {culprit} (`#77`): `Fold for @ada`. Its parent does not fail." in comment.body
        assert [commit for commit, count in project.built.items() if count > 1] == [culprit]
        assert parent in project.built
        assert set(project.built) <= set(project.git("rev-list", "main").split())

        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
            visitor = Visitor(session, bot)
            await visitor.sign_in("maintainer")
            page = await visitor.send("GET", f"{BASE}/issues/{issue.number}")
        assert f"Bisected to {culprit}: Fold for @ada (#77)" in page.words

        issue.edit(body=report().replace("divsi", "divui"))
        await bot.settle()
        assert "Bisected" not in comment.body
        assert not bot.read(lambda connection: connection.execute(select(schema.bisections)).all())


async def test_a_worker_builds_its_nightly_and_says_why_it_cannot_bisect(bot, repo, github, project, tmp_path):
    """The installed release passes, but where it left the branch nothing builds."""
    project.commit({BUG}, TRUNK)
    command = f"test $COMMIT != {project.commits[1]} && {project.command}"
    settings, stop = settings_for(github, tmp_path, sources=source(project, command)), asyncio.Event()

    async def comes_to_say(words):
        await bot.settle()
        return any(words in comment.body for comment in issue.bot_comments)

    async with open_context(settings) as context, working(context, stop, verify_only=True):
        await eventually(lambda: revisions(open_verifier()))
    async with open_context(settings) as context, working(context, asyncio.Event(), verify_only=True):
        issue = repo.open_issue("Folding a division crashes", report())
        await eventually(lambda: comes_to_say("**Confirmed**"))
        issue.comment("/triage bisect")
        await eventually(lambda: comes_to_say("**Not bisected:** The good commit"))
