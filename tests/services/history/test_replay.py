from importlib.resources import files

import pytest

from bot.core.errors import UserError
from bot.core.rules import Rules
from bot.core.verdict import Relation
from bot.services.history.exports import ExportedIssue, read_export
from bot.services.history.replay import choose_repository, list_labels, replay
from tests.support.entries import FOLD, SPECIFIC, crash_log, day, with_input

SAMPLE = list(read_export(files("bot.sample") / "tracker.jsonl"))
LOG = crash_log(SPECIFIC, FOLD)


def verdicts(issues):
    return [result.verdict for result in replay(issues, Rules(repository="example/compiler"))]


def issue(number, filed=None, body=LOG, title="Crash", **fields):
    return ExportedIssue(number=number, title=title, body=body, created_at=day(filed or number), **fields)


def last_matches(*issues):
    return [(match.number, match.relation) for match in verdicts(issues)[-1].matches]


@pytest.fixture(scope="module")
def sample_verdicts():
    return verdicts(SAMPLE)


@pytest.mark.parametrize("place", [13, 31])
def test_neither_its_own_answers_nor_later_issues_change_a_result(sample_verdicts, place):
    answers = {
        "labels": tuple(list_labels(SAMPLE)),  # All of them, which keeps the tracker's label list.
        "duplicate_of": SAMPLE[2].number,
        "state": "closed",
        "closed_at": day(-9),
        "linked_at": day(-9),
    }
    judged = SAMPLE[place]
    later = [judged.model_copy(update={"number": judged.number + step, **answers}) for step in (1, 2, 3)]
    changed = verdicts([*SAMPLE[:place], judged.model_copy(update=answers), *later])
    assert changed[place].matches
    assert changed[: place + 1] == sample_verdicts[: place + 1]


def test_earlier_labels_are_learned():
    def guesses(label):
        history = [issue(n, labels=(label,)) for n in range(1, 9)]
        known = issue(99, body="", labels=("mlir:gpu", "mlir:tosa"))
        return [each.name for each in verdicts([*history, issue(20), known])[-2].labels]

    assert (guesses("mlir:gpu")[0], guesses("mlir:tosa")[0]) == ("mlir:gpu", "mlir:tosa")


@pytest.mark.parametrize(("closed", "relation"), [(5, Relation.RECURRENCE), (15, Relation.LIKELY)])
def test_a_close_is_seen_only_once_it_happened(closed, relation):
    body = with_input(LOG)
    [match] = verdicts([issue(1, body=body, closed_at=day(closed)), issue(10, body=body)])[-1].matches
    assert (match.relation, match.is_open) == (relation, closed > 10)


def test_an_issue_filed_out_of_order_sees_its_own_time():
    assert last_matches(issue(1, closed_at=day(5)), issue(9, body="", title="Docs"), issue(10, filed=3)) == [
        (1, Relation.LIKELY)
    ]


@pytest.mark.parametrize(
    ("dates", "named"),
    [
        ({"closed_at": day(5)}, 1),
        ({"closed_at": day(15)}, 2),
        ({"linked_at": day(5)}, 1),
        ({}, 2),
        ({"closed_at": day(5), "linked_at": day(15)}, 2),
    ],
)
def test_a_link_is_seen_only_once_it_was_made(dates, named):
    found = last_matches(issue(1, body="", title="Docs"), issue(2, duplicate_of=1, **dates), issue(10))
    assert [number for number, _ in found] == [named]


def test_the_sample_shows_a_duplicate_and_a_recurrence(sample_verdicts):
    best = {issue.number: verdict.matches[:1] for issue, verdict in zip(SAMPLE, sample_verdicts, strict=True)}
    assert [(match.number, match.relation) for match in best[160] + best[144]] == [
        (126, Relation.LIKELY),
        (107, Relation.RECURRENCE),
    ]


def test_issues_are_sorted_and_the_last_line_of_each_counts():
    name, issues = choose_repository([issue(2, repo="a/b"), issue(1), issue(2, title="Edited", repo="A/b")], "a/b")
    assert (name, [(each.number, each.title) for each in issues]) == ("a/b", [(1, "Crash"), (2, "Edited")])


@pytest.mark.parametrize(
    ("repos", "chosen", "message"),
    [(["a/b", "c/d"], None, "Choose one with --repo"), (["a/b"], "c/d", "only of a/b"), ([], None, "no issues")],
)
def test_an_unclear_tracker_is_refused(repos, chosen, message):
    with pytest.raises(UserError, match=message):
        choose_repository([issue(1, repo=repo) for repo in repos], chosen)
