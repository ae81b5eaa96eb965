"""`db`: looking after the database."""

from pathlib import Path

import click

from bot.app import open_database
from bot.core.comment.markup import counted
from bot.server_settings import load_settings
from bot.store import jobs
from bot.store.copying import copy_database

FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def db() -> None:
    """Migrate, back up, restore or move the database that DATABASE_URL names."""


@db.command()
def migrate() -> None:
    """Bring the database to this release's format. Every process also does so as it starts."""
    with open_database(load_settings().database_url) as database:
        click.echo(f"The database at {database.url} is in this release's format.")


@db.command()
@click.argument("file", type=FILE)
def backup(file: Path) -> None:
    """Save a snapshot as FILE, a new SQLite file. The bot can go on running."""
    click.echo(f"Saved {_copy(load_settings().database_url, _url_of(file))} in {file}.")


@db.command()
@click.argument("file", type=FILE)
def restore(file: Path) -> None:
    """Load the backup FILE into the database, which must be new. Do this before the bot first starts on it."""
    click.echo(f"Restored {_copy(_url_of(file), load_settings().database_url)} from {file}.")


@db.command()
@click.option(
    "--to",
    "url",
    metavar="URL",
    required=True,
    envvar="NEW_DATABASE_URL",
    show_envvar=True,
    help="A new database. The variable keeps its password out of the process list.",
)
def copy(url: str) -> None:
    """Move to another database, as from SQLite to PostgreSQL. Stop the bot first, or its later work stays behind."""
    copied = _copy(load_settings().database_url, url)
    click.echo(f"Copied {copied}. Set DATABASE_URL to the new one, and start the bot.")


@db.command()
def retry() -> None:
    """Queue again every job that was set aside as failed."""
    with open_database(load_settings().database_url) as database, database.writing() as connection:
        queued = jobs.retry(connection)
    click.echo(f"Failed jobs queued again: {queued:,}.")


def _copy(source_url: str, target_url: str) -> str:
    rows = copy_database(source_url, target_url)
    return f"{counted(rows['issues'], 'issue')} ({sum(rows.values()):,} rows)"


def _url_of(file: Path) -> str:
    if "?" in str(file):  # In a database URL, that ends the path.
        raise click.BadParameter("its name cannot hold a question mark", param_hint="FILE")
    return f"sqlite:///{file}"
