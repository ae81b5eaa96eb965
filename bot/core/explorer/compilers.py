"""What Compiler Explorer's ids stand for, as `compilers.toml` lists them."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, slots=True)
class AssertingCompiler:
    """`compilers.toml` explains the fields."""

    tools: tuple[str, ...]
    language: str
    reads: str
    trunk: str
    releases: str | None = None


@cache
def table() -> Mapping[str, Any]:
    return tomllib.loads(files(__package__).joinpath("compilers.toml").read_text(encoding="utf-8"))


def row_for(section: str, identifier: str) -> Mapping[str, str]:
    """Empty if the id is not known."""
    return next((row for row in table()[section] if re.search(row["id"], identifier)), {})


@cache
def asserting_compilers() -> tuple[AssertingCompiler, ...]:
    return tuple(AssertingCompiler(**row | {"tools": tuple(row["tools"])}) for row in table()["asserting"])
