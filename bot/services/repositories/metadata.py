"""The stored copies of a repository's settings file and label list, and when they expire."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from bot.github.errors import GitHubError, Moved, RateLimited, Unauthorized, Unavailable, Uninstalled
from bot.github.models import RepositoryLabel
from bot.repository_settings import CONFIG_PATH, ConfigError, Mode, RepositorySettings, decode_config, parse_config
from bot.services import tasks
from bot.services.context import Context
from bot.services.tasks import JobKind
from bot.services.triage.recording import ask_for_training
from bot.store import drafts, issues, jobs, labels, repositories
from bot.store.database import now
from bot.store.repositories import Repository

MAX_AGE = timedelta(hours=1)  # Events refresh both at once; this covers an event that was lost.
CREATED_LABEL_DESCRIPTION = "Component, from crash-triage"


async def refresh(context: Context, repository_id: int, seen_labels: Collection[str] = ()) -> Repository:
    """Read again whatever is old, and the labels too if one in `seen_labels` is unknown."""
    repository = await context.database.read(repositories.get, repository_id)
    if _is_old(repository.config_read_at):
        repository = await refresh_config(context, repository)
    if _is_old(repository.labels_read_at) or await _has_unknown(context, repository, seen_labels):
        repository = await refresh_labels(context, repository)
    return repository


async def refresh_config(context: Context, repository: Repository) -> Repository:
    started = now()
    config, error = None, None
    try:
        saved = await context.client(repository).file(CONFIG_PATH)
        config = None if saved is None else parse_config(decode_config(saved))
    except (Moved, Unauthorized, Uninstalled):
        raise  # These say nothing about the file.
    except (RateLimited, Unavailable):
        if repository.config_read_at is None:  # Never read, or pushed since: it may ask for shadow mode.
            raise
        return repository
    except (ConfigError, GitHubError) as problem:
        error = str(problem)
    return await context.database.write(_store_config, repository.id, config, error, started)


async def refresh_labels(context: Context, repository: Repository) -> Repository:
    started = now()
    live = await context.client(repository).labels()
    return await context.database.write(_store_labels, repository.id, live, started)


async def create_label(context: Context, repository: Repository, name: str) -> None:
    await context.client(repository).create_label(name, CREATED_LABEL_DESCRIPTION)
    await context.database.write(labels.note_created, repository.id, [name])


def _is_old(read_at: datetime | None) -> bool:
    return read_at is None or now() - read_at > MAX_AGE


async def _has_unknown(context: Context, repository: Repository, names: Collection[str]) -> bool:
    return bool(names) and not (await context.database.read(labels.known, repository.id)).names.issuperset(names)


def _store_config(
    connection: Connection, repository_id: int, config: RepositorySettings | None, error: str | None, started: datetime
) -> Repository:
    before = repositories.get(connection, repository_id)
    if before.config_read_at and before.config_read_at > started:
        return before
    after = repositories.change(
        connection, repository_id, config=before.config if error else config, config_error=error, config_read_at=started
    )
    old, new = before.settings, after.settings
    if (old.profile, old.components, old.noise_frames) != (new.profile, new.components, new.noise_frames):
        issues.mark_stale(connection, repository_id)
        jobs.add(connection, tasks.background(JobKind.REREAD))
    elif (old.labels, old.upstreams) != (new.labels, new.upstreams):
        issues.mark_unclassified(connection, repository_id)
        jobs.add(connection, tasks.background(JobKind.RECLASSIFY, after))
    if old.mode is Mode.APPROVE and new.mode is not Mode.APPROVE:
        drafts.drop(connection, repository_id)
    if before.watch_from and old.mode is not Mode.ACTIVE and new.mode not in (old.mode, Mode.SHADOW):
        # What arrived in the quieter mode is history now: going live must not set off a burst of comments.
        issues.unwatch_uncommented(connection, repository_id)
        return repositories.change(connection, repository_id, watch_from=started.replace(microsecond=0))
    return after


def _store_labels(
    connection: Connection, repository_id: int, live: Sequence[RepositoryLabel], started: datetime
) -> Repository:
    repository = repositories.get(connection, repository_id)
    if repository.labels_read_at and repository.labels_read_at > started:
        return repository
    if labels.replace_known(connection, repository_id, {label.id: label.name for label in live if not label.archived}):
        ask_for_training(connection, repository)
    labels.note_created(connection, repository_id, [x.name for x in live if x.description == CREATED_LABEL_DESCRIPTION])
    return repositories.change(connection, repository_id, labels_read_at=started)
