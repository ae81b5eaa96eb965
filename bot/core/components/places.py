"""The component that a source path, a function or a pass belongs to."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from bot.core.components.dialects import dialect_of_function, dialect_of_path, dialects_of_pass
from bot.core.profiles.area import Area
from bot.core.profiles.profile import Profile, split_path

_IDENTIFIER = re.compile(r"\w+")
_NAMED_AFTER_DIALECT = re.compile(r"To[A-Z]|(?:Ops|Types|Dialect|Interfaces|Transforms|Patterns)$")
_MAX_NAME_LENGTH = 400
_CACHED_PLACES = 8192
# An area below this weight is a catch-all, such as everything in the namespace `clang`.
CATCH_ALL_WEIGHT = 0.5


class Place(NamedTuple):
    area: Area | None
    converts_to: Area | None = None  # The other end of a conversion between dialects.


def place_code(function: str | None, file: str | None, profile: Profile) -> Place:
    return _place_code((function or "")[:_MAX_NAME_LENGTH], (file or "")[-_MAX_NAME_LENGTH:], profile)


def place_pass(name: str, profile: Profile) -> Place:
    """A pass as a flag (`slp-vectorizer`), a class (`SLPVectorizerPass`) or a title (`X86 Assembly Printer`)."""
    name = name[:_MAX_NAME_LENGTH].removesuffix("Pass")
    if area := profile.passes.get(name):
        return Place(area)
    if any(place := _place_conversion(name, profile)):
        return place
    return Place(_narrowest(_symbol_areas(name, profile), profile))


def _place_conversion(name: str, profile: Profile) -> Place:
    """Of a dialect that is everywhere, a conversion is a component of its own, or else its other end's."""
    source, target = dialects_of_pass(name, profile)
    if not (source and source.everywhere):
        return Place(source, target)
    if own := profile.passes.get(f"convert-{name}"):
        return Place(own)
    return Place(target) if target and not target.upstream else Place(source, target)


@lru_cache(_CACHED_PLACES)
def _place_code(function: str, file: str, profile: Profile) -> Place:
    *folders, basename = parts = split_path(file)
    stem = basename.partition(".")[0]
    source = target = None
    if "Conversion" in folders[:-1]:
        source, target = _place_conversion(parts[parts.index("Conversion") + 1], profile)
    elif not folders and _NAMED_AFTER_DIALECT.search(stem):
        source, target = _place_conversion(stem, profile)
    folder = profile.area_of_path(parts)
    if source and folder and _holds_conversion(folder, source, target):
        source, target = folder, None
    candidates = [
        dialect_of_path(parts, profile) or source,
        folder,
        *_symbol_areas(function, profile),
        dialect_of_function(function, profile),
        *_symbol_areas(stem, profile),
    ]
    return Place(_narrowest(filter(None, candidates), profile), target)


def _holds_conversion(folder: Area, source: Area, target: Area | None) -> bool:
    """Whether the folder says more than the dialect that is converted from: `NNPA/Conversion/ONNXToZHigh`."""
    is_specific = not folder.upstream and folder.weight >= CATCH_ALL_WEIGHT
    return is_specific and (folder is target or source.upstream)


def _symbol_areas(name: str, profile: Profile) -> Iterator[Area]:
    """From the outermost scope inwards."""
    scopes = _IDENTIFIER.findall(name.partition("<")[0]) if "::" in name else [name]
    for outer, scope in pairwise(["", *scopes]):
        if area := profile.symbols.get(f"{outer}::{scope}"):
            yield area
        if area := profile.symbols.get(scope):
            yield area
    yield from (area for infix, area in profile.infixes if infix in name)


def _narrowest(areas: Iterable[Area], profile: Profile) -> Area | None:
    """The first area, unless a later one says more."""
    best = None
    for area in areas:
        if best is None or _outranks(area, best) or best in profile.lineage(area):
            best = area
    return best


def _outranks(area: Area, other: Area) -> bool:
    """A repository's own area beats a profile's. A catch-all yields, but not to a namesake in another project."""
    if area.configured:
        return not other.configured
    is_related = area.file in (other.file, None) or (other.upstream and not area.upstream)
    return is_related and other.weight < min(CATCH_ALL_WEIGHT, area.weight)
