"""Reading the profiles' TOML files. Each is parsed once, and only as far as it is needed."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bot.core.profiles.area import Area

_FOLDER = Path(__file__).parent
_FIRST_TABLE = "\n["


@dataclass(frozen=True, slots=True)
class Header:
    """The keys above a file's first table."""

    repositories: tuple[str, ...] = ()  # `owner/name` in lower case.
    markers: tuple[str, ...] = ()  # Text that shows that a report is about this project, or this part.
    needs_marker: bool = False  # Without a marker, this part is always left out.
    ruled_out_by: tuple[str, ...] = ()  # Without a marker, this part is left out where the report has such text.
    include: tuple[str, ...] = ()  # Files that hold more of this project's components.
    upstream: tuple[str, ...] = ()  # Files that describe what it is built on.
    component_labels: tuple[str, ...] = ()  # Globs for its repository's component labels, besides those below.
    other_labels: tuple[str, ...] = ()  # Globs for the exceptions.
    umbrella_label: str | None = None  # For a failure in this part whose component is not sure.
    crash_label: str | None = None  # Its repository's label for any crash.
    version_labels: tuple[str, ...] = ()  # How its label for the reporter's release `{}` may be spelled.
    run_labels: tuple[str, ...] = ()  # Those that it has for what a run shows.

    @property
    def parts(self) -> tuple[str, ...]:
        return self.include + self.upstream


@cache
def profile_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


@cache
def read_header(name: str) -> Header:
    keys = tomllib.loads(_read(name).partition(_FIRST_TABLE)[0])
    values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in keys.items()}
    return Header(**values)


@cache
def read_areas(name: str, *, upstream: bool = False) -> tuple[Area, ...]:
    tables = tomllib.loads(_read(name)).get("components", {})
    return tuple(Area.from_table(area, table, file=name, upstream=upstream) for area, table in tables.items())


def _read(name: str) -> str:
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")
