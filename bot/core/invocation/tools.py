"""The programs that a command may name, as `tools.toml` lists them."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any

from bot.core.failures.frames.paths import base_name
from bot.core.invocation.languages import BY_NAME, Language


@dataclass(frozen=True, slots=True)
class OptionRules:
    """What the tools of one language may be given. `tools.toml` explains the fields."""

    driver: str
    allowed: tuple[str, ...]
    refused: tuple[str, ...] = ()
    inert: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    crashing: tuple[str, ...] = ()
    pipeline: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    parsing: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    naming_files: tuple[str, ...] = ()
    after_dashes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Tool:
    """`tools.toml` explains the fields."""

    family: str
    names: str
    reads: tuple[Language, ...] = ()
    takes_pipe: bool = False
    needs_flags: bool = False
    one_program: bool = False
    writes_file: bool = False
    input_last: bool = False
    runs: tuple[str, ...] = ()
    rules: OptionRules | None = None


def _tool(family: str, row: dict[str, Any]) -> Tool:
    reads = tuple(BY_NAME[name] for name in row.pop("reads", ()))
    rules = RULES[row.pop("driver")] if "driver" in row else None
    return Tool(family, reads=reads, runs=tuple(row.pop("runs", ())), rules=rules, **row)


_TABLE = tomllib.loads(files(__package__).joinpath("tools.toml").read_text(encoding="utf-8"))
RULES: Mapping[str, OptionRules] = {
    driver: OptionRules(driver, **{key: tuple(names) for key, names in row.items()})
    for driver, row in _TABLE["options"].items()
}
TOOLS = {family: _tool(family, row) for family, row in _TABLE["tools"].items()}
CLANG, PYTHON_TOOL, FILECHECK = TOOLS["clang"], TOOLS["python"], TOOLS["FileCheck"]
UNLISTED = TOOLS.pop("unlisted")
RUNNABLE = tuple(name for tool in TOOLS.values() for name in tool.runs)
VARIABLES: Mapping[str, list[str]] = _TABLE["variables"]

# What a project is called in a title, and the tool that is then meant.
PROJECT_TOOLS = {"mlir": "mlir-opt", "flang": "flang", "clang": "clang", "tablegen": "llvm-tblgen"}

# Anybody can write `Program arguments: rm ...`, so these never count as an unlisted compiler.
_SYSTEM_PROGRAMS = re.compile(
    r"(?:ba|da|z|k|c|tc|fi)?sh|pwsh|powershell|cmd|env|eval|exec|source|command|builtin|trap|alias|sudo|su|doas|xargs"
    r"|nohup|nice|time(?:out)?|watch|busybox|find|rm(?:dir)?|unlink|shred|truncate|mv|cp|ln|dd|tee|cat|echo|touch|install"
    r"|ch(?:mod|own|grp|root)|mkfs.*|mount|p?kill(?:all)?|reboot|shutdown|crontab|curl|wget|ssh|scp|s?ftp|rsync|nc|ncat"
    r"|socat|git|gh|tar|g?(?:un)?zip|[gm]?awk|sed|vim?|nano|less|perl|ruby|node|php|lua|pip[\d.x]*|uvx?|np[mx]|apt.*|cargo"
    r"|[cg]?make|ninja|bazel|docker|podman|gdb|lldb|valgrind|ed|ex|emacs|m4|expect|tclsh|wish|osascript|script|strace|setsid|flock"
)
_PROGRAM_NAME = re.compile(r"[A-Za-z][\w.+-]{1,59}", re.ASCII)
_VERSION = re.compile(r"-(?:(\d{1,2})(?:\.\d{1,2}){0,2}|trunk|dev)$")
_OWN_CLANG = re.compile(r"x?(clang(?:\+\+)?)(?:-?[a-z]{2,8})?")  # What people call a build beside the system's.


def program_name(path: str) -> str:
    """The name to type on any machine: no folder, Bazel package, version or `.exe`."""
    name = base_name(path).rpartition(":")[2].removesuffix(".exe").removesuffix(".EXE")
    own_build = _OWN_CLANG.fullmatch(name)
    return own_build[1] if own_build and not find_tool(name) else _VERSION.sub("", name)


def release_in(path: str) -> str | None:
    """The 16 of `llc-16`."""
    found = _VERSION.search(path.removesuffix(".exe"))
    return found[1] if found else None


@lru_cache(maxsize=1024)
def find_tool(name: str) -> Tool | None:
    if not _PROGRAM_NAME.fullmatch(name):
        return None
    return next((tool for tool in TOOLS.values() if re.fullmatch(tool.names, name)), None)


def tool_for(name: str) -> Tool:
    return find_tool(name) or UNLISTED


def may_be_compiler(name: str) -> bool:
    return _PROGRAM_NAME.fullmatch(name) is not None and not _SYSTEM_PROGRAMS.fullmatch(name)


def same_program(one: str, other: str) -> bool:
    """Whether a failure in one can come from running the other: `clang++` and `clang`, but not two `*-opt` tools."""
    tool = find_tool(one)
    return one == other or (tool is find_tool(other) and tool is not None and tool.one_program)
