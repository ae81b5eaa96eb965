"""Bringing a database to this release's format."""

from enum import Enum, auto
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, select

from bot.core.errors import UserError
from bot.store import labels, repositories
from bot.store.dashboard import summaries
from bot.store.database import Database
from bot.store.schema import issue_summaries, issues, metadata


class SchemaAge(Enum):
    BLANK = auto()
    OLDER = auto()
    CURRENT = auto()
    NEWER = auto()


def migrate(database: Database) -> None:
    """Safe to call from several processes at once: it runs under the write lock."""
    with database.writing() as connection:
        upgrade(connection)


def upgrade(connection: Connection) -> None:
    config = _config()
    config.attributes["connection"] = connection
    age = format_of(connection)
    if age is SchemaAge.NEWER:
        raise UserError("The database was written by a newer crash-triage; upgrade this one.")
    if age is SchemaAge.BLANK:
        metadata.create_all(connection, checkfirst=False)
        command.stamp(config, "head")
    elif age is SchemaAge.OLDER:
        command.upgrade(config, "head")
        _fill_summaries(connection)


def _fill_summaries(connection: Connection) -> None:
    """After the last migration and not inside one, since today's code needs today's tables."""
    for repository in repositories.everything(connection):
        labels.flag_components(connection, repository.id)
    summarised = select(issue_summaries.c.issue_id)
    summaries.refresh(connection, connection.scalars(select(issues.c.id).except_(summarised)).all())


def format_of(connection: Connection) -> SchemaAge:
    found = MigrationContext.configure(connection).get_current_revision()
    latest, *earlier = (script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions())
    known = {None: SchemaAge.BLANK, latest: SchemaAge.CURRENT} | dict.fromkeys(earlier, SchemaAge.OLDER)
    return known.get(found, SchemaAge.NEWER)


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
