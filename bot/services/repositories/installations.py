"""Which repositories the bot serves. GitHub is asked whenever an event and the store disagree."""

from collections.abc import Sequence
from datetime import datetime

import structlog
from sqlalchemy import Connection

from bot.github import GitHubApp, models
from bot.github.errors import Forbidden, Gone, RateLimited
from bot.server_settings import ServerSettings
from bot.services import tasks
from bot.services.context import Context
from bot.services.tasks import JobKind
from bot.store import jobs, repositories
from bot.store.database import now
from bot.store.repositories import Repository

log = structlog.get_logger()


async def locate(context: Context, installation_id: int, named: models.GitHubRepository) -> Repository | None:
    """The served repository that an event is about, if there is one."""
    known = await context.database.read(repositories.with_github_id, named.id)
    claimed = (installation_id, named.full_name, named.private, named.archived)
    if known is None or (known.installation_id, known.name, known.private, known.paused) != claimed:
        known = await _ask_about(context, installation_id, named.full_name, named.id)
    return known if known and known.is_served else None


async def confirm(context: Context, repository: Repository) -> Repository:
    """The repository as GitHub has it now: perhaps renamed, archived, or no longer installed."""
    if repository.installation_id is None or repository.github_id is None:
        return repository
    return await _ask_about(context, repository.installation_id, repository.name, repository.github_id) or repository


async def sync_all(context: Context, app: GitHubApp) -> None:
    known = await context.database.read(repositories.everything)
    ids = {installation.id for installation in await app.installations()}
    for installation_id in sorted(ids | {r.installation_id for r in known if r.installation_id}):
        try:
            await sync(context, app, installation_id)
        except (Forbidden, RateLimited) as error:  # One owner's trouble must not hold up the others.
            log.warning("cannot list an installation's repositories", installation=installation_id, cause=str(error))


async def sync(context: Context, app: GitHubApp, installation_id: int) -> None:
    """Follow an installation's list of repositories."""
    started = now()
    try:
        installation = await app.installation(installation_id)
    except Gone:
        installation = None
    if installation and (installation.suspended or not await _is_allowed(context, app, installation.account)):
        await context.database.write(_pause, installation_id)
        return
    known = await context.database.read(repositories.in_installation, installation_id)
    try:
        listed = await app.installation_repositories(installation_id) if installation else []
    except Gone:
        return  # The installation exists, so this server keeps no such list. Events will name its repositories.
    await context.database.write(_follow_list, installation_id, known, listed, started)


async def _ask_about(context: Context, installation_id: int, name: str, github_id: int) -> Repository | None:
    database, app, started = context.database, context.app, now()
    try:
        live = await context.github.repository(installation_id, name).details()
    except (Gone, Forbidden):
        live = None
    known = await database.read(repositories.with_github_id, github_id)
    # A token reads any public repository, so its details do not show that a removed one is installed again.
    was_served = known is None or known.installation_id is not None
    if live and live.id == github_id and (app is None or was_served):
        if app is None or await _is_allowed(context, app, live.full_name.partition("/")[0]):
            return await database.write(_serve, installation_id, live, started)
    elif app is None:
        return None
    if app:
        await sync(context, app, installation_id)
    return await database.read(repositories.with_github_id, github_id)


def may_install(settings: ServerSettings, app: models.AppDetails, account: str) -> bool:
    # An App with no owner's login belongs to an enterprise, and cannot be installed outside it.
    return app.owner is None or account.lower() in {name.lower() for name in (app.owner, *settings.allowed_owners)}


async def _is_allowed(context: Context, app: GitHubApp, account: str) -> bool:
    if may_install(context.settings, await app.details(), account):
        return True
    log.warning("ignoring an installation: its account is not in ALLOWED_OWNERS", account=account)
    return False


def _serve(
    connection: Connection, installation_id: int, live: models.GitHubRepository, started: datetime
) -> Repository:
    facts: dict[str, object] = {"installation_id": installation_id, "private": live.private, "paused": live.archived}
    before = repositories.with_github_id(connection, live.id)
    if before and before.paused and before.watch_from:  # What was written during the pause is history.
        facts["watch_from"] = started.replace(microsecond=0)
    repository = repositories.register(connection, live.full_name, live.id, **facts)
    if repository.watch_from is None:
        repository = repositories.change(connection, repository.id, watch_from=started.replace(microsecond=0))
        jobs.add(connection, tasks.background(JobKind.BACKFILL, repository))
    return repository


def _pause(connection: Connection, installation_id: int) -> None:
    for repository in repositories.in_installation(connection, installation_id):
        caught_up_at = repository.caught_up_at or repository.watch_from  # Where to read on from, afterwards.
        repositories.change(connection, repository.id, paused=True, caught_up_at=caught_up_at)


def _follow_list(
    connection: Connection,
    installation_id: int,
    known: Sequence[Repository],
    listed: Sequence[models.GitHubRepository],
    started: datetime,
) -> None:
    for live in listed:
        _serve(connection, installation_id, live, started)
    listed_ids = {live.id for live in listed}
    for repository in known:
        is_still_here = repositories.get(connection, repository.id).installation_id == installation_id
        if repository.github_id not in listed_ids and is_still_here:
            # Deletions can no longer be followed, so no text may be kept.
            repositories.disconnect(connection, repository.id)
            jobs.add(connection, tasks.background(JobKind.ERASE, repository))
