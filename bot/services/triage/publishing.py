"""The executor of plans: `stage` stores one, or in shadow mode only logs it, and `publish` makes its writes."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import structlog
from sqlalchemy import Connection

from bot.core.labels.ownership import IssueLabel
from bot.core.plan import PendingReply, Plan, Write, WriteKind
from bot.core.retraction import saying_nothing_new
from bot.github.errors import Forbidden, Gone, Moved
from bot.github.models import Comment
from bot.repository_settings import Mode
from bot.services.repositories import metadata
from bot.services.tasks import AT_ONCE, LaterError
from bot.services.triage.budget import Budget
from bot.services.triage.visit import Visit
from bot.store import actions, command_log, issues, labels
from bot.store.actions import ActionKind
from bot.store.database import now
from bot.store.issues import Issue
from bot.store.repositories import Repository

CHANGES_OF_STATE = (WriteKind.CLOSE, WriteKind.REOPEN)
LOGGED_AS = {
    WriteKind.ADD_LABELS: ActionKind.LABELLED,
    WriteKind.REMOVE_LABEL: ActionKind.UNLABELLED,
    WriteKind.CLOSE: ActionKind.CLOSED,
    WriteKind.COMPLETE: ActionKind.COMPLETED,
    WriteKind.REOPEN: ActionKind.REOPENED,
    WriteKind.POST: ActionKind.COMMENTED,
    WriteKind.EDIT: ActionKind.EDITED,
    WriteKind.WITHDRAW: ActionKind.WITHDREW,
    WriteKind.REPLY: ActionKind.REPLIED,
}

log = structlog.get_logger()


def stage(
    connection: Connection, repository: Repository, issue: Issue, plan: Plan, at: datetime | None = None
) -> Sequence[Write]:
    """Returns the writes to perform. Call it in the transaction that planned, so that no decision is overwritten."""
    writes = plan.writes
    if repository.settings.mode is Mode.SHADOW:
        for write in writes:
            if write.kind is not WriteKind.REPLY:  # A logged reply would count against the thread's limit.
                _log(connection, issue, write, shadow=True, at=at)
        writes = ()
    else:
        labels.put_on_issues(connection, {issue.id: plan.labels})
    if issue.duplicate_pending and not any(write.kind in CHANGES_OF_STATE for write in writes):
        issues.mark_duplicate_written(connection, issue, issue.is_open)
    return writes


async def publish(
    budget: Budget, plan: Plan, staged: Sequence[Write], retractions: Sequence[Write], replies: Sequence[PendingReply]
) -> datetime | None:
    """Take back removed text first, even where nothing else may be written. Returns the time of a new comment."""
    visit, issue = budget.visit, budget.issue
    granted = await budget.grant(plan, staged, replies)
    bare = await budget.grant_retractions([saying_nothing_new(write) for write in retractions if write not in granted])
    first = [*(write for write in retractions if write in granted), *bare]
    for write in first:
        await _retract(visit, issue, plan, write)
    if issue.stuck_comment_id and len(first) == len(retractions):
        await visit.database.write(issues.change, issue.id, stuck_comment_id=None)
    return await _perform(visit, issue, plan, [write for write in granted if write not in retractions])


async def _retract(visit: Visit, issue: Issue, plan: Plan, write: Write) -> None:
    """A comment that may not be edited is deleted. If GitHub refuses that too, the dashboard tells the maintainers."""
    try:
        await _perform(visit, issue, plan, [write])
    except Forbidden:
        if write.kind is not WriteKind.WITHDRAW:
            await _retract(visit, issue, plan, Write(WriteKind.WITHDRAW, write.target))
            return
        log.warning("cannot take back removed text; delete the comment", issue=issue.number, comment=write.target)
        await visit.database.write(issues.change, issue.id, stuck_comment_id=write.target)
        raise


async def _perform(visit: Visit, issue: Issue, plan: Plan, writes: Sequence[Write]) -> datetime | None:
    """Each write is recorded before the next, so a retry plans only the rest. Returns the time of a new comment."""
    posted_at = None
    for write in writes:
        if write.kind in CHANGES_OF_STATE:
            await _close_or_reopen(visit, issue, write)
        else:
            posted = await _send(visit, issue, plan, write)
            await visit.database.write(_record, issue, plan, write, posted)
            posted_at = posted.created_at if posted else posted_at
    return posted_at


async def _send(visit: Visit, issue: Issue, plan: Plan, write: Write) -> Comment | None:
    """Returns the triage comment, if this write posts it."""
    client = visit.client
    match write.kind:
        case WriteKind.CREATE_LABEL:
            await metadata.create_label(visit.context, visit.repository, *write.labels)
        case WriteKind.ADD_LABELS:
            await _check_still_there(visit, issue, plan, write.labels)
            await client.add_labels(issue.number, write.labels)
        case WriteKind.REMOVE_LABEL:
            await client.remove_label(issue.number, *write.labels)
        case WriteKind.POST:
            return await client.create_comment(issue.number, write.text)
        case WriteKind.REPLY:
            await client.create_comment(issue.number, write.text)
        case WriteKind.EDIT | WriteKind.EDIT_REPLY:
            await client.update_comment(write.target, write.text)
        case WriteKind.WITHDRAW:
            if write.target == issue.comment_id:  # A known comment that is missing counts as deleted by a person.
                await visit.database.write(issues.change, issue.id, comment_id=None)
            await client.delete_comment(write.target)
        case WriteKind.COMPLETE:
            await client.close_as_completed(issue.number)
        case WriteKind.REACT:
            with suppress(Gone):  # The command was deleted meanwhile.
                await client.react(write.target, write.text)
    return None


def _record(connection: Connection, issue: Issue, plan: Plan, write: Write, posted: Comment | None) -> None:
    if write.kind in (WriteKind.ADD_LABELS, WriteKind.REMOVE_LABEL):
        for name in write.labels:
            labels.mark_written(connection, issue.id, name, plan.labels[name].state)
    if write.kind is WriteKind.COMPLETE:
        issues.change(connection, issue.id, is_open=False, closed_at=now())
    if posted:
        issues.change(connection, issue.id, comment_id=posted.id)
    _log(connection, issue, write)


def _log(
    connection: Connection, issue: Issue, write: Write, *, shadow: bool = False, at: datetime | None = None
) -> None:
    if write.kind is WriteKind.REACT:
        command_log.mark_answered(connection, issue.id, [write.target])
    elif kind := LOGGED_AS.get(write.kind):
        for detail in write.labels or [write.note]:
            actions.add(connection, issue, kind, detail, shadow=shadow, at=at)


async def _check_still_there(visit: Visit, issue: Issue, plan: Plan, additions: Sequence[str]) -> None:
    """Adding a label that was just renamed or deleted would make it again. One call checks the best-ranked one."""
    created = {label.name for label in plan.verdict.labels if label.create}
    name = next((name for name in additions if name not in created), None)
    if name and not await visit.client.has_label(name):
        await metadata.refresh_labels(visit.context, visit.repository)
        if name not in (await visit.database.read(labels.known, visit.repository.id)).names:
            await visit.database.write(labels.put_on_issues, {issue.id: {name: IssueLabel()}})
            raise LaterError(AT_ONCE, "the repository's labels have changed")


async def _close_or_reopen(visit: Visit, issue: Issue, write: Write) -> None:
    try:
        original = await visit.client.issue(write.target) if write.kind is WriteKind.CLOSE else None
        if not visit.snapshot.issue.is_open:  # GitHub takes a reason only with a change of state.
            await visit.client.reopen(issue.number)
        if original:
            await visit.client.close_as_duplicate(issue.number, original.id)
        is_open, kind, detail = original is None, LOGGED_AS[write.kind], write.note
    except (Gone, Moved):
        is_open, kind, detail = issue.is_open, ActionKind.BLOCKED, f"#{write.target or issue.number} is gone"
    await visit.database.write(issues.mark_duplicate_written, issue, is_open)
    await visit.database.write(actions.add, issue, kind, detail)
