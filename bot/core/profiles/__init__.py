"""Knowledge of each compiler, as data. A TOML file in this folder is a profile; `parts/` holds what they share."""

import re
from functools import lru_cache

from bot.core.document import Document
from bot.core.errors import UserError
from bot.core.excerpts import excerpt
from bot.core.profiles.area import Area
from bot.core.profiles.files import profile_names, read_areas, read_header
from bot.core.profiles.profile import Profile
from bot.core.rules import ComponentRule, Rules

__all__ = ["GENERIC", "Profile", "choose_profile", "load_profile", "named_profile", "profile_names"]

GENERIC = "generic"
LLVM = "llvm"
_CACHED_PROFILES = 256
# `scalehls-opt` and its like, as the tool that prints a message or that a command runs.
_OPT_TOOL = re.compile(r"(?<![\w-])(?!mlir-|fir-|cir-)[a-z]{2,20}-opt(?::| [-\w])")


def choose_profile(document: Document, rules: Rules) -> Profile:
    """The project's profile, without those parts of it that cannot be what the report is about."""
    text = excerpt(document.text).lower()
    name = named_profile(rules) or _infer(text)
    header = read_header(name)
    unrelated = frozenset(part for part in (*header.include, *header.upstream) if not _may_concern(part, text))
    return load_profile(name, rules.components, unrelated)


def named_profile(rules: Rules) -> str | None:
    """The profile that the rules name, or that knows their repository."""
    if rules.profile is None:
        repository = (rules.repository or "").lower()
        return next((name for name in profile_names() if repository in read_header(name).repositories), None)
    if rules.profile not in profile_names():
        raise UserError(f"There is no profile {rules.profile!r}. Choose from: {', '.join(profile_names())}.")
    return rules.profile


@lru_cache(_CACHED_PROFILES)
def load_profile(
    name: str, configured: tuple[ComponentRule, ...] = (), without: frozenset[str] = frozenset()
) -> Profile:
    header = read_header(name)
    areas = [*map(Area.from_rule, configured), *read_areas(name)]
    areas += [area for part in header.include if part not in without for area in read_areas(part)]
    areas += [area for part in header.upstream if part not in without for area in read_areas(part, upstream=True)]
    return Profile(name, areas)


def _infer(text: str) -> str:
    """Every project here shows LLVM's markers too, so those decide last."""
    counts = {name: _count(read_header(name).markers, text) for name in profile_names()}
    mentions_llvm = counts.pop(LLVM)
    best = max(counts, key=counts.__getitem__)
    if counts[best]:
        return best
    return LLVM if mentions_llvm and not ("mlir" in text and _OPT_TOOL.search(text)) else GENERIC


def _may_concern(part: str, text: str) -> bool:
    header = read_header(part)
    return not _count(header.ruled_out_by, text) and (not header.markers or any(x in text for x in header.markers))


def _count(markers: tuple[str, ...], text: str) -> int:
    return sum(marker in text for marker in markers)
