from bot.core.pipeline import Verdict, read
from bot.core.rules import Rules
from bot.core.text.thread import Thread
from bot.core.verdict import Label, Match, Relation
from bot.services.history.accuracy import LabelTally, ReplayAccuracy
from bot.services.history.exports import ExportedIssue
from bot.services.history.replay import Replayed
from tests.support.entries import FOLD, SPECIFIC, crash_log


def result(number, given=(), guess=None, apply=False, duplicate_of=None, matches=(), body=""):
    issue = ExportedIssue(number=number, title="", body=body, labels=given, duplicate_of=duplicate_of)
    labels = (Label(guess, 0.9, apply, ""),) if guess else ()
    found = tuple(Match(other, 0.5, relation, (), True) for other, relation in matches)
    return Replayed(issue, Verdict(read(Thread("", body), Rules()), labels, found))


def tally(*results):
    accuracy = ReplayAccuracy([each.issue for each in results], lambda name: name != "bug")
    for each in results:
        accuracy.add(each)
    return accuracy


def test_labels_count_only_where_maintainers_chose_a_component():
    accuracy = tally(
        result(1, ("gpu",), "gpu", apply=True, body=crash_log(SPECIFIC, FOLD)),
        result(2, ("gpu",), "gpu"),
        result(3, ("gpu",), "tosa", apply=True),
        result(4, ("bug",), "tosa", apply=True),
    )
    assert accuracy.by_label == {"gpu": LabelTally(3, 2, 1, 1), "tosa": LabelTally(0, 0, 1, 0)}
    assert (accuracy.all_reports, accuracy.failure_reports) == (LabelTally(3, 2, 2, 1), LabelTally(1, 1, 1, 1))


def test_any_earlier_member_of_a_cluster_is_a_hit():
    duplicates = tally(
        result(1),
        result(2, duplicate_of=5),
        result(3, duplicate_of=99, matches=[(1, Relation.LIKELY)]),
        result(4, duplicate_of=5, matches=[(1, Relation.WEAK), (2, Relation.LIKELY)]),
        result(5, matches=[(1, Relation.WEAK)]),
    ).duplicates
    assert (duplicates.ranks, duplicates.called_likely, duplicates.issues_with_a_likely_match) == ([2, None], 1, 2)
