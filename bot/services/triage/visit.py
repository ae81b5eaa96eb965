"""One visit to an issue: the fresh snapshot, and the means to act on it."""

from dataclasses import dataclass

from bot.github import RepositoryClient
from bot.services.context import Context
from bot.services.triage.snapshots import Snapshot
from bot.store.database import Database
from bot.store.repositories import Repository


@dataclass(frozen=True, slots=True)
class Hints:
    """What an event knows that a snapshot cannot show."""

    opened: bool = False  # The issue is news, whatever its date: it may have been transferred here.
    new_comment_id: int | None = None
    own_comment_deleted: bool = False


@dataclass(frozen=True, slots=True)
class Visit:
    context: Context
    repository: Repository
    snapshot: Snapshot

    @property
    def database(self) -> Database:
        return self.context.database

    @property
    def client(self) -> RepositoryClient:
        return self.context.client(self.repository)
