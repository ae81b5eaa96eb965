"""Bringing a database to this release's format."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from bot.core.errors import UserError
from bot.store.database import Database


def migrate(database: Database) -> None:
    """Safe to call from several processes at once: they take turns."""
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with database.writing() as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise UserError(f"The database was written by a newer crash-triage; upgrade this one. ({error})") from error
