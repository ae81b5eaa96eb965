"""The dashboard's figures on both databases, against trackers small enough to count by eye."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.labels.ownership import IssueLabel, LabelState
from bot.services.classify.labellers import Labellers
from bot.services.history.exports import ExportedIssue
from bot.services.history.importing import import_issues
from bot.store import actions, counters, issues, labels, repositories
from bot.store.actions import ActionKind
from bot.store.counters import Counter
from bot.store.dashboard import ledger, rows
from bot.store.dashboard.accuracy import measure_accuracy
from bot.store.dashboard.board import Board
from bot.store.dashboard.components import overview
from bot.store.dashboard.groups import crash_groups, group_of
from bot.store.dashboard.ledger import Ledgers
from bot.store.dashboard.selection import Filter, issue_page, places_on_page, review_queue
from tests.support.reports import FEATURE_REQUEST, TOSA_CRASH, crash

NAME = "acme/llvm-project"
END = datetime(2020, 6, 1, tzinfo=UTC)


def issue(number, body, days_old, *names, closed=None, **fields):
    created, closed = (None if days is None else END - timedelta(days=days) for days in (days_old, closed))
    title = fields.pop("title", "A report")
    return ExportedIssue(
        number=number, title=title, body=body, created_at=created, closed_at=closed, labels=names, **fields
    )


TRACKER = [
    issue(1, crash() + "\nLLVM version 9.0.1", 100, "mlir", "mlir:vector", closed=90),
    issue(2, TOSA_CRASH, 30, "mlir", "mlir:tosa", "bug"),
    issue(3, TOSA_CRASH, 20, closed=19, duplicate_of=2),
    issue(4, crash() + "\nLLVM version 19.1.7", 10),
    issue(5, FEATURE_REQUEST, 3, "mlir", title="Über-slow patterns"),
    issue(6, crash("GPU", "foldLaunch", "grid"), 2),
    issue(7, TOSA_CRASH, 0, "mlir:tosa"),
    issue(8, crash("Linalg", "foldFill", "shape"), None, "mlir:linalg"),
]


class Tracker:
    def __init__(self, database):
        self.database, self.ledgers = database, Ledgers()

    def add(self, *exported, name=NAME):
        import_issues(self.database, exported, pytest.fail, name=name)

    def ask(self, query, *args, is_followed=False):
        with self.database.reading() as connection:
            repository = repositories.named(connection, NAME)
            with self.ledgers.current(connection, repository.id) as held:
                return query(Board(held, Labellers().get(connection, repository), is_followed=is_followed), *args)

    def numbers(self, **chosen):
        ids = self.ask(issue_page, Filter(**chosen)).items
        with self.database.reading() as connection:
            return [row.number for row in rows.with_ids(connection, ids).values()]

    def change(self, number, change, *args, **kwargs):
        with self.database.writing() as connection:
            change(connection, issues.find(connection, 1, number).id, *args, **kwargs)


@pytest.fixture
def tracker(database):
    tracker = Tracker(database)
    tracker.add(*TRACKER)
    tracker.add(issue(1, crash(), 0, "mlir:vector", title="Elsewhere"), name="acme/other")
    return tracker


def test_filters_and_search(tracker):
    pasted = "mlir-opt: /elsewhere/Other.cpp:9: int f(): Assertion `lane < width' failed."
    for chosen, numbers in [
        ({}, [7, 6, 5, 4, 3, 2, 1, 8]),
        ({"sort": "oldest", "per_page": 3, "page": 2}, [3, 4, 5]),
        ({"state": "closed"}, [3, 1]),
        ({"kind": "none"}, [5]),
        ({"kind": "signal"}, []),
        ({"kind": "assertion", "since": "week"}, [7, 6]),
        ({"label": "mlir:tosa"}, [7, 2]),
        ({"component": "mlir:tosa"}, [7, 3, 2]),
        ({"component": "gpu"}, [6]),
        ({"q": "lane < width"}, [4, 1]),
        ({"q": pasted}, [4, 1]),
        ({"q": "padamount"}, [7, 3, 2]),
        ({"q": "mlir::gpu::FoldLaunchOp::fold"}, [6]),
        ({"q": "--canonicalize gpu"}, [6]),
        ({"q": "BUG"}, [2]),
        ({"q": "über"}, [5]),
        ({"q": "#6"}, [6]),
        ({"q": "lane grid"}, []),
        ({"q": "la"}, []),
        ({"q": "<<"}, []),
        ({"q": "elsewhere"}, []),
    ]:
        assert tracker.numbers(**chosen) == numbers, chosen


def test_components_are_counted_to_the_date_of_an_old_import(tracker):
    found = tracker.ask(overview, Filter())
    assert [(r.component, r.has_label, r.open, r.total, r.new_this_week, r.oldest_open) for r in found.rows] == [
        ("mlir:tosa", True, 2, 3, 1, 2),
        ("mlir:vector", True, 1, 2, 0, 4),
        ("gpu", False, 1, 1, 1, 6),
        ("mlir:linalg", True, 1, 1, 0, 8),
    ]
    assert found.rows[0].weekly == [0] * 7 + [1, 0, 1, 0, 1]
    assert (found.open, found.new_this_week, found.new_last_week) == (5, 2, 1)
    assert sum(sum(counts) for _, counts in found.timeline.series) == 5
    assert sum(sum(counts) for _, counts in tracker.ask(overview, Filter(span="all")).timeline.series) == 6
    assert (tracker.ask(Board.outline).as_of, tracker.ask(Board.outline).is_dated) == (END, True)
    followed = tracker.ask(overview, Filter(), is_followed=True)
    assert (followed.new_this_week, followed.timeline.series) == (0, [])


def test_groups(tracker):
    def latest(**chosen):
        return [group.latest for group in tracker.ask(crash_groups, Filter(**chosen)).page.items]

    tosa, vector = tracker.ask(crash_groups, Filter()).page.items[:2]
    assert (tosa.latest, tosa.reports, tosa.open, tosa.came_back, tosa.last_seen) == (7, 3, 2, False, END)
    assert (vector.came_back, vector.first_seen) == (True, END - timedelta(days=100))
    assert vector.releases == ["9.0.1", "19.1.7"]
    assert (latest(), latest(sort="newest"), latest(sort="oldest")) == ([7, 4, 6, 8], [7, 6, 4, 8], [4, 7, 6, 8])
    assert (latest(state="returned"), latest(state="closed"), latest(q="nothing")) == ([4], [], [])
    assert tracker.ask(crash_groups, Filter(label="bug")).page.items == [tosa]
    assert (tracker.ask(group_of, 1)[0], tracker.ask(group_of, 5), tracker.ask(group_of, 99)) == (vector, None, None)

    tracker.add(issue(2, TOSA_CRASH, 30, closed=-1))
    assert latest(state="returned") == [4], "#7 was filed before #2 was closed, and #3 was only a duplicate"


def test_the_queue(tracker):
    def asked():
        return [question for _, question in tracker.ask(review_queue, Filter()).page.items]

    assert asked() == ["unlabelled", "unlabelled"]
    tracker.change(4, issues.change, suggested_label="mlir:vector", likely_duplicate_of=1)
    tracker.change(6, issues.change, off=True)
    assert asked() == ["duplicate", "suggested"]
    with tracker.database.writing() as connection:
        labels.put_on_issues(connection, {4: {"mlir:vector": IssueLabel(LabelState.REMOVED)}})
    tracker.change(4, issues.change, rejected_matches=[1])
    assert (asked(), tracker.numbers(component="(none)")) == (["unlabelled"], [5, 4])


def test_accuracy_counts_applied_labels_and_shadow_modes(tracker):
    with tracker.database.writing() as connection:
        labels.put_on_issues(connection, {7: {"mlir:tosa": IssueLabel(LabelState.APPLIED, was_applied=True)}})
        labels.put_on_issues(connection, {3: {"mlir:tosa": IssueLabel(LabelState.REMOVED, was_applied=True)}})
        for number in (1, 2, 4):  # Agreed with, passed over, and not yet looked at.
            actions.add(connection, issues.get(connection, number), ActionKind.LABELLED, "mlir:vector", shadow=True)
        issues.touch(connection, [1, 2, 3, 4, 7])
    accuracy = tracker.ask(measure_accuracy)
    assert [(s.label, s.applied, s.precision, s.coverage) for s in [*accuracy.labels, accuracy.overall]] == [
        ("mlir:vector", 3, 0.5, 1),
        ("mlir:tosa", 2, 0.5, 0.5),
        ("All components", 5, 0.5, 2 / 3),
    ]


def test_a_ledger_that_followed_every_change_agrees_with_a_new_one(tracker, monkeypatch):
    monkeypatch.setattr(ledger, "BATCH", 3)

    def figures(one):
        return one.ask(overview, Filter()), one.ask(crash_groups, Filter()), one.numbers(q="lane"), one.numbers()

    def relabel(names):
        with tracker.database.writing() as connection:
            labels.replace_tracker(connection, 1, names)

    relabel({1: "mlir:tosa", 2: "mlir:vector", 3: "mlir"})
    before = figures(tracker)
    for change in (
        lambda: tracker.add(issue(4, TOSA_CRASH, 10)),
        lambda: tracker.add(issue(9, crash(), 1, "mlir:vector"), issue(2, TOSA_CRASH, 30, closed=1)),
        lambda: tracker.change(1, issues.erase),
        lambda: tracker.change(6, issues.change, is_pull_request=True),
        lambda: relabel({1: "mlir:tosa-dialect", 2: "mlir:vector"}),
    ):
        change()
        after = figures(tracker)
        assert before != after == figures(Tracker(tracker.database))
        before = after


def test_a_ledger_starts_afresh_when_it_is_wasteful_or_the_database_is_put_back(tracker, monkeypatch):
    monkeypatch.setattr(ledger, "SPARE_SLOTS", 0)
    for edit in range(10):
        tracker.add(issue(5, FEATURE_REQUEST, 3, title=f"Edit {edit}"))
        assert tracker.ask(lambda board: board.issues.size) == 8 + edit
    with tracker.database.writing() as connection:
        tracker.ledgers.advance(connection)
        latest = counters.get(connection, Counter.REVISION)
    assert tracker.ask(lambda board: board.issues.size) == 8

    tracker.add(issue(9, crash(), 1))
    assert 9 in tracker.numbers()
    with tracker.database.writing() as connection:
        connection.exec_driver_sql("DELETE FROM issues WHERE number = 9")
        counters.assign(connection, Counter.REVISION, latest)
    assert tracker.ask(Board.outline).issues == 8


@given(st.lists(st.integers(-(2**62), 2**62), unique=True), st.integers(1, 4), st.integers(1, 5))
def test_a_page_is_a_slice_of_the_whole_order(keys, page, per_page):
    chosen, array = Filter(page=page, per_page=per_page), np.array(keys, int)
    assert array[places_on_page(array, chosen)].tolist() == sorted(keys)[chosen.start :][:per_page]
