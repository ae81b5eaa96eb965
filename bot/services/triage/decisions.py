"""What people decide, by `/triage` or on the dashboard. It is stored here; the next triage writes it to GitHub."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection

from bot.core.comment import code
from bot.core.errors import UserError
from bot.core.labels import KnownLabels
from bot.core.labels.ownership import IssueLabel, LabelState
from bot.core.runs.findings import Answer, Finding
from bot.core.slash_commands import SlashCommand, Verb
from bot.services.triage.recording import change_labels
from bot.store import actions, contents, issues, labels, repositories
from bot.store.actions import Action, ActionKind
from bot.store.issues import Issue
from bot.store.repositories import Repository

LABEL_STATES = {Verb.LABEL: LabelState.GIVEN, Verb.UNLABEL: LabelState.REMOVED}


class RefusedError(UserError):
    """Its message is Markdown that is safe to post."""


class Decision(BaseModel):
    """Changes to one issue. Each has an inverse of the same shape, which is kept for undoing it."""

    labels: dict[str, LabelState] = {}
    duplicate_of: int | None = None  # Counts only if it is in `model_fields_set`.
    rejected: dict[int, bool] = {}
    off: bool | None = None
    answer: Answer | None = None  # On the Backlog page,
    finding: Finding | None = None  # to this.
    deletes_comment: bool = False  # Which the answer that this undoes has posted,
    asked_in: int | None = None  # unless there has been a `/triage` since this one.


def decide(
    connection: Connection, repository: Repository, issue: Issue, command: SlashCommand, actor: str
) -> int | None:
    """Check and store a decision. Returns its entry in the log, or None if it changes nothing."""
    decision = _decision(connection, issue, command)
    subject = ", ".join(decision.labels) or (f"#{command.number}" if command.number else "")
    return log(connection, repository, issue, decision, f"{command.verb} {subject}".strip(), actor)


def log(
    connection: Connection, repository: Repository, issue: Issue, decision: Decision, detail: str, actor: str
) -> int | None:
    """As `decide`, for one that has been checked."""
    inverse = _store(connection, repository, issue, decision)
    if inverse is None:
        return None
    undo: dict[str, Any] = inverse.model_dump(mode="json", exclude_unset=True)
    return actions.add(connection, issue, ActionKind.DECIDED, detail, actor=actor, undo=undo)


def undo(connection: Connection, repository: Repository, action_id: int, actor: str) -> Issue:
    action = actions.find(connection, repository.id, action_id)
    if action is None or action.undo is None:
        raise RefusedError("That cannot be undone, or has been already.")
    issue = issues.get(connection, action.issue_id)
    inverse = Decision.model_validate(action.undo)
    later = [each for each in actions.of_issue(connection, issue.id) if each.id > action.id and each.undo]
    if newer := next((each for each in reversed(later) if _overlap(inverse, each)), None):
        decided = f"{code(newer.actor or '')} has since decided {code(newer.detail)}"
        raise RefusedError(f"#{issue.number}: {decided}. Undo that first.")
    _store(connection, repository, issue, inverse)
    actions.spend_undo(connection, action.id)
    actions.add(connection, issue, ActionKind.UNDID, action.detail, actor=actor)
    return issue


def _overlap(inverse: Decision, later: Action) -> bool:
    """Whether the undo would take back a later decision instead of its own."""
    return bool({"answer", "duplicate_of"} & inverse.model_fields_set & set(later.undo or ()))


def drop_decided_link(connection: Connection, issue_id: int, original: int) -> None:
    """A triager has denied it. A link that comes from GitHub goes when the thread with that denial is read."""
    issue = issues.get(connection, issue_id)
    if issue.duplicate_decided and issue.duplicate_of == original:
        issues.change(connection, issue_id, duplicate_of=None, duplicate_pending=False, duplicate_decided=False)


def offered_new_labels(connection: Connection, issue: Issue) -> set[str]:
    """The labels that the bot would create for this issue."""
    stored = contents.get(connection, issue.id)
    offered = stored.classification.labels if stored and stored.classification else ()
    return {label.name for label in offered if label.create}


def _decision(connection: Connection, issue: Issue, command: SlashCommand) -> Decision:
    if command.verb in LABEL_STATES:
        known_labels = labels.known(connection, issue.repository_id)
        if command.verb is Verb.UNLABEL:  # A suggestion can be refused before its label exists.
            known_labels = replace(known_labels, names=known_labels.names | offered_new_labels(connection, issue))
        return Decision(
            labels={_label(known_labels, command.verb, name): LABEL_STATES[command.verb] for name in command.labels}
        )
    if command.number is None:
        return Decision(off=command.verb is Verb.OFF)
    if command.number == issue.number:
        raise RefusedError("That is this issue's own number.")
    if command.verb is Verb.NOT_DUPLICATE:
        return Decision(rejected={command.number: True})
    check_original(connection, issue, command.number)
    return Decision(duplicate_of=command.number)


def _label(known_labels: KnownLabels, verb: Verb, name: str) -> str:
    if found := known_labels.spelling(name):
        return found
    by_folded_name = {known.lower(): known for known in sorted(known_labels.names)}
    nearest = get_close_matches(name.lower(), by_folded_name, 1) or [n for n in by_folded_name if name.lower() in n]
    hint = f" Did you mean {code(f'/triage {verb} {by_folded_name[nearest[0]]}')}?" if nearest else ""
    raise RefusedError(f"There is no label {code(name[:60])}.{hint}")


def check_original(connection: Connection, issue: Issue, number: int) -> None:
    original = issues.find(connection, issue.repository_id, number)
    if original is None or original.erased:
        raise RefusedError(f"There is no issue `#{number}` here.")
    if issue.is_pull_request or original.is_pull_request:
        raise RefusedError(f"`#{issue.number if issue.is_pull_request else number}` is a pull request, not an issue.")
    seen = set()
    while original and original.duplicate_of and original.number not in seen:
        if original.duplicate_of == issue.number:
            raise RefusedError(f"`#{number}` is already a duplicate of this issue, so that would make a cycle.")
        seen.add(original.number)
        original = issues.find(connection, issue.repository_id, original.duplicate_of)


def _store(connection: Connection, repository: Repository, issue: Issue, decision: Decision) -> Decision | None:
    """Returns the inverse, or None if the issue was already so."""
    issue = issues.get(connection, issue.id)
    inverse: dict[str, Any] = {}
    changes: dict[str, Any] = {}
    if earlier := _store_labels(connection, repository, issue, decision.labels):
        inverse["labels"], changes["corrected"] = earlier, True
    if "duplicate_of" in decision.model_fields_set and _moves_duplicate(issue, decision.duplicate_of):
        inverse["duplicate_of"] = issue.duplicate_of
        changes |= {"duplicate_of": decision.duplicate_of, "duplicate_pending": True, "duplicate_decided": True}
    if moved := {n: rejected for n, rejected in decision.rejected.items() if rejected != (n in issue.rejected_matches)}:
        inverse["rejected"] = {number: not rejected for number, rejected in moved.items()}
        changes["rejected_matches"] = sorted(set(issue.rejected_matches) ^ set(moved))
    if decision.off not in (None, issue.off):
        inverse["off"], changes["off"] = issue.off, decision.off
    if decision.answer:
        inverse |= _undoing(issue, decision.answer)
        changes |= _answer_columns(issue, decision)
    if not inverse:
        return None
    issues.change(connection, issue.id, **changes)
    return Decision(**inverse)


def _undoing(issue: Issue, answer: Answer) -> dict[str, Any]:
    """It leaves an earlier answer's finding settled, but never has that answer written again."""
    posts = answer.comments and (issue.comment_id is None or issue.comment_deleted)
    taken_back = Answer.UNDONE if answer.comments else Answer.DISMISS
    return {
        "answer": taken_back,
        "finding": issue.answered_finding,
        "deletes_comment": posts,
        "asked_in": issue.asked_in,
    }


