"""The packages that can be installed, and the specs that name their releases."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from bot.core.errors import UserError

VERSION = r"[0-9]{1,8}(?:\.[0-9]{1,8}){0,3}"
RELEASES = re.compile(rf"(?P<first>{VERSION})(?:\.\.(?P<last>{VERSION}))?")
LONGEST_RANGE = 50


@dataclass(frozen=True, slots=True)
class Package:
    """A row of `packages.toml`, which explains the fields."""

    name: str
    project: str
    release_parts: int
    probe: Sequence[Sequence[str]]
    megabytes: int
    conda: Sequence[str] = ()
    constraints: Mapping[str, Sequence[str]] = field(default_factory=dict)
    without: Sequence[str] = ()
    wheel: str | None = None
    python: str | None = None
    links: Mapping[str, str] = field(default_factory=dict)
    scripts: Mapping[str, str] = field(default_factory=dict)
    prune: Sequence[str] = ()
    own_version: bool = False


@dataclass(frozen=True, slots=True)
class Spec:
    package: Package
    release: tuple[str, ...] = ()  # The first numbers of a version. With none, the newest is meant.

    def __str__(self) -> str:
        return f"{self.package.name}@{'.'.join(self.release)}".removesuffix("@")

    def matches(self, version: str) -> bool:
        return tuple(version.split("."))[: len(self.release)] == self.release

    def narrowed(self, version: str) -> "Spec":
        """To the one release that `version` belongs to."""
        return Spec(self.package, tuple(version.split("."))[: max(self.package.release_parts, len(self.release))])


@cache
def packages() -> dict[str, Package]:
    rows = tomllib.loads(files(__package__).joinpath("packages.toml").read_text(encoding="utf-8"))
    return {name: Package(name, **row) for name, row in rows.items()}


def names_package(text: str) -> bool:
    return text.partition("@")[0] in packages() and "/" not in text


def parse_specs(text: str) -> list[Spec]:
    """`llvm`, `llvm@19`, `llvm@19.1.7` or `llvm@17..23`."""
    if not names_package(text):
        raise UserError(f"{text} is neither a folder nor a known package. The packages are {', '.join(packages())}.")
    name, has_release, releases = text.partition("@")
    if not has_release:
        return [Spec(packages()[name])]
    found = RELEASES.fullmatch(releases)
    if not found:
        raise UserError(f"{text} names no release. Write one as in llvm@19, or a range as in llvm@17..23.")
    *stem, first = found["first"].split(".")
    *last_stem, last = (found["last"] or found["first"]).split(".")
    if stem != last_stem or not 0 <= int(last) - int(first) < LONGEST_RANGE:
        raise UserError(
            f"{text} is not a range. Its ends must differ only in their last number, "
            f"lower first, and by less than {LONGEST_RANGE}."
        )
    return [Spec(packages()[name], (*stem, str(number))) for number in range(int(first), int(last) + 1)]
