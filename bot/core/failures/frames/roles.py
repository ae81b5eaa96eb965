"""What part a frame plays in a crash, by the lists in `noise.toml` and a repository's own."""

import tomllib
from enum import Enum
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import re2

from bot.core.failures.frames.names import plain_name
from bot.core.text.patterns import Pattern, any_of


class Role(Enum):
    """Each but the last is a list in `noise.toml`, which explains it."""

    HANDLER = "handler"
    ENTRY = "entry"
    HELPER = "helper"
    SHARED = "shared"
    SUSPECT = "suspect"


_LISTED_ROLES = tuple(Role)[:-1]


@cache
def _noise() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("noise.toml").read_text(encoding="utf-8"))


@cache
def _listed_names() -> Any:
    names = re2.Set.FullMatchSet()
    for role in _LISTED_ROLES:
        names.Add(any_of(_noise()[role.value]))
    names.Compile()
    return names


@lru_cache(maxsize=64)
def _own_noise(noise_frames: tuple[str, ...]) -> tuple[Pattern, ...]:
    return tuple(map(Pattern, noise_frames))


def role_of(function: str, noise_frames: tuple[str, ...] = (), *, is_python: bool = False) -> Role:
    if is_python:
        role = Role.HELPER if is_listed("python", "helper", function) else Role.SUSPECT
    else:
        listed = _listed_names().Match(plain_name(function))
        role = _LISTED_ROLES[min(listed)] if listed else Role.SUSPECT
    if noise_frames and role in (Role.SHARED, Role.SUSPECT):
        return Role.HELPER if any(pattern.occurs_in(function) for pattern in _own_noise(noise_frames)) else role
    return role


@lru_cache(maxsize=256)
def is_listed(table: str, key: str, name: str) -> bool:
    return re2.fullmatch(any_of(_noise()[table][key]), name) is not None
