"""Duplicate search's local cache of the issues. It answers without the database, and can always be rebuilt from it."""

from bot.index.errors import IndexBusy, IndexDamaged
from bot.index.search import Index

__all__ = ["Index", "IndexBusy", "IndexDamaged"]
