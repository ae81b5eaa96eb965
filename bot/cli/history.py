"""`import` and `backfill`: loading a tracker's history."""

import asyncio
import logging
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bot import app
from bot.core.comment.wording import counted
from bot.github.errors import RateLimited
from bot.jobs import handlers
from bot.jobs.worker import Worker
from bot.server_settings import ServerSettings, load_settings
from bot.services.context import Context
from bot.services.history import backfill as backfilling
from bot.services.history.exports import BadLine, ExportedIssue, read_export
from bot.services.history.importing import import_issues
from bot.store import repositories
from bot.store.repositories import Repository


def _repository_name(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    if name is not None and (name.count("/") != 1 or not all(name.split("/"))):
        raise click.BadParameter("write it as OWNER/NAME")
    return name


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--repo", metavar="OWNER/NAME", callback=_repository_name, help="Where the export does not say.")
@click.option("--public", is_flag=True, help="The tracker is public, so others may search it as an upstream.")
def import_(file: Path, repo: str | None, public: bool) -> None:
    """Load history from JSON Lines or `gh issue list --json`. Exits 1 if a line was bad; the rest are kept."""
    app.configure_logging(logging.WARNING)
    if not asyncio.run(load_export(load_settings(), file, repo, public=public)):
        raise SystemExit(1)


@click.command()
@click.argument("name", metavar="OWNER/NAME", callback=_repository_name)
def backfill(name: str) -> None:
    """Load history from GitHub, as the App or with GITHUB_TOKEN. Run it again to resume, or to get what changed."""
    app.configure_logging(logging.WARNING)
    asyncio.run(_backfill(load_settings(), name))


async def load_export(settings: ServerSettings, file: Path, name: str | None, *, public: bool) -> bool:
    """Returns whether every line was good."""
    complaints = []

    def complain(problem: str) -> None:
        complaints.append(problem)
        click.echo(f"{file}: {problem}", err=True)

    def good_issues(progress: Progress) -> Iterator[ExportedIssue]:
        for item in progress.track(read_export(file), description="Reading"):
            if isinstance(item, BadLine):
                complain(str(item))
            else:
                yield item

    async with app.open_context(settings) as context:
        with _progress() as progress:
            imported = import_issues(context.database, good_issues(progress), complain, name=name, public=public)
        await _digest(context)
    for repository, count in imported.stored.items():
        click.echo(f"Imported {counted(count, 'issue')} into {repository}.")
    if imported.kept:
        click.echo(f"Skipped {imported.kept:,} that were repeated, or already read from GitHub.")
    if not imported.stored:
        complain("no issues found")
    return not complaints


async def _backfill(settings: ServerSettings, name: str) -> None:
    async with app.open_context(settings, use_token=True) as context:
        repository = await read_history(context, await backfilling.connect(context, name))
        await _digest(context)
    click.echo(f"Read {counted(repository.backfill_count, 'issue')} of {repository.name}.")


async def read_history(context: Context, repository: Repository) -> Repository:
    repository = await context.database.write(backfilling.restart, repository)
    with _progress() as progress:
        bar = progress.add_task("Reading", total=None)
        while not repository.backfill_done:
            try:
                wait = await backfilling.backfill_page(context, repository)
            except RateLimited as limit:
                wait = timedelta(seconds=limit.retry_after)
            repository = await context.database.read(repositories.get, repository.id)
            progress.update(bar, completed=repository.backfill_count, total=repository.backfill_total or None)
            if progress.disable:
                click.echo(f"{repository.backfill_count:,} of {counted(repository.backfill_total, 'issue')}", err=True)
            if wait:
                click.echo(f"Waiting {wait.total_seconds():.0f} s for GitHub's rate limit.", err=True)
                await asyncio.sleep(wait.total_seconds())
    return repository


async def _digest(context: Context) -> None:
    """Train and index now, so that the history is ready when the command ends."""
    with _progress() as progress:
        progress.add_task("Training and indexing", total=None)
        await Worker(
            context.database, handlers.local_handlers(context), context.settings.lease_seconds
        ).run_until_idle()
        await asyncio.to_thread(context.search.refresh)


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
