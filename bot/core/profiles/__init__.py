"""Knowledge of each compiler, as data. A TOML file in this folder is a profile; `parts/` holds what they share."""

import re
from collections import Counter
from functools import cache, lru_cache

from bot.core.errors import UserError
from bot.core.profiles.area import Area
from bot.core.profiles.files import profile_names, read_areas, read_header
from bot.core.profiles.lookup import Phrases
from bot.core.profiles.profile import Profile
from bot.core.rules import ComponentRule, Rules
from bot.core.text.document import Document
from bot.core.text.excerpts import excerpt

__all__ = ["GENERIC", "Profile", "choose_profile", "load_profile", "named_profile", "profile_names"]

GENERIC = "generic"
_LLVM = "llvm"
_MLIR = "parts/mlir"
_CACHED_PROFILES = 256
# `scalehls-opt` and its like, as the tool that prints a message or that a command runs.
_OWN_OPT_TOOL = re.compile(r"(?<![\w-])(?!mlir-|fir-|cir-)[a-z]{2,20}-opt(?::| [-\w])")


def choose_profile(document: Document, rules: Rules) -> Profile:
    """The project's profile, without those parts of it that cannot be what the report is about."""
    text = excerpt(document.text)
    found = [sign for _, sign in _signs().find(text)]
    marked = Counter(file for file, rules_out in found if not rules_out)
    name = named_profile(rules) or _infer(marked, text)
    unmarked = (part for part in read_header(name).parts if not marked[part])
    unrelated = frozenset(part for part in unmarked if read_header(part).needs_marker or (part, True) in found)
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


@cache
def _signs() -> Phrases[tuple[str, bool]]:
    """The text that points to each file, or (with True) rules it out."""
    files = sorted({file for name in profile_names() for file in (name, *read_header(name).parts)})
    markers = [(text, (file, False)) for file in files for text in read_header(file).markers]
    return Phrases(markers + [(text, (file, True)) for file in files for text in read_header(file).ruled_out_by])


def _infer(marked: Counter[str], text: str) -> str:
    """Every project here shows LLVM's markers too, so those decide last."""
    best = max((name for name in profile_names() if name != _LLVM), key=marked.__getitem__)
    if marked[best]:
        return best
    return _LLVM if marked[_LLVM] and not (marked[_MLIR] and _OWN_OPT_TOOL.search(text)) else GENERIC
