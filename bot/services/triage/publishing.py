"""Making GitHub match the store: pending labels, a pending duplicate, and the one comment. All safe to repeat."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from bot.core.comment import render_comment, render_no_failure
from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.labels.ownership import IssueLabel
from bot.core.pipeline import Verdict
from bot.github.errors import Gone, Moved
from bot.repository_settings import Mode
from bot.services.repositories import metadata
from bot.services.tasks import AT_ONCE, LaterError
from bot.services.triage.visit import Visit
from bot.store import actions, issues, labels, pacing
from bot.store.actions import ActionKind
from bot.store.issues import Issue
from bot.store.repositories import Repository

CHANGES = (ActionKind.COMMENTED, ActionKind.EDITED, ActionKind.WITHDREW, ActionKind.LABELLED, ActionKind.UNLABELLED)
MAX_CHANGES = 24  # To one issue in an hour.
WRITES_KEPT_FOR_NEWS = pacing.WRITES_AN_HOUR // 2  # For new issues, and for commands.
CHANGE_PAUSE = timedelta(minutes=15)


def comment_text(issue: Issue, verdict: Verdict) -> str | None:
    """What the bot has to say, or None for silence."""
    if verdict.reading.failure is None and issue.asked_in:
        return render_no_failure(verdict)
    return render_comment(verdict, asked=issue.asked_in is not None)


def check_change_budget(connection: Connection, repository: Repository, issue: Issue) -> None:
    """Editing issues back and forth must neither flood their subscribers nor spend the App's quota."""
    if actions.count(connection, CHANGES, pacing.HOUR, issue_id=issue.id) >= MAX_CHANGES:
        raise LaterError(CHANGE_PAUSE, "the verdict has changed too often in the last hour")
    if pacing.writes_left(connection, repository.installation_id) <= WRITES_KEPT_FOR_NEWS:
        raise LaterError(CHANGE_PAUSE, "the rest of this hour's writes is kept for new issues and commands")


async def write_labels(visit: Visit, issue: Issue, verdict: Verdict) -> None:
    on_issue = await visit.database.read(labels.of_issue, issue.id)
    pending = {name: label.state for name, label in on_issue.items() if label.pending}
    on_github = visit.snapshot.issue.labels
    additions = [name for name, state in pending.items() if state.is_present and name not in on_github]
    removals = [name for name, state in pending.items() if not state.is_present and name in on_github]
    if not visit.is_shadow:
        await _check_still_there(visit, issue, additions, verdict)
        for label in verdict.labels:
            if label.create and label.name in additions:
                await metadata.create_label(visit.context, visit.repository, label.name)
        await visit.client.add_labels(issue.number, additions)
        for name in removals:
            await visit.client.remove_label(issue.number, name)

    def note(connection: Connection) -> None:
        for name, state in pending.items():
            if not visit.is_shadow:
                labels.mark_written(connection, issue.id, name, state)
            if name in additions or name in removals:
                kind = ActionKind.LABELLED if state.is_present else ActionKind.UNLABELLED
                actions.add(connection, issue, kind, name, shadow=visit.is_shadow)

    if pending:
        await visit.database.write(note)


async def _check_still_there(visit: Visit, issue: Issue, additions: list[str], verdict: Verdict) -> None:
    """Adding a label that was just renamed or deleted would make it again. One call checks the best-ranked one."""
    created = {label.name for label in verdict.labels if label.create}
    ranked = (*(label.name for label in verdict.labels), *additions)
    name = next((name for name in ranked if name in additions and name not in created), None)
    if name and not await visit.client.has_label(name):
        await metadata.refresh_labels(visit.context, visit.repository)
        if name not in (await visit.database.read(labels.of_tracker, visit.repository.id)).names:
            await visit.database.write(labels.put_on_issues, {issue.id: {name: IssueLabel()}})
            raise LaterError(AT_ONCE, "the repository's labels have changed")


async def write_duplicate(visit: Visit, issue: Issue) -> None:
    if not issue.duplicate_pending:
        return
    kind, detail = (ActionKind.CLOSED, f"#{issue.duplicate_of}") if issue.duplicate_of else (ActionKind.REOPENED, "")
    is_open = issue.is_open
    try:
        if not visit.is_shadow:
            await _close_or_reopen(visit, issue)
            is_open = issue.duplicate_of is None
    except (Gone, Moved):
        kind, detail = ActionKind.BLOCKED, f"#{issue.duplicate_of} is gone"
    await visit.database.write(issues.mark_duplicate_written, issue, is_open)
    await visit.log(issue, kind, detail)


async def _close_or_reopen(visit: Visit, issue: Issue) -> None:
    snapshot = visit.snapshot
    if issue.duplicate_of == snapshot.duplicate_of and snapshot.issue.is_open == (issue.duplicate_of is None):
        return
    original = await visit.client.issue(issue.duplicate_of) if issue.duplicate_of else None
    if not snapshot.issue.is_open:  # GitHub takes a reason only with a change of state.
        await visit.client.reopen(issue.number)
    if original:
        await visit.client.close_as_duplicate(issue.number, original.id)


async def write_comment(visit: Visit, issue: Issue, verdict: Verdict) -> datetime | None:
    """Post, edit or withdraw the one comment. Returns the time of a new one."""
    text = None if issue.off else comment_text(issue, verdict)
    body = text and f"{TRIAGE_MARKER}\n{text}"
    may_post = issue.is_active and not issue.comment_deleted and visit.repository.settings.mode is not Mode.LABELS_ONLY
    own = visit.snapshot.own_comments()
    if visit.is_shadow:
        if body and may_post and not own:
            await visit.log(issue, ActionKind.COMMENTED)
        return None
    if own and body is None:
        # Forget it first: a known comment that is missing counts as deleted by a person.
        await visit.database.write(issues.change, issue.id, comment_id=None)
    for surplus in own[1:] if body else own:
        await visit.client.delete_comment(surplus.id)
        await visit.log(issue, ActionKind.WITHDREW)
    if body and own and own[0].body.strip() != body.strip():
        await visit.client.update_comment(own[0].id, body)
        await visit.log(issue, ActionKind.EDITED)
    elif body and may_post and not own:
        posted = await visit.client.create_comment(issue.number, body)
        await visit.database.write(_note_posted, issue, posted.id)
        return posted.created_at
    return None


def _note_posted(connection: Connection, issue: Issue, comment_id: int) -> None:
    issues.change(connection, issue.id, comment_id=comment_id)
    actions.add(connection, issue, ActionKind.COMMENTED)
