"""`/triage bisect`: asking for it, and the job. The job needs the database and the source, but never GitHub."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import structlog
from sqlalchemy import Connection

from bot.core.bisection import Blame
from bot.core.bisection.judging import REJECTS
from bot.core.bisection.places import choose_pair, may_have_pair, names_of
from bot.core.pipeline import Reading
from bot.core.reproducer import Reproducer
from bot.core.runs import Build
from bot.core.runs.reproduction import Status
from bot.core.runs.results import Outcome
from bot.execution import Verifier
from bot.server_settings import GITHUB_COM_API, ServerSettings
from bot.services import tasks
from bot.services.bisect.searching import BisectError, Bisector, why_unfit
from bot.services.bisect.sources import with_builder
from bot.services.context import Context
from bot.services.triage.decisions import RefusedError
from bot.source.building import Builder
from bot.source.git import Checkout, GitError
from bot.store import actions, bisections, contents, issues, jobs
from bot.store.actions import ActionKind
from bot.store.issues import Issue
from bot.store.repositories import Repository

STILL_WANTED_SECONDS = 30

log = structlog.get_logger()


def request_bisect(
    connection: Connection, settings: ServerSettings, repository: Repository, issue: Issue, person: str
) -> None:
    stored = contents.get(connection, issue.id)
    reading = stored.reading if stored else None
    if reason := _obstacle(connection, repository, reading):
        raise RefusedError(f"Not bisected: {reason}.")
    assert reading and reading.assessed and reading.assessed.run
    name = repository.name if settings.github_api_url == GITHUB_COM_API else None
    bisections.begin(connection, issue.id, reading.assessed.run, Blame(name))
    actions.add(connection, issue, ActionKind.BISECTING, actor=person)
    jobs.add(connection, tasks.bisect(repository, issue.number))


async def bisect_issue(context: Context, verifier: Verifier, source: str, repository: Repository, number: int) -> None:
    """Search, store the answer, and have the issue triaged. After a restart, the cache has what was done."""
    database, settings = context.database, context.settings
    if not (wanted := await database.read(_wanted, repository, number)):
        return
    issue, reading, candidate, asked = wanted
    work = partial(_search, verifier, settings.sources[source].branch, reading, candidate, asked)
    search = asyncio.create_task(with_builder(settings, source, work))
    try:
        while not (await asyncio.wait([search], timeout=STILL_WANTED_SECONDS))[0]:
            still = await database.read(_wanted, repository, number)
            if not still or still[2].digest != candidate.digest:
                return
    finally:
        search.cancel()
    blame = search.result()  # An error of the machine's puts the job back.

    def store(connection: Connection) -> None:
        bisections.finish(connection, issue.id, candidate.digest, blame)
        jobs.add(connection, tasks.triage(repository, number))

    await database.write(store)


def _obstacle(connection: Connection, repository: Repository, reading: Reading | None) -> str | None:
    if not repository.settings.verification.enabled:
        return "this repository's settings switch verification off"
    if not bisections.has_source(connection, repository.name):
        return "the server has no source checkout of this repository"
    if not (reading and reading.assessed and (candidate := _confirmed(reading))):
        return "no run has confirmed the failure"
    if not may_have_pair(reading.assessed.outcomes):
        return "no build is known to pass before one that fails"
    return why_unfit(candidate)


def _confirmed(reading: Reading) -> Reproducer | None:
    """The thread's own reproducer, since the minimised one may have begun to fail at another commit."""
    shown = reading.assessed
    digest = shown.run.candidate if shown and shown.run and shown.status is Status.CONFIRMED else None
    return next((candidate for candidate in reading.candidates if candidate.digest == digest), None)


def _wanted(
    connection: Connection, repository: Repository, number: int
) -> tuple[Issue, Reading, Reproducer, Blame] | None:
    issue = issues.find(connection, repository.id, number)
    stored = contents.get(connection, issue.id) if issue and not issue.off else None
    if not (issue and stored and repository.settings.verification.enabled):
        return None
    candidate = _confirmed(stored.reading)
    asked = bisections.get(connection, issue.id, candidate.digest) if candidate else None
    return (issue, stored.reading, candidate, asked) if candidate and asked else None


def _search(
    verifier: Verifier, branch: str, reading: Reading, candidate: Reproducer, asked: Blame, builder: Builder
) -> Blame:
    assert reading.assessed and reading.reported_failure
    checkout, blank = builder.checkout, Blame(asked.repository)
    try:
        checkout.fetch(branch, builder.stop)
    except GitError as error:
        log.warning("bisecting what was last fetched", cause=str(error))
    try:
        ends = _ends(checkout, branch, reading.assessed.outcomes)
        # A merged branch's own commits were never the operator's branch, and nobody may have read them.
        found = Bisector(builder, verifier, reading.reported_failure, [candidate]).search(*ends, enter_merges=False)
    except BisectError as error:
        log.warning("not bisected", cause=error.summary)
        return replace(blank, obstacle=error.summary)
    last = found.suspects[-1]
    rejects = any(probe.commit == found.last_good and probe.reason == REJECTS for probe in found.probes)
    return Blame(
        asked.repository,
        found.last_good,
        last,
        len(found.suspects),
        checkout.subject(last),
        found.is_confirmed,
        rejects,
    )


def _ends(checkout: Checkout, branch: str, outcomes: Mapping[Build, Outcome]) -> tuple[str, str]:
    head, tags = checkout.head_of(branch), checkout.tags()
    commits, places = dict[int, str](), list[tuple[int, Outcome]]()
    for build, outcome in outcomes.items():
        named = next(filter(None, map(checkout.find, names_of(build, tags))), None)
        if outcome is not Outcome.UNKNOWN and named and (commit := checkout.place_on(head, named)):
            place = -len(checkout.line(commit, head))
            commits[place] = commit
            places.append((place, outcome))
    if not (pair := choose_pair(places)):
        raise BisectError("Of the builds whose tag or commit the source has, none passes before one that fails.")
    return commits[pair[0]], commits[pair[1]]
