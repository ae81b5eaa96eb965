"""`action`: one run of the GitHub Action."""

import asyncio
import shutil
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import BinaryIO

import aiohttp
import click

from bot import app
from bot.cli.toolchains import add as add_toolchains
from bot.core.comment.markup import counted
from bot.core.errors import UserError
from bot.execution import Verifier, open_verifier
from bot.github import RepositoryClient
from bot.github.connection import Connection
from bot.github.errors import Forbidden, GitHubError
from bot.github.workflows import delete_caches
from bot.install.packages import names_package
from bot.jobs import handlers
from bot.jobs.action import Event, event_handlers, read_event
from bot.jobs.handlers import Handler
from bot.jobs.worker import Worker
from bot.proxies import open_http
from bot.repository_settings import CONFIG_PATH
from bot.server_settings import ServerSettings, load_settings
from bot.services import runs, tasks
from bot.services.action import deletions, history
from bot.services.context import NO_INSTALLATION, Context, endpoints_of
from bot.services.history import backfill
from bot.services.repositories import installations
from bot.services.tasks import JobKind
from bot.store import issues, jobs, repositories
from bot.store.database import now
from bot.store.jobs import JobState
from bot.store.repositories import Repository

ISSUE_EVENTS = ("issues", "issue_comment")
HISTORY_EVENTS = ("schedule", "workflow_dispatch", "push")  # Only these may save a cache.
CACHE_FOLDER = "action"  # Its own, so that it is never a server's database and can always be thrown away.
NOTHING_TO_DO = "Nothing to do for this event."
DELETION_PAGES = 500  # Half of a workflow token's hourly GraphQL points.
TRIES = 3
LONGEST_WAIT_SECONDS = 90  # A secondary rate limit asks for 60.

_env_option = partial(click.option, show_envvar=True)


@click.command(context_settings={"show_default": True})
@_env_option("--event", envvar="GITHUB_EVENT_NAME", required=True, type=click.Choice(ISSUE_EVENTS + HISTORY_EVENTS))
@_env_option("--payload", envvar="GITHUB_EVENT_PATH", type=click.File("rb"), help="The event's JSON.")
@_env_option("--repo", envvar="GITHUB_REPOSITORY", metavar="OWNER/NAME", help="Whose history to keep.")
@click.option("--minutes", default=30.0, type=click.FloatRange(min=0), help="How long to spend on reading history.")
@click.option("--cache-private", default=False, type=bool, help="Keep history even if the repository is private.")
@click.option("--tidy", is_flag=True, help="Only delete the caches that the one just saved has replaced.")
@_env_option("--app-token", envvar="APP_TOKEN", help="Write as this token's App, whose labels start other workflows.")
@_env_option("--toolchains", envvar="WANTED_TOOLCHAINS", default="", help="Releases and folders, with commas between.")
def action(
    event: str,
    payload: BinaryIO | None,
    repo: str | None,
    minutes: float,
    cache_private: bool,
    tidy: bool,
    app_token: str | None,
    toolchains: str,
) -> None:
    """In a workflow: triage the event's issue, or on a schedule, update the history in DATA_DIR/action."""
    app.configure_logging()
    settings = load_settings()
    if not settings.github_token:
        raise UserError("Set GITHUB_TOKEN to the workflow's token.")
    cache = settings.data_dir / CACHE_FOLDER
    if event in HISTORY_EVENTS:
        if repo is None:
            raise UserError("Set GITHUB_REPOSITORY to OWNER/NAME.")
        if tidy:
            asyncio.run(_tidy(settings, repo, cache_private))
        else:
            asyncio.run(_keep_history(_stored_in(cache, settings), app_token, repo, minutes * 60, cache_private))
    elif payload is None:
        raise UserError("Set GITHUB_EVENT_PATH to the file that holds the event.")
    elif happened := read_event(event, payload.read()):
        # On a copy: what one run learns of an issue would mislead the next, which may not see it.
        with tempfile.TemporaryDirectory() as scratch:
            if cache.is_dir():
                shutil.copytree(cache, scratch, dirs_exist_ok=True)
            asyncio.run(
                _triage(_stored_in(Path(scratch), settings), app_token, happened, *_verifier(settings, toolchains))
            )
    else:
        click.echo(NOTHING_TO_DO)


def _verifier(settings: ServerSettings, toolchains: str) -> tuple[Verifier | None, UserError | None]:
    """Or why there is none, although the workflow asked for one."""
    if not settings.verify:
        return None, None
    wanted = [text.strip() for text in toolchains.split(",") if text.strip()]
    releases = tuple(text for text in wanted if names_package(text) and not Path(text).is_dir())
    try:
        verifier = open_verifier([*settings.toolchains, *(Path(text) for text in wanted if text not in releases)])
        if releases:
            click.get_current_context().invoke(add_toolchains, specs=releases)
        if not verifier.builds():
            raise UserError("No compiler is installed. Name some in the input `toolchains`, such as llvm@21..23.")
    except UserError as error:
        return None, error
    return verifier, None


def _stored_in(folder: Path, settings: ServerSettings) -> ServerSettings:
    """Settings that use this folder, which is emptied if its database cannot be opened."""
    settings = settings.with_variables({"DATA_DIR": str(folder), "DATABASE_URL": ""})
    try:
        with app.open_database(settings.database_url):
            return settings
    except UserError as error:
        _warn(f"Starting without the cached history. {error}")
        shutil.rmtree(folder, ignore_errors=True)
        return settings


