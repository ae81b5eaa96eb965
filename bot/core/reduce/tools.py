"""The tools that may be run, by family, as `tools.toml` lists them."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files


class Language(StrEnum):
    MLIR = "mlir"
    LLVM = "llvm"
    CLANG = "clang"


@dataclass(frozen=True, slots=True)
class Family:
    """Tools that read one language and share their options. `tools.toml` explains the fields."""

    language: Language
    tools: tuple[str, ...]
    suffix: str
    allowed: tuple[str, ...]
    refused: tuple[str, ...]
    inert: tuple[str, ...]
    separate: tuple[str, ...]
    kept: tuple[str, ...]
    parsing: tuple[str, ...] = ()
    check: tuple[str, ...] = ()
    pipeline: tuple[str, ...] = ()


@cache
def families() -> Mapping[Language, Family]:
    tables = tomllib.loads(files("bot.core.invocation").joinpath("tools.toml").read_text(encoding="utf-8"))
    return {
        Language(name): Family(
            Language(name),
            suffix=table.pop("suffix"),
            **{key: tuple(names) for key, names in table.items()},
        )
        for name, table in tables.items()
    }


def known_tools() -> tuple[str, ...]:
    return tuple(tool for family in families().values() for tool in family.tools)


def family_of(tool: str) -> Family:
    return next(family for family in families().values() if tool in family.tools)


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
