"""The repositories that the bot knows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, insert, select, update

from bot.core.rules import Rules
from bot.repository_settings import Mode, RepositorySettings
from bot.store.schema import repositories

NO_BACKFILL: dict[str, Any] = {
    "backfill_started_at": None,
    "backfill_since": None,
    "backfill_cursor": None,
    "backfill_count": 0,
    "backfill_total": 0,
    "backfill_done": False,
}


@dataclass(frozen=True, slots=True)
class Repository:
    id: int
    name: str
    github_id: int | None
    installation_id: int | None  # None: only its history is loaded.
    private: bool
    paused: bool  # Archived, or its installation is suspended.
    watch_from: datetime | None  # Issues and commands from before this are history.
    caught_up_at: datetime | None
    config: RepositorySettings | None  # The last good settings file.
    config_error: str | None
    config_read_at: datetime | None
    labels_read_at: datetime | None
    label_map: Mapping[str, str]  # Chosen on the dashboard; the settings file outranks it.
    backfill_started_at: datetime | None
    backfill_since: datetime | None  # A repeat reads only what changed after this.
    backfill_cursor: str | None
    backfill_count: int
    backfill_total: int
    backfill_done: bool
    examples: int  # Counts changes to people's labels, to time retraining.
    corrections: int  # Counts those that overruled the bot.
    checked_under: int | None  # The identity that the database had when a reading of the whole history last began.

    @property
    def settings(self) -> RepositorySettings:
        return self.config or RepositorySettings(mode=Mode.SHADOW if self.config_error else Mode.ACTIVE)

    @property
    def rules(self) -> Rules:
        rules = self.settings.rules(self.name)
        return replace(rules, label_map={**self.label_map, **rules.label_map})

    @property
    def is_served(self) -> bool:
        return self.installation_id is not None and not self.paused

    def watches(self, written_at: datetime | None) -> bool:
        """Whether something was written since the bot was installed, or left shadow mode."""
        return written_at is not None and self.watch_from is not None and written_at >= self.watch_from


def _select(connection: Connection, *conditions: ColumnElement[bool]) -> list[Repository]:
    query = select(*(repositories.c[name] for name in Repository.__slots__)).where(*conditions)
    return [
        Repository(**{**row, "config": row["config"] and RepositorySettings.model_validate_json(row["config"])})
        for row in connection.execute(query.order_by(repositories.c.folded_name)).mappings()
    ]


def everything(connection: Connection) -> list[Repository]:
    return _select(connection)


def get(connection: Connection, repository_id: int) -> Repository:
    return _select(connection, repositories.c.id == repository_id)[0]


def named(connection: Connection, name: str) -> Repository | None:
    return next(iter(_select(connection, repositories.c.folded_name == name.lower())), None)


def with_github_id(connection: Connection, github_id: int) -> Repository | None:
    return next(iter(_select(connection, repositories.c.github_id == github_id)), None)


def in_installation(connection: Connection, installation_id: int) -> list[Repository]:
    return _select(connection, repositories.c.installation_id == installation_id)


def register(connection: Connection, /, name: str, github_id: int | None = None, **changes: Any) -> Repository:
    """Find or add a repository, following a rename, and taking over history that was imported under its name."""
    namesake = named(connection, name)
    found = with_github_id(connection, github_id) if github_id else None
    if found is None and namesake and not (github_id and namesake.github_id):
        found = namesake
    if namesake and namesake != found:
        _set_name(connection, namesake.id, f"{namesake.name}~{namesake.id}")
    if found is None:
        statement = insert(repositories).values(name=name, folded_name=name.lower()).returning(repositories.c.id)
        return change(connection, connection.execute(statement).scalar_one(), github_id=github_id, **changes)
    if github_id:
        _set_name(connection, found.id, name)
    return change(connection, found.id, github_id=github_id or found.github_id, **changes)


def _set_name(connection: Connection, repository_id: int, name: str) -> None:
    change(connection, repository_id, name=name, folded_name=name.lower())


def change(connection: Connection, /, repository_id: int, **changes: Any) -> Repository:
    if config := changes.get("config"):
        changes["config"] = config.model_dump_json(exclude_defaults=True)
    connection.execute(update(repositories).where(repositories.c.id == repository_id).values(changes))
    return get(connection, repository_id)


def disconnect(connection: Connection, repository_id: int) -> None:
    unread = dict.fromkeys(("installation_id", "watch_from", "caught_up_at", "config_read_at", "labels_read_at"))
    change(connection, repository_id, private=True, **unread, **NO_BACKFILL)


def count_examples(connection: Connection, repository_id: int, examples: int, corrections: int = 0) -> None:
    counts = {"examples": repositories.c.examples + examples, "corrections": repositories.c.corrections + corrections}
    connection.execute(update(repositories).where(repositories.c.id == repository_id).values(counts))