def _answer_columns(issue: Issue, decision: Decision) -> dict[str, Any]:
    """Neither a dismissal nor its undoing writes anything."""
    is_pending = issue.answer_pending or decision.answer is not Answer.DISMISS
    columns = {"answer": decision.answer, "answered_finding": decision.finding, "answer_pending": is_pending}
    if decision.deletes_comment and decision.asked_in == issue.asked_in:
        return columns | {"comment_deleted": True}
    return columns | ({"comment_deleted": False} if decision.answer and decision.answer.comments else {})


def _moves_duplicate(issue: Issue, original: int | None) -> bool:
    is_unwritten = original is not None and issue.is_open and not issue.duplicate_pending  # Decided in shadow mode.
    return original != issue.duplicate_of or is_unwritten


def _store_labels(
    connection: Connection, repository: Repository, issue: Issue, states: Mapping[str, LabelState]
) -> dict[str, LabelState]:
    """Returns the earlier states of the labels that changed."""
    on_issue = labels.of_issue(connection, issue.id)
    before = {name: label for name in states if (label := on_issue.get(name, IssueLabel())).state is not states[name]}
    after = {
        name: replace(
            label,
            state=states[name],
            pending=label.pending or label.state.is_present != states[name].is_present,
            confirmed=label.state.is_present and states[name] is LabelState.GIVEN,
        )
        for name, label in before.items()
    }
    if after:
        change_labels(connection, repository, {issue.id: on_issue}, {issue.id: after})
        repositories.count_examples(connection, repository.id, 0, corrections=1)
    return {name: label.state for name, label in before.items()}
