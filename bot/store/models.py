"""Each repository's learned label model."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, select

from bot.core.pipeline import READING_VERSION
from bot.store.database import now, put
from bot.store.repositories import Repository
from bot.store.schema import models


@dataclass(frozen=True, slots=True)
class Training:
    """When the model was trained, and the repository's counts at that time."""

    trained_at: datetime
    examples: int
    corrections: int


def last_training(connection: Connection, repository_id: int) -> Training | None:
    """None too if the model was trained on another release's evidence."""
    current = (models.c.repository_id == repository_id, models.c.reading_version == READING_VERSION)
    row = connection.execute(select(*(models.c[name] for name in Training.__slots__)).where(*current)).first()
    return Training(*row) if row else None


def weights(connection: Connection, repository_id: int) -> bytes | None:
    found: bytes | None = connection.scalar(select(models.c.weights).where(models.c.repository_id == repository_id))
    return found


def save(connection: Connection, repository: Repository, trained: bytes | None) -> None:
    row = {
        "repository_id": repository.id,
        "trained_at": now(),
        "examples": repository.examples,
        "corrections": repository.corrections,
        "reading_version": READING_VERSION,
        "weights": trained,
    }
    put(connection, models, [row])


def remove(connection: Connection, repository_id: int) -> None:
    connection.execute(delete(models).where(models.c.repository_id == repository_id))
