"""Holding a command's options and variables to the allow-list."""

import re
from collections.abc import Collection
from dataclasses import replace

from bot.core.invocation import Invocation
from bot.core.invocation.options import Option, matches
from bot.core.invocation.tools import RULES, VARIABLES, OptionRules

NAME = re.compile(r"[\w-]+")
FORBIDDEN_CHARACTERS = frozenset("/\0")
FORWARDED_TO = {"mllvm": RULES["llvm"]}  # Clang's other forwarded options are its frontend's own.


def admit(command: Invocation, passes: Collection[str] = ()) -> tuple[Invocation, bool]:
    """The command with only what is allowed, and whether it lost anything that could matter."""
    rules = command.rules
    wanted = [option for option in command.options if not (_is_option(option) and matches(option.name, rules.inert))]
    allowed = [option for option in wanted if _is_allowed(option, rules, passes)]
    variables = [(name, value) for name, value in command.environment if not matches(name, VARIABLES["inert"])]
    environment = tuple(
        (name, value)
        for name, value in variables
        if matches(name, VARIABLES["allowed"]) and FORBIDDEN_CHARACTERS.isdisjoint(value)
    )
    has_lost = len(allowed) < len(wanted) or len(environment) < len(variables)
    return replace(command.keeping(allowed), environment=environment), has_lost


def _is_option(option: Option) -> bool:
    return option.flag.startswith("-")


def _is_allowed(option: Option, rules: OptionRules, passes: Collection[str]) -> bool:
    value = option.value or ""
    if not _is_option(option) or FORBIDDEN_CHARACTERS & set(option.flag + value) or value.startswith("@"):
        return False
    if (inner := option.forwarded) is not option and option.name in rules.allowed:
        # A forwarded flag's value is forwarded apart, as in `-Xclang -target-feature -Xclang +sse2`.
        is_value = inner.flag[0] == "+" or (inner.flag[0].isalnum() and "." not in value)
        return is_value or (inner.forwarded is inner and _is_allowed(inner, FORWARDED_TO.get(option.name, rules), ()))
    if any(matches(name.lstrip("-"), rules.refused) for name in NAME.findall(value)):
        return False
    if option.name in rules.allowed:
        return True
    return (option.name in passes or matches(option.name, rules.allowed)) and not matches(option.name, rules.refused)
