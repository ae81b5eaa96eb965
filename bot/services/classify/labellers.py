"""A cache of each repository's labeller, valid until its rules, labels or model change."""

import threading

from cachetools import LRUCache
from sqlalchemy import Connection

from bot.core.labels import Labeller
from bot.core.labels.model import LabelModel
from bot.store import labels, models
from bot.store.repositories import Repository

CACHED_REPOSITORIES = 32


class Labellers:
    def __init__(self) -> None:
        self._cache: LRUCache[int, tuple[object, Labeller]] = LRUCache(CACHED_REPOSITORIES)
        self._lock = threading.Lock()

    def get(self, connection: Connection, repository: Repository) -> Labeller:
        rules, known_labels = repository.rules, labels.known(connection, repository.id)
        training = models.last_training(connection, repository.id)
        sources = (rules, known_labels, training)
        with self._lock:
            cached = self._cache.get(repository.id)
            if cached is None or cached[0] != sources:
                weights = models.weights(connection, repository.id) if training else None
                labeller = Labeller(rules, known_labels, LabelModel.from_bytes(weights) if weights else None)
                cached = self._cache[repository.id] = (sources, labeller)
            return cached[1]
