"""`import` and `backfill`: loading a repository's history."""

import asyncio
import logging
from pathlib import Path

import click

from bot import app
from bot.cli.counting import counting
from bot.cli.options import EXISTING_FILE, check_repository
from bot.core.comment.markup import counted
from bot.jobs import handlers
from bot.jobs.worker import Worker
from bot.server_settings import ServerSettings, load_settings
from bot.services.context import Context
from bot.services.history import backfill as backfilling
from bot.services.history.exports import good_issues
from bot.services.history.importing import import_issues
from bot.store.repositories import Repository


@click.command("import")
@click.argument("file", type=EXISTING_FILE)
@click.option("--repo", metavar="OWNER/NAME", callback=check_repository, help="Where the export does not say.")
@click.option("--public", is_flag=True, help="The repository is public, so others may search it as an upstream.")
def import_(file: Path, repo: str | None, public: bool) -> None:
    """Load history from JSON Lines, or from what `gh` prints. Exits 1 if a record was bad; the rest are kept."""
    app.configure_logging(logging.WARNING)
    if not asyncio.run(_import(load_settings(), file, repo, public=public)):
        raise SystemExit(1)


@click.command()
@click.argument("name", metavar="OWNER/NAME", callback=check_repository)
def backfill(name: str) -> None:
    """Load history from GitHub, as the App or with GITHUB_TOKEN. Run it again to resume, or to get what changed."""
    app.configure_logging(logging.WARNING)
    asyncio.run(_backfill(load_settings(), name))


async def _import(settings: ServerSettings, file: Path, name: str | None, *, public: bool) -> bool:
    """Returns whether every line was good."""
    complaints = []

    def complain(problem: str) -> None:
        complaints.append(problem)
        click.echo(f"{file}: {problem}", err=True)

    async with app.open_context(settings) as context:
        with counting() as progress:
            issues = progress.track(good_issues(file, complain), description="Reading")
            imported = import_issues(context.database, issues, complain, name=name, public=public)
        await _train_and_index(context)
    for repository, count in imported.stored.items():
        click.echo(f"Imported {counted(count, 'issue')} into {repository}.")
    if imported.kept:
        click.echo(f"Skipped {imported.kept:,} that were repeated, or already read from GitHub.")
    if not imported.stored:
        complain("no issues found")
    return not complaints


async def _backfill(settings: ServerSettings, name: str) -> None:
    def show(repository: Repository, wait: float) -> bool:
        progress.update(bar, completed=repository.backfill_count, total=repository.backfill_total or None)
        if progress.disable:
            click.echo(f"{repository.backfill_count:,} of {counted(repository.backfill_total, 'issue')}", err=True)
        if wait:
            click.echo(f"Waiting {wait:.0f} s for GitHub's rate limit.", err=True)
        return True

    async with app.open_context(settings, use_token=True) as context:
        repository = await backfilling.connect(context, name)
        with counting() as progress:
            bar = progress.add_task("Reading", total=None)
            repository = await backfilling.read_pages(context, repository, show)
        await _train_and_index(context)
    click.echo(f"Read {counted(repository.backfill_count, 'issue')} of {repository.name}.")


async def _train_and_index(context: Context) -> None:
    """Now, so that the history is ready when the command ends."""
    with counting() as progress:
        progress.add_task("Training and indexing", total=None)
        worker = Worker(context.database, handlers.local_handlers(context), context.settings.lease_seconds)
        await worker.run_until_idle()
        await context.search.purge()
