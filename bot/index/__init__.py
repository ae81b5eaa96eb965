"""Duplicate search's local cache of the issues. It answers without the database, and can always be rebuilt from it."""

from bot.index.folder import IndexBusy
from bot.index.search import Index, IndexDamaged

__all__ = ["Index", "IndexBusy", "IndexDamaged"]
