"""The policy on labels, comments and replies, as tables of states and the writes that they call for."""

from dataclasses import replace

import pytest

from bot.core.comment import render_evidence
from bot.core.comment.markers import EVIDENCE_MARKER, TRIAGE_MARKER, reply_marker
from bot.core.labels import KnownLabels, Labeller
from bot.core.labels.ownership import IssueLabel, LabelState
from bot.core.pipeline import Verdict, read
from bot.core.plan import (
    OwnComment,
    PendingReply,
    RemoteState,
    StoredState,
    Write,
    WriteKind,
    label_to_review,
    plan,
    plan_new_issue,
)
from bot.core.rules import Rules
from bot.core.slash_commands import Verb
from bot.core.text.thread import Thread
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, crash

RULES = Rules(repository="llvm/llvm-project")
LABELLER = Labeller(RULES, KnownLabels(frozenset(LLVM_LABELS)))
VECTOR, TOSA, CRASH = "mlir:vector", "mlir:tosa", "crash"
GIVEN, REMOVED = IssueLabel(LabelState.GIVEN), IssueLabel(LabelState.REMOVED)
APPLIED = IssueLabel(LabelState.APPLIED, was_applied=True)
OWN = {VECTOR: APPLIED, CRASH: APPLIED}


def verdict_on(body, title="mlir-opt crashes"):
    reading = read(Thread(title, body), RULES)
    return Verdict(reading, LABELLER.rank(reading.evidence))


VERDICT, NO_FAILURE = verdict_on(crash()), verdict_on(FEATURE_REQUEST, "Time each pattern")
BODY = plan_new_issue(VERDICT, LABELLER).writes[-1].text
CURRENT, OUTDATED = OwnComment(1, BODY), OwnComment(1, f"{TRIAGE_MARKER}\nAn earlier verdict.")


def add(*names):
    return Write(WriteKind.ADD_LABELS, labels=names)


def remove(name):
    return Write(WriteKind.REMOVE_LABEL, labels=(name,))


def pending(label):
    return replace(label, pending=True)


def test_a_new_crash_gets_its_labels_in_one_call_and_then_one_comment():
    planned = plan_new_issue(VERDICT, LABELLER)
    assert planned.writes == (add(VECTOR, CRASH), Write(WriteKind.POST, text=BODY))
    assert planned.labels == {VECTOR: pending(APPLIED), CRASH: pending(APPLIED)}
    assert planned.verdict == VERDICT
    assert BODY.startswith(f"{TRIAGE_MARKER}\n**Assertion failed**")
    assert "Labelled `crash` and `mlir:vector`" in BODY


LABEL_CASES = {
    "already applied": (OWN, [VECTOR, CRASH], {}, []),
    "removed by a person": ({VECTOR: REMOVED}, [], {}, [add(CRASH)]),
    "a person chose another component": ({TOSA: GIVEN}, [TOSA], {}, [add(CRASH)]),
    "a person's second component leaves the bot's": (OWN | {TOSA: GIVEN}, [VECTOR, CRASH, TOSA], {}, []),
    "the evidence changed": ({TOSA: APPLIED, CRASH: APPLIED}, [TOSA, CRASH], {}, [add(VECTOR), remove(TOSA)]),
    "another workflow's label": (OWN | {TOSA: APPLIED}, [VECTOR, CRASH, TOSA], {"shares_login": True}, []),
    "an earlier run's label": (
        OWN | {TOSA: APPLIED},
        [VECTOR, CRASH, TOSA],
        {"shares_login": True, "chosen_before": frozenset({TOSA})},
        [remove(TOSA)],
    ),
    "closed or unwatched": ({TOSA: APPLIED}, [TOSA], {"may_label": False}, []),
    "off": (
        OWN | {"bug": GIVEN},
        [VECTOR, CRASH, "bug"],
        {"may_label": False, "off": True},
        [remove(CRASH), remove(VECTOR)],
    ),
    "people's decisions, even when off": (
        {"bug": pending(GIVEN), TOSA: pending(REMOVED)},
        [TOSA],
        {"may_label": False, "off": True},
        [add("bug"), remove(TOSA)],
    ),
    "an interrupted visit": ({VECTOR: pending(APPLIED), CRASH: pending(APPLIED)}, [CRASH], {}, [add(VECTOR)]),
}


@pytest.mark.parametrize(("stored", "on_github", "state", "writes"), LABEL_CASES.values(), ids=LABEL_CASES)
def test_labels(stored, on_github, state, writes):
    state = StoredState(LABELLER, stored, may_post=False, **state)
    planned = plan(RemoteState(on_github), VERDICT, state)
    assert list(planned.writes) == writes
    written = {name for write in writes for name in write.labels}
    assert {name for name, label in planned.labels.items() if label.pending} == written

    after = stored | {name: replace(label, pending=False) for name, label in planned.labels.items()}
    assert plan(RemoteState(set(on_github) ^ written), VERDICT, replace(state, labels=after)).writes == ()


def test_a_label_that_the_repository_lacks_is_created_before_it_is_added():
    verdict = replace(VERDICT, labels=(replace(VERDICT.labels[0], create=True),))
    assert plan_new_issue(verdict, LABELLER).writes[:2] == (
        Write(WriteKind.CREATE_LABEL, labels=(VECTOR,)),
        add(VECTOR),
    )


def test_a_label_that_is_not_added_is_only_suggested():
    [post] = plan(RemoteState(), VERDICT, StoredState(LABELLER, may_label=False)).writes
    assert "Suggested label: `mlir:vector`" in post.text
    assert "Labelled" not in post.text


