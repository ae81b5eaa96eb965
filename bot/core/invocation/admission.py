"""Holding a command's options to the allow-list."""

import re
from collections.abc import Collection

from bot.core.invocation.case import Command, Option
from bot.core.reduce.tools import Family, Language, families, matches

NAME = re.compile(r"[\w-]+")
FORBIDDEN_CHARACTERS = frozenset("/\0")
# Clang hands these options' values on, as options, to another part of the compiler.
PASS_THROUGH = {"Xclang": Language.CLANG, "Xanalyzer": Language.CLANG, "mllvm": Language.LLVM}
LISTED_PASS = re.compile(r"^ {6}--([\w-]+)", re.MULTILINE)  # The passes' own options are indented further.


def listed_passes(help_text: str) -> frozenset[str]:
    """The passes and pipelines in an MLIR tool's `--help`."""
    return frozenset(LISTED_PASS.findall(help_text))


def admit(command: Command, passes: Collection[str] = ()) -> tuple[Command, bool]:
    """The command with only its allowed options, and whether it lost any that could matter."""
    family = command.family
    wanted = [option for option in command.options if not (_is_option(option) and matches(option.name, family.inert))]
    allowed = [option for option in wanted if _is_allowed(option, family, passes)]
    return command.keeping(allowed), len(allowed) < len(wanted)


def _is_option(option: Option) -> bool:
    return option.flag.startswith("-")


def _is_allowed(option: Option, family: Family, passes: Collection[str]) -> bool:
    value = option.value or ""
    if not _is_option(option) or FORBIDDEN_CHARACTERS & set(option.flag + value) or value.startswith("@"):
        return False
    if option.name in PASS_THROUGH and option.name in family.allowed:
        inner = Option.parse(value)
        return inner.name not in PASS_THROUGH and _is_allowed(inner, families()[PASS_THROUGH[option.name]], ())
    if any(matches(name.lstrip("-"), family.refused) for name in NAME.findall(value)):
        return False
    if option.name in family.allowed:
        return True
    return (option.name in passes or matches(option.name, family.allowed)) and not matches(option.name, family.refused)
