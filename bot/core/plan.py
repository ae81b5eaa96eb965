"""What to write to an issue: the one place for the policy on labels, comments and replies.

A plan holds only what differs from GitHub, so a visit is idempotent: once the writes are made, the next plan is empty.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from bot.core.comment import render_comment, render_evidence, render_no_failure
from bot.core.comment.markers import EVIDENCE_MARKER, LIT_TEST_MARKER, TRIAGE_MARKER, reply_marker
from bot.core.comment.regression import render_lit_test
from bot.core.labels import Labeller
from bot.core.labels.crashes import is_outranked, without_removed
from bot.core.labels.ownership import IssueLabel, LabelState, labels_in
from bot.core.pipeline import Verdict
from bot.core.runs.findings import Finding
from bot.core.slash_commands import Verb

_LEAST_CONFIDENCE_WITHOUT_A_FAILURE = 0.7  # For the review queue: guesses from prose alone would crowd it.


class OwnComment(NamedTuple):
    id: int
    body: str


@dataclass(frozen=True, slots=True)
class RemoteState:
    """What GitHub shows of the things that the bot can change. The defaults are a new issue's."""

    labels: Collection[str] = ()
    own_comments: tuple[OwnComment, ...] = ()
    is_open: bool = True
    duplicate_of: int | None = None
    was_closed_by_bot: bool | None = None  # The last time. None if GitHub does not say.

    def marked(self, marker: str) -> list[OwnComment]:
        return [comment for comment in self.own_comments if marker in comment.body.partition("\n")[0]]


@dataclass(frozen=True, slots=True)
class PendingReply:
    """What is owed for one comment with commands: a reaction, and a reply if there is anything to say."""

    comment_id: int
    author: str
    lines: tuple[str, ...] = ()
    obeyed: frozenset[Verb] = frozenset()
    by_triager: bool = False


@dataclass(frozen=True, slots=True)
class StoredState:
    """What people have decided about an issue, and what the bot may do there. The defaults are a new issue's."""

    labeller: Labeller
    labels: Mapping[str, IssueLabel] = field(default_factory=dict)
    may_label: bool = True
    may_post: bool = True
    off: bool = False
    asked: bool = False  # By `/triage`.
    chosen_before: frozenset[str] = frozenset()  # The labels that the last classification was sure of.
    shares_login: bool = False  # As in a workflow, where other workflows' labels have the bot's login too.
    duplicate_pending: bool = False
    duplicate_of: int | None = None
    was_told: bool = False  # To comment, by a triager's answer that is not yet written.
    wants_no_comment: bool = False  # It was posted at a triager's request, which they have undone.
    to_close: bool = False  # At a triager's request, because it no longer fails.
    to_reopen: bool = False  # They have undone that request.
    replies: tuple[PendingReply, ...] = ()
    replies_left: int = 0


class WriteKind(Enum):
    CREATE_LABEL = auto()
    ADD_LABELS = auto()
    REMOVE_LABEL = auto()
    CLOSE = auto()
    COMPLETE = auto()
    REOPEN = auto()
    POST = auto()
    EDIT = auto()
    WITHDRAW = auto()
    REPLY = auto()
    EDIT_REPLY = auto()
    REACT = auto()


@dataclass(frozen=True, slots=True)
class Write:
    kind: WriteKind
    target: int = 0  # A comment's id, or the number of a duplicate's original.
    text: str = ""  # A comment's body, or a reaction.
    labels: tuple[str, ...] = ()
    note: str = ""  # For the action log.


@dataclass(frozen=True, slots=True)
class Plan:
    verdict: Verdict  # As it is published: `apply` is set only on labels that the issue will have.
    labels: Mapping[str, IssueLabel]  # New states to store before any write. Those that need one are `pending`.
    writes: tuple[Write, ...]


