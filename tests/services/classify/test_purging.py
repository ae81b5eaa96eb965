"""Words that leave GitHub leave the search cache's files."""

import asyncio
import shutil
from contextlib import closing

import pytest
import tantivy

from bot import app
from bot.index import search as index_search
from bot.services.classify import search
from bot.services.classify.search import SearchCache
from tests.support.reports import TOSA_CRASH, crash
from tests.support.running import eventually

SECRET = "nightjar"
LEAKY = f"Seen in {SECRET} today.\n\n{crash()}"


@pytest.fixture(autouse=True)
def commit_at_once(monkeypatch):
    monkeypatch.setattr(index_search, "TAIL_ENTRIES", 1)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / app.INDEX_FOLDER


@pytest.fixture
async def leaky(bot, repo, folder):
    """It shares a segment with an issue that stays, so tantivy cannot just drop that."""
    opened = repo.open_issue("It crashes", LEAKY), repo.open_issue("tosa crashes", TOSA_CRASH)
    await bot.settle()
    bot.context.search.close()
    shutil.rmtree(folder)
    bot.context.search.refresh()
    assert holds_secret(folder)
    return opened[0]


def holds_secret(folder):
    """In any file's bytes, or in a term dictionary, which is compressed and keeps the terms of deleted documents."""
    searchers = (tantivy.Index.open(str(meta.parent)).searcher() for meta in folder.rglob("meta.json"))
    in_terms = any(searcher.doc_freq("terms", f"1/{SECRET}") for searcher in searchers)
    return in_terms or any(SECRET.encode() in file.read_bytes() for file in folder.rglob("*") if file.is_file())


def term_files(folder):
    return set(folder.rglob("*.term"))


@pytest.mark.parametrize(
    "remove",
    [lambda issue: issue.edit(body=crash()), lambda issue: issue.delete(), lambda issue: issue.repository.uninstall()],
    ids=["edited", "deleted", "uninstalled"],
)
async def test_removed_words_leave_the_files(bot, leaky, folder, remove):
    remove(leaky)
    await bot.settle()
    await bot.context.search.purge()
    assert not holds_secret(folder)


async def test_a_server_does_it_by_itself_and_goes_on_finding_duplicates(bot, repo, leaky, folder):
    leaky.edit(body=crash())
    await bot.settle()
    before = term_files(folder)
    async with app.working(bot.context, asyncio.Event()):
        await eventually(lambda: not any(file.exists() for file in before) and not list(folder.rglob("spare*")), 30)
    assert not holds_secret(folder)
    new = repo.open_issue("Again", crash(line=300))
    await bot.settle()
    assert "Likely duplicate" in new.bot_comments[0].body


async def test_they_leave_folders_that_no_process_holds(bot, leaky, folder):
    [slot] = folder.glob("*/0")
    for copy in (slot.with_name("5"), folder / "0ld1dent1ty" / "0", slot.with_name("6") / "spare-of-a-killed-rebuild"):
        shutil.copytree(slot, copy)
    await bot.context.search.purge()
    assert [holds_secret(each) for each in (slot.with_name("5"), folder / "0ld1dent1ty")] == [True, False]
    leaky.delete()
    await bot.settle()
    await bot.context.search.purge()
    assert not holds_secret(folder)


async def test_each_process_purges_its_own_folder(bot, leaky, folder):
    with closing(SearchCache(bot.database, folder)) as other:
        other.refresh()
        leaky.edit(body=crash())
        await bot.settle()
        await bot.context.search.purge()
        assert [holds_secret(slot) for slot in sorted(folder.glob("*/*"))] == [False, True]
        await other.purge()
        assert not holds_secret(folder)


async def test_what_happens_during_a_rebuild_is_not_missed(bot, repo, leaky, folder, monkeypatch):
    run_in_child, late = search.run_in_child, []

    async def build_then_change(*arguments):
        await run_in_child(*arguments)
        if not late:
            leaky.edit(body=crash())
            late.append(repo.open_issue("Lanes", crash(assertion="every lane has a source")))
            await bot.settle()

    monkeypatch.setattr(search, "run_in_child", build_then_change)
    monkeypatch.setattr(search, "REST_FACTOR", 0)
    repo.issues[2].delete()
    await bot.settle()
    await bot.context.search.purge()
    again = repo.open_issue("Lanes again", crash(assertion="every lane has a source"))
    await bot.settle()
    assert f"#{late[0].number}" in again.bot_comments[0].body
    await bot.context.search.purge()
    assert not holds_secret(folder)


async def test_changes_that_remove_nothing_rebuild_nothing(bot, repo, leaky, monkeypatch):
    monkeypatch.setattr(search, "run_in_child", lambda *_: pytest.fail("rebuilt"))
    leaky.edit(title="It crashes again", body=LEAKY.replace("Seen in", "Seen twice in"))
    leaky.comment("Thanks.")
    leaky.close()
    repo.open_issue("Another", crash(line=7))
    await bot.settle()
    await bot.context.search.purge()


async def test_it_rests_between_rebuilds(bot, repo, leaky, monkeypatch):
    monkeypatch.setattr(search, "REST_FACTOR", 10_000)
    leaky.delete()
    await bot.settle()
    await bot.context.search.purge()
    monkeypatch.setattr(search, "run_in_child", lambda *_: pytest.fail("rebuilt"))
    repo.issues[2].delete()
    await bot.settle()
    await bot.context.search.purge()
