"""Which of a repository's issues are stored."""

from datetime import datetime

from sqlalchemy import Connection, select

from bot.store.schema import issues


def creation_times(connection: Connection, repository_id: int) -> dict[int, datetime]:
    """By number, without pull requests and erased issues."""
    stored = (issues.c.repository_id == repository_id, ~issues.c.erased, ~issues.c.is_pull_request)
    rows = connection.execute(select(issues.c.number, issues.c.created_at).where(*stored))
    return {number: created_at for number, created_at in rows if created_at}