def plan(snapshot: RemoteState, verdict: Verdict, state: StoredState) -> Plan:
    verdict = defer_to_people(verdict, state.labels, state.labeller)
    on_issue = {**state.labels, **dict(_own_label_changes(verdict, state))}
    # A comment that is already there has been mailed, and is kept up to date.
    news_only = state.labeller.rules.news_only and not snapshot.marked(TRIAGE_MARKER)
    verdict = replace(_as_applied(verdict, on_issue), news_only=news_only)
    decided = {
        name: replace(label, pending=label.state.is_present != (name in snapshot.labels))
        for name, label in sorted(on_issue.items())
        if label.pending
    }
    writes = (
        *_label_writes(verdict, decided),
        *_duplicate_writes(snapshot, state),
        *_comment_writes(snapshot, verdict, state),
        *_answer_writes(snapshot, verdict, state),
        *_reply_writes(snapshot, verdict, state),
    )
    return Plan(verdict, decided, writes)


def plan_new_issue(verdict: Verdict, labeller: Labeller) -> Plan:
    """What a report would get if it were filed now."""
    return plan(RemoteState(), verdict, StoredState(labeller))


def defer_to_people(verdict: Verdict, on_issue: Mapping[str, IssueLabel], labeller: Labeller) -> Verdict:
    """Offer no label that a person removed or gave, and none of a kind once a person has chosen one."""
    removed = labels_in(on_issue, LabelState.REMOVED) | labels_in(on_issue, LabelState.DROPPED)
    component_is_chosen = any(
        labeller.is_component_label(name) for name, x in on_issue.items() if x.state.is_from_others
    )
    given = [name for name, x in on_issue.items() if x.state.is_from_others]
    ruled = [name for name in given if on_issue[name].state.teaches]

    def is_settled(name: str) -> bool:
        label = on_issue.get(name, IssueLabel())
        if label.was_applied:
            return not label.state.is_from_others and is_outranked(name, ruled)
        names_place = labeller.is_component_label(name) or labeller.is_umbrella_label(name)
        is_answered = is_outranked(name, given) or (component_is_chosen and names_place)
        return label.state.is_from_others or is_answered

    labels = tuple(
        replace(label, apply=False, suggest=False) if is_settled(label.name) else label
        for label in without_removed(verdict.labels, removed)
    )
    components = tuple(c for c in verdict.reading.components if labeller.label_for(c.name) not in removed)
    return replace(verdict, labels=labels, reading=replace(verdict.reading, components=components))


def label_to_review(verdict: Verdict, on_issue: Mapping[str, IssueLabel], labeller: Labeller) -> str | None:
    """The component label that the review queue asks about."""
    least = 0 if verdict.reading.failure else _LEAST_CONFIDENCE_WITHOUT_A_FAILURE
    labels = defer_to_people(verdict, on_issue, labeller).labels
    sure_enough = (label.name for label in labels if (label.apply or label.suggest) and label.confidence >= least)
    return next(filter(labeller.is_component_label, sure_enough), None)


def comment_text(verdict: Verdict, *, asked: bool) -> str | None:
    """What the bot has to say, or None for silence."""
    if asked and verdict.reading.failure is None:
        return render_no_failure(verdict)
    return render_comment(verdict, asked=asked)


def _own_label_changes(verdict: Verdict, state: StoredState) -> Iterator[tuple[str, IssueLabel]]:
    """Apply the sure labels that nobody has ruled on, and take back the bot's own that are no longer wanted."""
    if not (state.may_label or state.off):
        return
    sure = {label.name for label in verdict.labels if label.apply}
    wanted = set() if state.off else sure
    could_be_own = sure | state.chosen_before
    if not state.shares_login:  # The last classification may come from reclassifying, which writes nothing.
        could_be_own.update(filter(state.labeller.is_component_label, state.labels), (x.name for x in verdict.labels))
    for name in sorted(could_be_own):
        label = state.labels.get(name, IssueLabel())
        if name in wanted and label.state is LabelState.ABSENT:
            yield name, replace(label, state=LabelState.APPLIED, was_applied=True, pending=True)
        elif name not in wanted and label.state is LabelState.APPLIED:
            yield name, replace(label, state=LabelState.ABSENT, was_applied=False, pending=True)


def _as_applied(verdict: Verdict, on_issue: Mapping[str, IssueLabel]) -> Verdict:
    """A label that was sure enough but not added, as on a closed issue, is only a suggestion."""
    present = {name for name, label in on_issue.items() if label.state.is_present}
    labels = (replace(x, apply=False, suggest=True) if x.apply and x.name not in present else x for x in verdict.labels)
    return replace(verdict, labels=tuple(labels))


