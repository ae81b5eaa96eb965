"""The drafts of approve mode. One holds an issue's text, and so goes with it."""

from collections.abc import Collection, Mapping

from pydantic import TypeAdapter
from sqlalchemy import Connection, select, update

from bot.core.approval import HeldWrites
from bot.store import issues
from bot.store.dashboard import summaries
from bot.store.issues import Issue
from bot.store.schema import issue_contents
from bot.store.schema import issues as issue_rows

_DRAFT = TypeAdapter(HeldWrites)


def save(connection: Connection, issue: Issue, draft: HeldWrites | None, answers: Mapping[str, bool]) -> None:
    waits = draft is not None and draft.awaits_answer(answers)
    content = _DRAFT.dump_json(draft).decode() if draft else None
    connection.execute(update(issue_contents).where(issue_contents.c.issue_id == issue.id).values(draft=content))
    issues.change(connection, issue.id, draft_waits=waits, draft_answers=dict(answers) or None)


def of_issues(connection: Connection, issue_ids: Collection[int]) -> dict[int, HeldWrites]:
    query = select(issue_contents.c.issue_id, issue_contents.c.draft).where(issue_contents.c.issue_id.in_(issue_ids))
    return {issue_id: _DRAFT.validate_json(content) for issue_id, content in connection.execute(query) if content}


def drop(connection: Connection, repository_id: int, issue_ids: Collection[int] | None = None) -> None:
    """Those of these issues, or else all of the repository's."""
    chosen = [issue_rows.c.repository_id == repository_id]
    chosen += [] if issue_ids is None else [issue_rows.c.id.in_(issue_ids)]
    ids = select(issue_rows.c.id).where(*chosen)
    summaries.mark_stale(connection, repository_id, ids.where(issue_rows.c.draft_waits))
    held = (issue_contents.c.issue_id.in_(ids), issue_contents.c.draft.is_not(None))
    connection.execute(update(issue_contents).where(*held).values(draft=None))
    connection.execute(update(issue_rows).where(*chosen, issue_rows.c.draft_waits).values(draft_waits=False))
