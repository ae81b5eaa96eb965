"""The dashboard's figures on both databases, against trackers small enough to count by eye."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from bot.core.labels.ownership import IssueLabel, LabelState
from bot.services.classify.labellers import Labellers
from bot.services.history.exports import ExportedIssue
from bot.services.history.importing import import_issues
from bot.store import actions, contents, issues, labels, repositories
from bot.store.actions import ActionKind
from bot.store.dashboard import summaries
from bot.store.dashboard.accuracy import label_scores
from bot.store.dashboard.components import overview
from bot.store.dashboard.groups import crash_groups, group_of, group_timeline
from bot.store.dashboard.rows import issue_page, review_queue
from bot.store.dashboard.scope import Filter, Scope
from bot.store.schema import issue_summaries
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
        self.database = database

    def add(self, *exported, name=NAME):
        import_issues(self.database, exported, pytest.fail, name=name)

    def ask(self, query, *args, is_followed=False):
        with self.database.reading() as connection:
            repository = repositories.named(connection, NAME)
            labeller = Labellers().get(connection, repository)
        labels.refresh_stale_summaries(self.database, repository.id, labeller.is_component_label)
        with self.database.snapshot() as connection:
            return query(Scope(connection, replace(repository, installation_id=is_followed or None), labeller), *args)

    def numbers(self, **chosen):
        return [row.number for row in self.ask(issue_page, Filter(**chosen)).items]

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
        ({"q": "l_ne"}, []),
        ({"q": "lane\0"}, [4, 1]),
        ({"q": "lane", "page": 2}, []),
        ({"label": "MLIR"}, []),
        ({"label": "mlir%"}, []),
        ({"label": "mli[r]"}, []),
        ({"label": "mlir*"}, []),
        ({"label": "\0"}, []),
        ({"component": "\0"}, []),
        ({"label": "mlir"}, [5, 2, 1]),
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
    assert (tracker.ask(Scope.outline).as_of, tracker.ask(Scope.outline).is_dated) == (END, True)
    followed = tracker.ask(overview, Filter(), is_followed=True)
    assert (followed.new_this_week, followed.timeline.series) == (0, [])


def test_groups(tracker):
    def latest(**chosen):
        return [group.latest for group in tracker.ask(crash_groups, Filter(**chosen))[0].items]

    tosa, vector = tracker.ask(crash_groups, Filter())[0].items[:2]
    assert (tosa.latest, tosa.reports, tosa.open, tosa.came_back, tosa.last_seen) == (7, 3, 2, False, END)
    assert (vector.came_back, vector.first_seen) == (True, END - timedelta(days=100))
    assert vector.releases == ["9.0.1", "19.1.7"]
    assert (latest(), latest(sort="newest"), latest(sort="oldest")) == ([7, 4, 6, 8], [7, 6, 4, 8], [4, 7, 6, 8])
    assert latest(sort="count") == [7, 4, 8, 6]
    assert (latest(state="returned"), latest(state="closed"), latest(q="nothing")) == ([4], [], [])
    assert tracker.ask(crash_groups, Filter(label="bug"))[0].items == [tosa]
    assert (tracker.ask(group_of, 1)[0], tracker.ask(group_of, 5), tracker.ask(group_of, 99)) == (vector, None, None)

    tracker.add(issue(2, TOSA_CRASH, 30, closed=-1))
    assert latest(state="returned") == [4], "#7 was filed before #2 was closed, and #3 was only a duplicate"


def test_the_queue(tracker):
    def asked():
        return [question for _, question in tracker.ask(review_queue, Filter())[0].items]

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
    scores, overall = tracker.ask(label_scores)
    assert [(s.label, s.applied, s.precision, s.coverage) for s in [*scores, overall]] == [
        ("mlir:vector", 3, 0.5, 1),
        ("mlir:tosa", 2, 0.5, 0.5),
        ("All components", 5, 0.5, 2 / 3),
    ]


def test_another_label_is_scored_once_the_bot_has_applied_it(tracker):
    tracker.change(5, issues.change, watched=True)  # Not a failure, so not counted.
    tracker.change(2, issues.change, watched=True)
    with tracker.database.writing() as connection:
        labels.put_on_issues(connection, {7: {"mlir": IssueLabel(LabelState.APPLIED, was_applied=True)}})
    scores, overall = tracker.ask(label_scores)
    assert [(s.label, s.is_component, s.applied, s.kept, s.carried_by) for s in [*scores, overall]] == [
        ("mlir", False, 1, 1, 2),
        ("mlir:tosa", True, 0, 0, 2),
        ("All components", True, 0, 0, 2),
    ]


def test_a_groups_timeline_parts_open_from_closed(tracker):
    timeline = tracker.ask(group_timeline, *tracker.ask(group_of, 3))
    assert timeline.series == [("Open", [0] * 21 + [1, 0, 0, 0, 1]), (None, [0] * 23 + [1, 0, 0])]


def test_a_page_past_the_end_still_has_the_total(tracker):
    page = tracker.ask(issue_page, Filter(q="lane", page=9))
    assert (page.items, page.total) == ([], 2)


def test_every_write_leaves_the_summaries_as_a_rebuild_would(tracker, monkeypatch):
    monkeypatch.setattr(summaries, "BATCH", 3)

    def write(change, *args):
        with tracker.database.writing() as connection:
            change(connection, *args)

    def stored():
        tracker.ask(Scope.outline)
        with tracker.database.reading() as connection:
            return connection.execute(select(issue_summaries).order_by("issue_id")).all()

    write(labels.replace_known, 1, {1: "mlir:tosa", 2: "mlir:vector", 3: "mlir", 4: "bug"})
    for change in (
        lambda: tracker.add(issue(4, TOSA_CRASH, 11)),
        lambda: tracker.add(issue(9, crash(), 1, "mlir:vector"), issue(2, TOSA_CRASH, 30, "bug", closed=1)),
        lambda: tracker.change(7, issues.change, watched=True),
        lambda: write(issues.unwatch_uncommented, 1),
        lambda: tracker.change(1, issues.erase),
        lambda: tracker.change(6, issues.change, is_pull_request=True),
        lambda: write(labels.replace_known, 1, {1: "mlir:tosa-dialect", 2: "mlir:vector", 4: "bug"}),
    ):
        before = stored()
        change()
        after = stored()
        write(summaries.refresh, range(1, 11))
        assert before != after == stored()


def test_an_erased_issue_has_no_summary(tracker):
    tracker.change(5, issues.erase)
    with tracker.database.reading() as connection:
        assert "über" not in str(connection.execute(select(issue_summaries)).all())
    assert (tracker.numbers(q="über"), tracker.ask(Scope.outline).issues) == ([], 7)


def test_a_label_that_becomes_a_component_label_is_counted_at_once(tracker, monkeypatch):
    monkeypatch.setattr(summaries, "BATCH", 1)
    tracker.add(issue(9, crash(), 1, "bug"))
    for label_map, in_bug, waiting in (({}, [], 3), ({"gpu": "bug"}, [9, 6, 2], 2), ({}, [], 3)):
        with tracker.database.writing() as connection:
            repositories.change(connection, 1, label_map=label_map)
        assert (tracker.numbers(component="bug"), tracker.ask(Scope.outline).waiting) == (in_bug, waiting)


def test_only_what_the_search_cache_holds_takes_a_revision(tracker):
    def revised(**changes):
        with tracker.database.writing() as connection:
            seen = contents.changes_after(connection, 0, 100).revision
            issues.change(connection, 4, **changes)
            return [entry.number for entry in contents.changes_after(connection, seen, 100).entries]

    assert (revised(judged=True, off=True), revised(duplicate_of=1), revised(is_open=False)) == ([], [4], [4])
