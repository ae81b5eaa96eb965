"""The projects' lit suites, as `suites.toml` lists them."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from bot.core.invocation.options import matches


@dataclass(frozen=True, slots=True)
class Spelling:
    """Of a tool in a RUN line. `suites.toml` explains the fields, here and below."""

    spelled: str = ""
    frontend: Sequence[str] = ()
    output: str = ""
    writes: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Suite:
    tools: Sequence[str]
    extensions: Sequence[str]
    asserts: str = ""
    target: str = ""
    may_refuse: bool = False
    root: str = ""
    places: Sequence[Mapping[str, str]] = ()


@dataclass(frozen=True, slots=True)
class Conventions:
    crash_signs: Sequence[str]
    need_assertions: Sequence[str]
    need_own_file: Sequence[str]
    usual_extensions: Mapping[str, str]
    markers: Mapping[str, Sequence[str]]
    targets: Mapping[str, str]
    tools: Mapping[str, Spelling]
    suites: Sequence[Suite]

    def suite_with(self, tools: Collection[str]) -> Suite:
        return next(suite for suite in self.suites if all(matches(tool, suite.tools) for tool in tools))

    def marker(self, extension: str) -> str:
        return next((marker for marker, extensions in self.markers.items() if extension in extensions), "//")

    def usual_extension(self, name: str) -> str:
        """In its own case, since `.C` and `.F90` mean something else than `.c` and `.f90`."""
        extension = name.rpartition(".")[2]
        return self.usual_extensions.get(extension, extension)


@cache
def conventions() -> Conventions:
    table = tomllib.loads(files(__package__).joinpath("suites.toml").read_text(encoding="utf-8"))
    tools = {name: Spelling(**row) for name, row in table.pop("tools").items()}
    suites = [Suite(**row) for row in table.pop("suites").values()]
    return Conventions(tools=tools, suites=suites, **table)
