"""Which service does each kind of job."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from bot.execution import Verifier
from bot.github.errors import RateLimited
from bot.github.webhook import Notice
from bot.services import runs
from bot.services.backlog import recheck
from bot.services.bisect.jobs import bisect_issue
from bot.services.classify import training, upkeep
from bot.services.context import Context
from bot.services.history import backfill, catching_up
from bot.services.tasks import JobKind, LaterError, Subject, bisect_kind
from bot.services.triage.deliveries import handle_delivery
from bot.services.triage.visit import Hints
from bot.services.triage.visiting import revisit, triage_issue
from bot.store import pacing, repositories
from bot.store.repositories import Repository

# Takes a job's payload. Returns the wait before it runs again, or None when it is done.
Handler = Callable[[str], Awaitable[timedelta | None]]
Service = Callable[[Repository, Subject], Awaitable[timedelta | None]]


def local_handlers(context: Context) -> dict[str, Handler]:
    """Jobs that need only the database."""
    return {
        JobKind.REREAD: lambda _: upkeep.reread(context),
        JobKind.TRAIN: _for_repository(context, lambda repository, _: training.train_if_due(context, repository)),
        JobKind.RECLASSIFY: _for_repository(context, lambda repository, _: upkeep.reclassify(context, repository)),
        JobKind.ERASE: _for_repository(context, lambda repository, _: upkeep.erase(context, repository)),
    }


def github_handlers(context: Context) -> dict[str, Handler]:
    async def deliver(payload: str) -> None:
        notice = Notice.model_validate_json(payload)
        await _within_limits(context, notice.installation_id, lambda: handle_delivery(context, notice))

    def served(service: Service) -> Handler:
        async def run(repository: Repository, subject: Subject) -> timedelta | None:
            if not repository.is_served:
                return None
            return await _within_limits(context, repository.installation_id, lambda: service(repository, subject))

        return _for_repository(context, run)

    return {
        JobKind.DELIVERY: deliver,
        JobKind.CATCH_UP: lambda _: catching_up.catch_up(context),
        JobKind.TRIAGE: served(lambda repository, subject: triage_issue(context, repository, subject.number, Hints())),
        JobKind.REVISIT: served(lambda repository, subject: revisit(context, repository, subject.number)),
        JobKind.CATCH_UP_REPOSITORY: served(lambda repository, _: catching_up.catch_up_repository(context, repository)),
        JobKind.BACKFILL: served(lambda repository, _: backfill.backfill_page(context, repository)),
    }


def verification_handlers(context: Context, verifier: Verifier) -> dict[str, Handler]:
    async def confirm(repository: Repository, subject: Subject) -> None:
        report = None if repository.private else (repository.id, subject.number)
        await runs.run_job(context, partial(verifier.examine, public_report=report), repository, subject.number)

    async def minimise(repository: Repository, subject: Subject) -> None:
        await runs.run_job(context, verifier.minimise, repository, subject.number)

    return {JobKind.CONFIRM: _for_repository(context, confirm), JobKind.MINIMISE: _for_repository(context, minimise)}


def recheck_handlers(context: Context, verifier: Verifier | None) -> dict[str, Handler]:
    """Only for a process that stays: a workflow has no time for a backlog."""
    services: dict[str, Service] = {JobKind.PLAN_RECHECKS: lambda each, _: recheck.plan_rechecks(context, each)}
    if verifier:
        services[JobKind.RECHECK] = lambda each, job: recheck.recheck_announced(context, verifier, each, job.number)
    return {kind: _for_repository(context, service) for kind, service in services.items()}


def bisect_handlers(context: Context, verifier: Verifier) -> dict[str, Handler]:
    def from_source(name: str) -> Service:
        return lambda repository, subject: bisect_issue(context, verifier, name, repository, subject.number)

    return {bisect_kind(name): _for_repository(context, from_source(name)) for name in context.settings.sources}


def _for_repository(context: Context, service: Service) -> Handler:
    async def handle(payload: str) -> timedelta | None:
        subject = Subject.model_validate_json(payload)
        return await service(await context.database.read(repositories.get, subject.repository_id), subject)

    return handle


async def _within_limits(
    context: Context, installation_id: int | None, work: Callable[[], Awaitable[timedelta | None]]
) -> timedelta | None:
    """When GitHub tells one process to wait, every process's jobs for that installation wait."""
    if installation_id is None:
        return await work()
    if wait := await context.database.read(pacing.limited_for, installation_id):
        raise LaterError(wait, "waiting for GitHub's rate limit")
    try:
        return await work()
    except RateLimited as limit:
        if limit.resource == "core":  # Triage hardly needs GraphQL, so a backfill's limit must not stop it.
            wait = timedelta(seconds=limit.retry_after)
            await context.database.write_rows(pacing.note_limited, installation_id, wait)
        raise
