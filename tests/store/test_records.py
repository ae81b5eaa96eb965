"""Repositories, issues and labels, on both databases."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest

from bot.core.labels.ownership import LabelState
from bot.core.pipeline import read
from bot.core.text.thread import Thread
from bot.services.triage.recording import ObservedIssue, record_history
from bot.store import contents, issues, labels, repositories
from bot.store.issues import Facts
from tests.support.reports import crash

MONDAY = datetime(2024, 1, 1, 9, tzinfo=timezone(timedelta(hours=9)))


@pytest.fixture
def connection(database):
    with database.writing() as opened:
        yield opened


@pytest.fixture
def repository(connection):
    return repositories.register(connection, "acme/compiler")


def observed(repository, number=1, title="Crash", updated_at=MONDAY, names=()):
    thread = Thread(title, crash(), ("Ünïcode and a NUL: \0",))
    facts = Facts(number, title, "reporter", True, MONDAY, updated_at, None, None, False)
    return ObservedIssue(facts, thread, read(thread, repository.rules), names)


def test_an_issue_comes_back_whole(connection, repository):
    seen = observed(repository, title="NUL \0 in a title")
    record_history(connection, repository, [seen])
    issue = issues.find(connection, repository.id, 1)
    stored = contents.get(connection, issue.id)
    assert (stored.thread, stored.reading) == (seen.thread, seen.reading)
    assert issue.created_at == datetime(2024, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("updated_at", "title"), [(MONDAY + timedelta(1), "Second"), (MONDAY, "First"), (None, "First")]
)
def test_history_replaces_only_what_is_older(connection, repository, updated_at, title):
    record_history(connection, repository, [observed(repository, title="First")])
    record_history(connection, repository, [observed(repository, title="Second", updated_at=updated_at)])
    assert issues.find(connection, repository.id, 1).title == title


def test_a_late_page_cannot_bring_back_an_erased_issue(connection, repository):
    record_history(connection, repository, [observed(repository), observed(repository, 2)])
    seen = contents.changes_after(connection, 0, 10)
    erased = issues.find(connection, repository.id, 1)
    issues.erase(connection, erased.id)
    record_history(connection, repository, [observed(repository, updated_at=MONDAY + timedelta(1))])
    changes = contents.changes_after(connection, seen.revision, 10)
    assert (len(seen.entries), changes.entries, changes.removed_ids) == (2, [], [erased.id])
    assert contents.get(connection, erased.id) is None


def test_installing_takes_over_an_import_and_follows_renames(connection, repository):
    assert repository.private
    installed = repositories.register(connection, "Acme/Compiler", 7)
    renamed = repositories.register(connection, "acme/cc", 7)
    usurper = repositories.register(connection, "acme/cc", 8)
    assert repository.id == installed.id == renamed.id != usurper.id
    assert repositories.named(connection, "ACME/cc") == usurper


def test_label_renames_chain_and_reach_issues(connection, repository):
    record_history(connection, repository, [observed(repository, names=("Old", "doomed"))])
    for live in ({1: "old", 2: "doomed"}, {1: "middle"}, {1: "new"}):
        labels.replace_known(connection, repository.id, live)
    tracker = labels.known(connection, repository.id)
    assert [tracker.spelling(name) for name in ("OLD", "middle", "New", "doomed")] == ["new", "new", "new", None]
    on_issue = labels.of_issue(connection, issues.find(connection, repository.id, 1).id)
    assert {name: label.state for name, label in on_issue.items()} == {"new": LabelState.GIVEN}


def test_a_decided_duplicate_stands_until_the_issue_is_reopened(connection, repository):
    def see(day, **facts):
        seen = observed(repository, 2, updated_at=MONDAY + timedelta(day))
        record_history(connection, repository, [replace(seen, facts=replace(seen.facts, **facts))])
        return issues.find(connection, repository.id, 2).duplicate_of

    assert [see(0, is_open=False, duplicate_of=1), see(1, is_open=False)] == [1, None]
    issues.change(connection, issues.find(connection, repository.id, 2).id, duplicate_of=1, duplicate_decided=True)
    assert [see(2, is_open=False), see(3)] == [1, None]