async def _keep_history(
    settings: ServerSettings, app_token: str | None, name: str, seconds: float, cache_private: bool
) -> None:
    async with app.open_context(settings, use_token=True, app_token=app_token) as context:
        repository = await backfill.connect(context, name)
        if repository.private and not cache_private:
            shutil.rmtree(settings.data_dir)
            _warn(
                f"No history is kept, so no duplicates are found: {name} is private, and any workflow can read a "
                "cache, even one for a fork's pull request. To accept that, set the input `cache-private: true`."
            )
            return
        repository = await history.read_on(context, await _expire_metadata(context, repository), seconds)
        await _erase_deleted(context, repository, DELETION_PAGES)
        upkeep = (tasks.background(JobKind.REREAD), tasks.background(JobKind.TRAIN, repository))
        await context.database.write(jobs.add, *upkeep)
        local = handlers.local_handlers(context)
        await _drain(context, {kind: local[kind] for kind in (JobKind.REREAD, JobKind.TRAIN)})
        await context.search.purge()
    read = f"Read {repository.backfill_count:,} of {repository.backfill_total:,} new or changed issues"
    click.echo(f"{read}." if repository.backfill_done else f"{read}. The next run goes on from there.")


async def _tidy(settings: ServerSettings, name: str, cache_private: bool) -> None:
    """Old caches would crowd out those of the repository's builds, and hold text that was deleted since."""
    async with open_http() as http:
        connection = _connect(http, settings)
        try:
            is_private = (await RepositoryClient(connection, name).details()).private
            deleted = await delete_caches(connection, name, keep_newest=cache_private or not is_private)
            click.echo(f"Deleted {counted(deleted, 'old cache')}.")
        except Forbidden:
            _warn("Old copies of the history stay in the cache. Give this job the permission `actions: write`.")
        except GitHubError as error:
            _warn(f"Old copies of the history stay in the cache until the next run. {error}")


async def _triage(
    settings: ServerSettings, app_token: str | None, event: Event, verifier: Verifier | None, obstacle: UserError | None
) -> None:
    """An `obstacle` to running reproducers fails the step, but only once the issue has its labels and comment."""
    async with app.open_context(settings, use_token=True, app_token=app_token) as context:
        if event.notice.sender == await context.github.login() and event.notice.action != "opened":
            click.echo(NOTHING_TO_DO)  # An App's own writes start runs too.
            return
        named = event.notice.repository
        repository = await installations.locate(context, NO_INSTALLATION, named) if named else None
        if repository is None:
            raise UserError("The repository is archived, or GITHUB_TOKEN cannot read it.")
        repository = await _expire_metadata(context, repository)
        if repository.backfill_started_at is None and repository.backfill_since is None:
            _warn("There is no cached history, so no duplicates are found. A scheduled or manual run makes it.")
        try:
            await history.catch_up(context, repository)
        except GitHubError as error:
            _warn(f"The latest issues are not searched for duplicates. {error}")
        await _erase_deleted(context, repository, history.CATCH_UP_PAGES)
        if verifier:
            await runs.announce_builds(context.database, verifier)
        await context.database.write(jobs.add_deliveries, [tasks.for_delivery(event.notice.event, event.notice)])
        await _drain(context, event_handlers(context, repository, event, verifier), verifier)
        if problem := (await context.database.read(repositories.get, repository.id)).config_error:
            _warn(f"{CONFIG_PATH} was not used. {problem}")
        issue = await context.database.read(issues.find, repository.id, event.notice.number or 0)
    if issue and not issue.erased:
        click.echo(f"Triaged #{issue.number}.")
    else:
        _warn(f"GitHub does not show #{event.notice.number}. It was deleted, transferred or hidden.")
    if obstacle:
        raise UserError(f"`verify` is on, but no reproducer can be run. {' '.join(str(obstacle).split())}")


async def _erase_deleted(context: Context, repository: Repository, pages: int) -> None:
    try:
        await deletions.erase_deleted(context, _connect(context.http, context.settings), repository.id, pages)
    except GitHubError as error:
        _warn(f"The history may still hold deleted issues. {error}")


def _connect(http: aiohttp.ClientSession, settings: ServerSettings) -> Connection:
    """With the workflow's own token."""
    token = settings.github_token
    return Connection(http, endpoints_of(settings), token.get_secret_value() if token else None)


async def _expire_metadata(context: Context, repository: Repository) -> Repository:
    """No event tells a workflow that the settings file or the labels have changed."""
    return await context.database.write(repositories.change, repository.id, config_read_at=None, labels_read_at=None)


async def _drain(context: Context, able: Mapping[str, Handler], verifier: Verifier | None = None) -> None:
    """Run these kinds of job until none is left. One that keeps failing fails the step."""
    worker = Worker(context.database, able, context.settings.lease_seconds, verifier)
    for tries_left in reversed(range(TRIES)):
        await worker.run_until_idle()
        setbacks = await context.database.read(jobs.setbacks, JobState.WAITING, JobState.FAILED)
        job = next((job for job in setbacks if job.kind in able), None)
        if job is None:
            return
        wait = (job.run_at - now()).total_seconds()
        if not tries_left or wait > LONGEST_WAIT_SECONDS:
            raise UserError(f"The {job.kind} job failed: {job.error}")
        await asyncio.sleep(wait)


def _warn(message: str) -> None:
    """Show on the run's summary page. On one line, so that no part of it can be another workflow command."""
    click.echo(f"::warning title=crash-triage::{' '.join(message.replace('%', '%25').split())}")
