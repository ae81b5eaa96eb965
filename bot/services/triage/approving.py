"""Holding a visit's own writes back until a triager sends them."""

from sqlalchemy import Connection

from bot.core.approval import split
from bot.core.comment import code
from bot.core.pipeline import Verdict
from bot.core.plan import Plan, RemoteState, StoredState
from bot.core.slash_commands import Verb
from bot.services.triage.decisions import RefusedError
from bot.store import actions, drafts, issues
from bot.store.actions import ActionKind
from bot.store.issues import Issue


def hold(
    connection: Connection, issue: Issue, snapshot: RemoteState, verdict: Verdict, state: StoredState, whole: Plan
) -> Plan:
    """The part of the `whole` plan that may be carried out now. A triager's `/triage` approves all of it."""
    asked_for, draft = split(snapshot, verdict, state, whole)
    answers = issues.get(connection, issue.id).draft_answers or {}
    if any(owed.by_triager and Verb.TRIAGE in owed.obeyed for owed in state.replies):
        answers = dict.fromkeys(draft.parts, True)
    if not draft.parts:  # An approval is for one time only.
        answers = {part: answer for part, answer in answers.items() if not answer}
    is_approved = draft.is_approved(answers)
    drafts.save(connection, issue, None if is_approved else draft, answers)
    return whole if is_approved else asked_for


def answer(connection: Connection, issue: Issue, shown: str, actor: str, *, is_approved: bool) -> None:
    """`shown` names the draft that the person saw."""
    draft = drafts.of_issues(connection, [issue.id]).get(issue.id)
    if not (draft and issue.draft_waits):
        kinds = (ActionKind.APPROVED, ActionKind.DECLINED)
        last = [action for action in actions.of_issue(connection, issue.id) if action.kind in kinds][-1:]
        raise RefusedError(
            "".join(f"{code(each.actor or '')} has {each.kind}." for each in last) or "Nothing waits here."
        )
    if draft.name != shown:
        raise RefusedError("The draft has changed since the page was loaded. Read it again.")
    drafts.save(connection, issue, draft, {**(issue.draft_answers or {}), **dict.fromkeys(draft.parts, is_approved)})
    actions.add(connection, issue, ActionKind.APPROVED if is_approved else ActionKind.DECLINED, actor=actor)
