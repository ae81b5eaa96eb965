"""Background work on stored issues, a batch at a time. None of it touches GitHub."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection

from bot.core.pipeline import Reading, read
from bot.core.text.thread import Thread
from bot.services import tasks
from bot.services.classify.classifier import Classifier
from bot.services.classify.reading import skipping_on_error
from bot.services.context import Context
from bot.services.tasks import AT_ONCE, JobKind
from bot.services.triage.recording import ask_for_training
from bot.store import contents, issues, jobs, models, repositories
from bot.store.contents import Contents
from bot.store.database import Database
from bot.store.issues import Issue
from bot.store.repositories import Repository

BATCH = 20  # Each batch holds SQLite's one write lock, which the webhook needs too.


async def reclassify(context: Context, repository: Repository) -> timedelta | None:
    """Classify open failures that no event has brought in, for the review queue."""
    batch = await context.database.read(issues.unclassified, repository.id, BATCH)
    if batch:
        await asyncio.to_thread(classify_stored, context, repository, batch)
    return AT_ONCE if batch else None


def classify_stored(context: Context, repository: Repository, batch: Sequence[Issue]) -> None:
    """An issue that cannot be classified keeps its last classification, and is not tried again until it changes."""
    context.search.refresh()  # Outside the loop, where a broken cache would pass for each issue's own fault.
    with context.database.reading() as connection:
        classifier = Classifier.load(connection, context, repository)
        loaded = [(issue, contents.get(connection, issue.id)) for issue in batch]
    results = {}
    for issue, stored in loaded:
        with skipping_on_error(repository, issue.number):
            if stored:
                results[issue.id] = stored.reading, classifier.classify(issue, stored)
    with context.database.writing() as connection:
        for issue in batch:
            if issues.get(connection, issue.id) != issue:
                continue  # A triage has been here since.
            if issue.id in results:
                classifier.save(connection, issue, *results[issue.id])
            else:
                issues.change(connection, issue.id, judged=True)


async def reread(context: Context) -> timedelta | None:
    """Read stored threads again after the rules have changed, in a release or in a settings file."""
    return AT_ONCE if await asyncio.to_thread(_reread_batch, context.database) else None


def _reread_batch(database: Database) -> bool:
    with database.reading() as connection:
        batch = [(issue, contents.get(connection, issue.id)) for issue in issues.stale(connection, BATCH)]
        affected = {id_: repositories.get(connection, id_) for id_ in {issue.repository_id for issue, _ in batch}}
    readings = [(issue, _read_again(affected[issue.repository_id], issue, stored)) for issue, stored in batch if stored]
    with database.writing() as connection:
        for issue, (thread, reading) in readings:
            if issues.get(connection, issue.id) == issue:  # Otherwise its text may have changed since.
                issues.save(connection, issue.repository_id, [(issue, reading)])
                contents.save(connection, [(issue.id, thread, reading)])
        for repository in affected.values():
            if not issues.stale(connection, 1, repository.id):
                ask_for_training(connection, repository)
                jobs.add(connection, tasks.background(JobKind.RECLASSIFY, repository))
    return bool(readings)


def _read_again(repository: Repository, issue: Issue, stored: Contents) -> tuple[Thread, Reading]:
    """A thread that cannot be read keeps what it has, and is no longer stale."""
    with skipping_on_error(repository, issue.number):
        return stored.thread, read(stored.thread, repository.rules, stored.runs)
    return stored.thread, stored.reading


async def erase(context: Context, repository: Repository) -> timedelta | None:
    """Drop the text of a repository that was uninstalled. People's decisions stay, in case it returns."""

    def erase_batch(connection: Connection) -> bool:
        if repositories.get(connection, repository.id).installation_id is not None:
            return False
        models.remove(connection, repository.id)
        batch = issues.ids_in(connection, repository.id, BATCH)
        for issue_id in batch:
            issues.erase(connection, issue_id, may_return=True)
        return bool(batch)

    return AT_ONCE if await context.database.write(erase_batch) else None
