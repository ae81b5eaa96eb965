import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bot.core.duplicates import Entry, Fingerprint
from bot.index import Index, IndexBusy, IndexDamaged, search, segments


def titled(number, title, repository_id=1):
    return Entry(repository_id * 10_000 + number, repository_id, number, Fingerprint(title=title))


def numbers(index, title, below=10_000):
    return [entry.number for entry in index.candidates(titled(9999, title), 1, below)[0]]


@pytest.fixture(params=[1, 7, 10_000], ids=["committed", "mixed", "in memory"])
def index(request, monkeypatch):
    monkeypatch.setattr(search, "TAIL_ENTRIES", request.param)
    with closing(Index(None)) as index:
        yield index


@pytest.fixture
def folder(tmp_path):
    """Holds a closed index at revision 2, with a deletion in its first segment."""
    for revision, entries, removed in ((1, [titled(n, f"fold word{n}") for n in range(1, 40)], []), (2, [], [10_039])):
        with closing(Index(tmp_path / "index")) as index:
            index.update(entries, removed, revision)
    return tmp_path / "index"


def test_answers_depend_only_on_the_current_entries(index):
    chance, current = random.Random(1), {}
    vocabulary = [f"word{n}" for n in range(12)]
    for revision in range(1, 90):
        entry = titled(chance.randrange(1, 25), " ".join(chance.sample(vocabulary, 3)), chance.choice((1, 2)))
        removed = chance.sample(sorted(current), 1) if revision % 5 == 0 else []
        index.update([entry], removed, revision)
        current[entry.id] = entry
        current = {id_: entry for id_, entry in current.items() if id_ not in removed}

        own = [each for each in current.values() if each.repository_id == 1]
        found, rarity = index.candidates(titled(9999, "word1 word2"), 1, below=20)
        holders = {word: {each for each in own if word in each.fingerprint.terms()} for word in ("word1", "word2")}
        assert set(found) == {each for each in holders["word1"] | holders["word2"] if each.number < 20}
        assert (rarity.issues, rarity.counts) == (len(own), {word: len(each) for word, each in holders.items()})
        assert index.find(entry.repository_id, entry.number) == current.get(entry.id)
        assert index.revision == revision


def test_the_querys_own_entry_does_not_count(index):
    query = titled(2, "fold lane")
    index.update([titled(1, "fold")], (), 1)
    before = index.candidates(query, 1, 2)
    index.update([query], (), 2)
    assert index.candidates(query, 1, 2) == before


def test_later_issues_do_not_crowd_out_an_earlier_one(index):
    index.update([titled(1, "fold"), *(titled(n, "fold lane") for n in range(3, 600))], (), 1)
    assert numbers(index, "fold lane", below=2) == [1]


def test_threads_may_update_and_search_at_once(index):
    def add_and_find(number):
        index.update([titled(number, f"word{number}")], (), number)
        return numbers(index, f"word{number}")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(add_and_find, range(1, 40))) == [[number] for number in range(1, 40)]


def test_entries_and_revision_survive_a_restart(folder):
    with closing(Index(folder)) as index:
        assert (index.revision, numbers(index, "word7 word39")) == (2, [7])


def test_after_a_kill_the_revision_matches_the_entries(folder, tmp_path):
    with closing(Index(folder)) as index:
        index.update([titled(50, "late")], (), 3)
        shutil.copytree(folder, tmp_path / "killed")
    with closing(Index(tmp_path / "killed")) as index:
        assert (index.revision, numbers(index, "late")) == (2, [])


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[0] ^= 1
    file.write_bytes(content)


def truncate(file):
    file.write_bytes(file.read_bytes()[:-20])


def empty(file):
    file.write_bytes(b"")


@pytest.mark.parametrize("damage", [flip_a_bit, truncate, empty])
@pytest.mark.parametrize("pattern", ["meta.json", "*.idx", "*.store", "*.term", "*.fast", "*.del"])
def test_damage_is_named_and_can_be_cleared(folder, pattern, damage):
    for file in folder.rglob(pattern):
        damage(file)
    with closing(Index(folder)) as index:
        with pytest.raises(IndexDamaged, match=str(folder)):
            numbers(index, "fold")
        index.clear()
        assert index.revision == 0
        index.update([titled(1, "fold")], (), 1)
        assert numbers(index, "fold") == [1]


def test_another_format_counts_as_damage(folder, monkeypatch):
    monkeypatch.setattr(segments, "FORMAT", segments.FORMAT + 1)
    with closing(Index(folder)) as index, pytest.raises(IndexDamaged, match="another version"):
        numbers(index, "fold")


def test_a_folder_has_one_user_at_a_time(folder):
    with closing(Index(folder)), pytest.raises(IndexBusy):
        Index(folder)
    Index(folder).close()
