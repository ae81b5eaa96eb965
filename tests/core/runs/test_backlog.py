"""When runs show that a failure is gone or back, and that two reports are or are not one bug."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bot.core.duplicates.running import RunIssue, judged_by_runs
from bot.core.pipeline import read
from bot.core.runs import Doubt
from bot.core.runs.findings import Finding, finding_of
from bot.core.runs.follow_up import to_follow_up
from bot.core.runs.standing import holds_changes_up_to
from bot.core.verdict import Match, Relation
from tests.core.runs.rows import ASSERTION, CRASH, ENDINGS, LLVM, build_of, runs_of, thread_of

LONG_AGO, LATELY = datetime(2022, 3, 1, tzinfo=UTC), datetime(2030, 1, 1, tzinfo=UTC)
ELSEWHERE = ENDINGS["O"][1]


def followed_up(thread, runs):
    """With the further runs that a worker would make, each ending as the first did."""
    reading = read(thread, LLVM)
    builds = {run.build for run in runs}
    while again := to_follow_up(reading.reported_failure, reading.candidates, runs, builds):
        runs = [*runs, replace(again, doubt=None) if again.doubt is Doubt.CURSORY else again]
    return runs


def footprint(row, log=CRASH, words="", **options):
    thread = thread_of(log, words)
    return read(thread, LLVM, followed_up(thread, runs_of(read(thread, LLVM), row, **options))).assessed.footprint


def found(of, created_at=LONG_AGO, closed_at=None):
    return finding_of(of and of.standing, is_open=not closed_at, created_at=created_at, closed_at=closed_at)


@pytest.mark.parametrize(
    ("row", "finding"),
    [
        ("XX..", Finding.GONE),
        ("X..u", Finding.GONE),
        ("XXX.", None),  # One release may pass a bad access by luck.
        ("X.X..", None),  # Scattered.
        ("X..O", None),  # The newest crashes of something else.
        ("XXuu", None),
        ("XXhh", None),
        ("....", None),
        ("..XX", Finding.STILL),
        ("X.XX", Finding.STILL),
    ],
)
def test_what_a_row_of_releases_shows(row, finding):
    assert found(footprint(row)) is finding


def test_only_a_build_with_assertions_shows_that_an_assertion_is_gone():
    thread = thread_of(ASSERTION)
    reading = read(thread, LLVM)
    failing = runs_of(reading, "A", has_assertions=True)
    for has_assertions, finding in ((False, Finding.STILL), (True, Finding.GONE)):
        runs = followed_up(thread, failing + runs_of(reading, " ..", has_assertions=has_assertions))
        assert found(read(thread, LLVM, runs).assessed.footprint) is finding


@pytest.mark.parametrize(("row", "finding"), [("XX..", None), ("..XX", Finding.STILL)])
def test_an_assertion_is_not_gone_with_the_crash_that_it_leaves_in_a_release(row, finding):
    shown = footprint(row, ASSERTION)
    assert (shown.is_confirmed, found(shown)) == (True, finding)


def test_it_must_pass_every_time():
    thread = thread_of()
    once = runs_of(read(thread, LLVM), "XX..")
    flaky = replace(once[-1], exit_code=139, output=CRASH, doubt=Doubt.INTERMITTENT)
    for more, finding in (([], None), (once[-1:], None), ([once[-1], flaky], None), (once[-1:] * 2, Finding.GONE)):
        assert found(read(thread, LLVM, once + more).assessed.footprint) is finding


def test_the_passing_build_must_be_later_than_the_reporters():
    assert found(footprint("XX..", words="clang version 20.0.0git")) is None
    assert found(footprint("XX..", words="clang version 17.0.6"), LATELY) is Finding.GONE
    assert found(footprint("XX.."), LATELY) is None


@pytest.mark.parametrize("version", ["18.1.0", "19.0.0git"])
def test_builds_that_pass_where_the_reporters_failed_show_no_fix(version):
    assert found(footprint("XX...", words=f"clang version {version}")) is None
    assert found(footprint("XXX..", words=f"clang version {version}")) is Finding.GONE


def test_a_report_without_a_version_is_not_gone_on_a_build_without_a_date():
    standing = footprint("XX..").standing
    undated = replace(standing, build=replace(standing.build, project="tensorflow"))
    assert finding_of(undated, is_open=True, created_at=LONG_AGO, closed_at=None) is None


@pytest.mark.parametrize(("folder", "finding"), [("/bin", Finding.GONE), ("/other", None)])
def test_of_two_builds_with_one_version_only_a_rebuilt_folder_is_later(folder, finding):
    thread = thread_of(ASSERTION)
    failing, passing = runs_of(read(thread, LLVM), "A.", has_assertions=True)
    nightly = replace(failing.build, key="a later night", folder=folder, revision="2027-01-02")
    runs = followed_up(thread, [failing, replace(passing, build=nightly)])
    assert found(read(thread, LLVM, runs).assessed.footprint, LATELY) is finding


def test_a_closed_issue_is_back_only_on_a_build_from_after_its_closing_or_its_fix():
    assert found(footprint("XXXX"), closed_at=LONG_AGO) is Finding.BACK
    assert found(footprint("XXXX"), closed_at=LATELY) is None
    # The fix that closed it may be on the main branch, whatever older releases did.
    assert found(footprint("A.A", ASSERTION, has_assertions=True), closed_at=LATELY) is None


@pytest.mark.parametrize(("version", "finding"), [("16.1.0", Finding.BACK), ("18.1.0", None)])
def test_a_nightly_is_back_only_if_the_fix_came_after_the_report(version, finding):
    thread = thread_of(ASSERTION, f"clang version {version}")
    *releases, last = runs_of(read(thread, LLVM), "A.A", has_assertions=True)
    runs = [*releases, replace(last, build=replace(last.build, revision="2027-01-02"))]
    assert found(read(thread, LLVM, runs).assessed.footprint, closed_at=LATELY) is finding


@pytest.mark.parametrize(
    ("version", "month"), [("16.0.6", "2023-01"), ("19.1.7", "2024-07"), ("22.0.0git", "2025-07"), ("unknown", None)]
)
def test_a_release_holds_what_was_there_when_it_branched(version, month):
    cut_off = holds_changes_up_to(build_of(version))
    assert (cut_off and f"{cut_off:%Y-%m}") == month


def judged(ours, theirs, rejected=(), **state):
    facts = {"is_open": True, "created_at": LATELY, "closed_at": None, "duplicate_of": None}
    earlier = RunIssue(1, **facts | state, rejected_matches=(), footprint=theirs)
    by_text = [] if rejected else [Match(1, 0.5, Relation.RELATED, ("same title",), True)]
    matches = judged_by_runs(by_text, RunIssue(2, **facts, rejected_matches=rejected, footprint=ours), {1: earlier})
    return [(match.relation, match.reasons[-1]) for match in matches]


def test_one_place_and_the_same_releases_prove_a_duplicate():
    proved = "and fail on the same releases"
    assert judged(footprint(".Xxx"), footprint(".xXx")) == [(Relation.LIKELY, proved)]
    assert judged(footprint("XX"), footprint("XX"), is_open=False, closed_at=LONG_AGO) == [
        (Relation.RECURRENCE, proved)
    ]
    fixed = footprint("XX.")
    assert judged(fixed, fixed, is_open=False, closed_at=LONG_AGO) == [(Relation.LIKELY, proved)]
    assert judged(footprint("XX"), footprint("XX"), rejected=[1]) == []
    for theirs in (footprint("XXXX"), footprint("..XX")):
        assert judged(footprint(".XXX"), theirs) == [(Relation.RELATED, "same title")]


def test_two_assertions_that_run_on_to_one_crash_prove_nothing():
    ours, theirs = footprint("XX", ASSERTION), footprint("XX", ASSERTION.replace("size > 0", "isPack()"))
    assert (ours.is_confirmed, ours.key) == (theirs.is_confirmed, theirs.key)
    assert judged(replace(ours, is_confirmed=False), replace(theirs, is_confirmed=False))[0][0] is Relation.RELATED


def test_another_place_or_another_fate_refutes_the_text():
    [(relation, reason)] = judged(footprint("XX"), footprint("OO", ELSEWHERE))
    assert (relation, reason) == (Relation.WEAK, "but the two inputs crash 17.1.0 in different places")
    assert judged(footprint("XX.."), footprint("XXXX")) == [
        (Relation.WEAK, "but only one of the two inputs still fails on 19")
    ]
