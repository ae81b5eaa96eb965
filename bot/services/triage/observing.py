"""Reading one issue from GitHub into the store."""

import asyncio

from sqlalchemy import Connection

from bot.core.failures import find_failures
from bot.core.text.document import parse
from bot.core.text.thread import Thread
from bot.github import RepositoryClient
from bot.github.errors import Gone, Moved
from bot.services import tasks
from bot.services.classify.reading import read_with_runs, with_attachments
from bot.services.context import Context
from bot.services.repositories import metadata
from bot.services.triage.recording import ObservedIssue, record, unlearn
from bot.services.triage.snapshots import Snapshot, posts, take_snapshot, with_roles
from bot.services.triage.visit import Visit
from bot.store import contents, issues, jobs
from bot.store.database import Database
from bot.store.issues import Issue
from bot.store.repositories import Repository

MAX_REVISITS = 20  # Of other issues, for one change to this one.


async def observe(context: Context, repository: Repository, number: int) -> tuple[Visit, Issue]:
    known = await context.database.read(issues.find, repository.id, number)
    snapshot = await take_snapshot(context.client(repository), number, await context.github.login(), known)
    repository = await metadata.refresh(context, repository.id, snapshot.issue.labels)
    [snapshot] = await with_roles(context, repository, [snapshot])
    visit = Visit(context, repository, snapshot)
    # History is stored without following its links, so a first visit must try them all.
    return visit, await store_snapshot(visit, known, retry_links=known is None or known.handled_through is None)


async def store_snapshot(visit: Visit, known: Issue | None, *, retry_links: bool) -> Issue:
    """Read the snapshot's thread, and store it."""
    snapshot, repository = visit.snapshot, visit.repository
    before = await visit.database.read(contents.get, known.id) if known else None
    thread = await asyncio.to_thread(_subject, snapshot, known.asked_in if known else None)
    thread = await with_attachments(thread, before.thread if before else None, visit.context.fetcher, retry=retry_links)
    reading = await asyncio.to_thread(read_with_runs, thread, repository.rules, before)
    seen = await asyncio.to_thread(snapshot.observed, repository.name, thread, reading)
    return await visit.database.write(_record, repository, seen)


async def forget_if_gone(database: Database, repository: Repository, client: RepositoryClient, number: int) -> bool:
    try:
        await client.issue(number)
    except (Gone, Moved):
        if (await client.details()).full_name.lower() == repository.name.lower():  # Or else it was only renamed.
            await database.write(forget, repository, number)
            return True
    return False


def forget(connection: Connection, repository: Repository, number: int) -> None:
    """The issue was deleted or transferred."""
    if issue := issues.find(connection, repository.id, number):
        _revisit_neighbours(connection, repository, issue)
        issues.erase(connection, issue.id)
        unlearn(connection, repository, [issue.id])


def _record(connection: Connection, repository: Repository, seen: ObservedIssue) -> Issue:
    number = seen.facts.number
    known = issues.find(connection, repository.id, number)
    record(connection, repository, [seen])
    issue = issues.numbered(connection, repository.id, [number])[number]
    # Later issues may have been classified before this one arrived, or before it changed.
    if known is None or _as_a_match(known) != _as_a_match(issue):
        _revisit_neighbours(connection, repository, issue)
    return issue


def _as_a_match(issue: Issue) -> tuple[object, ...]:
    return issue.signature, issue.title, issue.is_open, issue.duplicate_of


def _revisit_neighbours(connection: Connection, repository: Repository, issue: Issue) -> None:
    neighbours = issues.neighbours(connection, issue, MAX_REVISITS)
    jobs.add(connection, *(tasks.triage(repository, number, tasks.JobKind.REVISIT) for number in sorted(neighbours)))


def _subject(snapshot: Snapshot, asked_in: int | None) -> Thread:
    """An issue's whole thread. On a pull request, the last post with a failure at the time that somebody asked."""
    if not snapshot.issue.is_pull_request:
        return snapshot.thread
    earlier = [snapshot.issue.body, *(c.body for c in posts(snapshot.people_comments) if c.id <= (asked_in or 0))]
    threads = (Thread(snapshot.issue.title, post) for post in reversed(earlier))
    return next((thread for thread in threads if find_failures(parse(thread))), Thread(snapshot.issue.title, ""))