@pytest.mark.parametrize(
    ("verdict", "on_issue", "asked_about"),
    [
        (VERDICT, {}, VECTOR),
        (VERDICT, {VECTOR: REMOVED}, None),
        (VERDICT, {TOSA: GIVEN}, None),
        (replace(VERDICT, labels=(replace(VERDICT.labels[0], confidence=0.5),)), {}, VECTOR),
        (replace(NO_FAILURE, labels=(replace(VERDICT.labels[0], confidence=0.5),)), {}, None),
    ],
)
def test_the_review_queue_asks_only_what_people_have_left_open(verdict, on_issue, asked_about):
    assert label_to_review(verdict, on_issue, LABELLER) == asked_about


COMMENT_CASES = {
    "up to date": (VERDICT, [CURRENT], {}, []),
    "outdated": (VERDICT, [OUTDATED], {}, [Write(WriteKind.EDIT, 1, BODY)]),
    "posted twice": (VERDICT, [CURRENT, OwnComment(2, BODY)], {}, [Write(WriteKind.WITHDRAW, 2)]),
    "may not be posted": (VERDICT, [], {"may_post": False}, []),
    "may still be edited": (VERDICT, [OUTDATED], {"may_post": False}, [Write(WriteKind.EDIT, 1, BODY)]),
    "off": (VERDICT, [CURRENT], {"off": True}, [Write(WriteKind.WITHDRAW, 1)]),
    "no failure": (NO_FAILURE, [], {}, []),
    "the failure was edited out": (NO_FAILURE, [CURRENT], {}, [Write(WriteKind.WITHDRAW, 1)]),
    "a reply that quotes the marker": (NO_FAILURE, [OwnComment(3, f"{reply_marker(9)}\n{TRIAGE_MARKER}")], {}, []),
}


@pytest.mark.parametrize(("verdict", "own", "state", "writes"), COMMENT_CASES.values(), ids=COMMENT_CASES)
def test_the_one_comment(verdict, own, state, writes):
    planned = plan(RemoteState(OWN, tuple(own)), verdict, StoredState(LABELLER, OWN, **state))
    assert [write for write in planned.writes if not write.labels] == writes


def test_when_asked_it_says_that_there_is_no_failure():
    [post] = plan(RemoteState(), NO_FAILURE, StoredState(LABELLER, asked=True)).writes
    assert post.text.startswith(f"{TRIAGE_MARKER}\nNo crash, assertion or compiler failure was found")


@pytest.mark.parametrize(
    ("is_open", "on_github", "decided", "is_pending", "writes"),
    [
        (True, None, 7, True, [Write(WriteKind.CLOSE, 7, note="#7")]),
        (False, None, 7, True, [Write(WriteKind.CLOSE, 7, note="#7")]),
        (False, 6, 7, True, [Write(WriteKind.CLOSE, 7, note="#7")]),
        (False, 7, 7, True, []),
        (False, 7, None, True, [Write(WriteKind.REOPEN)]),
        (True, None, None, True, []),
        (True, None, 7, False, []),
        (False, None, None, False, []),
    ],
)
def test_closing_and_reopening_follow_a_pending_decision(is_open, on_github, decided, is_pending, writes):
    state = StoredState(LABELLER, duplicate_pending=is_pending, duplicate_of=decided)
    assert list(plan(RemoteState(is_open=is_open, duplicate_of=on_github), NO_FAILURE, state).writes) == writes


REFUSED = PendingReply(9, "tess", ("No.", "No."))
REFUSAL = f"{reply_marker(9)}\nNo."
EVIDENCE = f"{reply_marker(9)}{EVIDENCE_MARKER}\n{render_evidence(NO_FAILURE)}"
AGREE, PUZZLED = Write(WriteKind.REACT, 9, "+1"), Write(WriteKind.REACT, 9, "confused")
REPLY_CASES = {
    "obeyed": ([PendingReply(9, "tess", obeyed=frozenset({Verb.LABEL}))], [], [AGREE]),
    "refused": ([REFUSED], [], [Write(WriteKind.REPLY, text=REFUSAL, note="to tess"), PUZZLED]),
    "already replied to": ([REFUSED], [OwnComment(3, REFUSAL)], [PUZZLED]),
    "edited since": (
        [REFUSED],
        [OwnComment(3, f"{reply_marker(9)}\nWhat?")],
        [Write(WriteKind.EDIT_REPLY, 3, REFUSAL), PUZZLED],
    ),
    "over the limit": (
        [REFUSED, replace(REFUSED, comment_id=10)],
        [],
        [Write(WriteKind.REPLY, text=REFUSAL, note="to tess"), PUZZLED, replace(PUZZLED, target=10)],
    ),
    "explain": (
        [PendingReply(9, "tess", obeyed=frozenset({Verb.EXPLAIN}))],
        [],
        [Write(WriteKind.REPLY, text=EVIDENCE, note="to tess"), AGREE],
    ),
    "evidence that is current": ([], [OwnComment(3, EVIDENCE)], []),
    "evidence that left the thread": (
        [],
        [OwnComment(3, f"{reply_marker(9)}{EVIDENCE_MARKER}\nA secret.")],
        [Write(WriteKind.EDIT, 3, EVIDENCE, note="an answer to explain")],
    ),
}


@pytest.mark.parametrize(("replies", "own", "writes"), REPLY_CASES.values(), ids=REPLY_CASES)
def test_replies(replies, own, writes):
    state = StoredState(LABELLER, replies=tuple(replies), replies_left=1)
    assert list(plan(RemoteState(own_comments=tuple(own)), NO_FAILURE, state).writes) == writes