def _label_writes(verdict: Verdict, decided: Mapping[str, IssueLabel]) -> Iterator[Write]:
    additions = [name for name, label in decided.items() if label.pending and label.state.is_present]
    ranked = [label for label in verdict.labels if label.name in additions]
    yield from (Write(WriteKind.CREATE_LABEL, labels=(label.name,)) for label in ranked if label.create)
    if additions:  # In one call, best first.
        yield Write(WriteKind.ADD_LABELS, labels=tuple(dict.fromkeys([label.name for label in ranked] + additions)))
    removals = (name for name, label in decided.items() if label.pending and not label.state.is_present)
    yield from (Write(WriteKind.REMOVE_LABEL, labels=(name,)) for name in removals)


def _duplicate_writes(snapshot: RemoteState, state: StoredState) -> Iterator[Write]:
    """Only ever at a person's request."""
    if not state.duplicate_pending:
        return
    if state.duplicate_of and (snapshot.is_open or snapshot.duplicate_of != state.duplicate_of):
        yield Write(WriteKind.CLOSE, state.duplicate_of, note=f"#{state.duplicate_of}")
    elif not state.duplicate_of and not snapshot.is_open and snapshot.was_closed_by_bot is not False:
        yield Write(WriteKind.REOPEN)


def _answer_writes(snapshot: RemoteState, verdict: Verdict, state: StoredState) -> Iterator[Write]:
    """An edit since the request may have brought another input, of which the runs say nothing."""
    if state.to_close and snapshot.is_open and verdict.finding is Finding.GONE and not state.off:
        yield Write(WriteKind.COMPLETE)
    elif state.to_reopen and not snapshot.is_open and snapshot.was_closed_by_bot:
        yield Write(WriteKind.REOPEN)


def _comment_writes(snapshot: RemoteState, verdict: Verdict, state: StoredState) -> Iterator[Write]:
    """Post, edit or withdraw the one comment."""
    own = snapshot.marked(TRIAGE_MARKER)
    is_wanted = (own or state.may_post) and not (state.off or state.wants_no_comment)
    text = comment_text(verdict, asked=state.asked) if is_wanted else None
    yield from (Write(WriteKind.WITHDRAW, surplus.id) for surplus in (own[1:] if text else own))
    body = f"{TRIAGE_MARKER}\n{text}"
    if text and not own:
        yield Write(WriteKind.POST, text=body)
    elif text and own[0].body.strip() != body.strip():
        yield Write(WriteKind.EDIT, own[0].id, body)


def _reply_writes(snapshot: RemoteState, verdict: Verdict, state: StoredState) -> Iterator[Write]:
    # These replies quote the thread, so text that leaves it must leave them.
    quoting = ((Verb.EXPLAIN, EVIDENCE_MARKER, render_evidence), (Verb.TEST, LIT_TEST_MARKER, render_lit_test))
    for reply in snapshot.own_comments:
        markers = reply.body.partition("\n")[0]
        answers = {verb: render(verdict) for verb, mark, render in quoting if mark in markers}
        if not reply.body.rstrip().endswith(answer := "\n\n".join(answers.values())):
            yield Write(WriteKind.EDIT, reply.id, f"{markers}\n{answer}", note=f"an answer to {' and '.join(answers)}")
    replies_left = state.replies_left
    for owed in state.replies:
        marker = reply_marker(owed.comment_id)
        quoted = {mark: render(verdict) for verb, mark, render in quoting if verb in owed.obeyed}
        paragraphs = [*dict.fromkeys(owed.lines), *quoted.values()]
        body = marker + "".join(quoted) + "\n" + "\n\n".join(paragraphs)
        earlier = snapshot.marked(marker)
        if paragraphs and earlier and earlier[0].body != body:
            yield Write(WriteKind.EDIT_REPLY, earlier[0].id, body)
        elif paragraphs and not earlier and replies_left > 0:
            replies_left -= 1
            yield Write(WriteKind.REPLY, text=body, note=f"to {owed.author}")
        yield Write(WriteKind.REACT, owed.comment_id, "+1" if owed.obeyed else "confused")
