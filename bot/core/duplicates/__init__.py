"""Duplicate search without its index: what is kept of each issue, and how two issues are compared."""

from bot.core.duplicates.fingerprint import Entry, Fingerprint, take_fingerprint
from bot.core.duplicates.links import find_duplicate_link
from bot.core.duplicates.ranking import SearchScope, best_matches, rank_candidates
from bot.core.duplicates.rarity import Rarity, choose_search_terms
from bot.core.duplicates.resolution import Resolution, find_resolution

__all__ = [
    "Entry",
    "Fingerprint",
    "Rarity",
    "Resolution",
    "SearchScope",
    "best_matches",
    "choose_search_terms",
    "find_duplicate_link",
    "find_resolution",
    "rank_candidates",
    "take_fingerprint",
]
