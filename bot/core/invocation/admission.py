"""Holding a command's options and variables to the allow-list."""

import re
from collections.abc import Collection
from dataclasses import replace

from bot.core.invocation import Invocation
from bot.core.invocation.options import Option, matches, parse_options
from bot.core.invocation.tools import RULES, VARIABLES, OptionRules

NAME = re.compile(r"[\w-]+")
FORBIDDEN_CHARACTERS = frozenset("/\\\0")
# The other forwarded options are a frontend's own.
FORWARDED_TO = {"mllvm": "llvm", "mmlir": "mlir", "extra-arg": "clang", "extra-arg-before": "clang"}


def admit(command: Invocation, passes: Collection[str] = (), files: Collection[str] = ()) -> tuple[Invocation, bool]:
    """The command with only what is allowed, and whether it lost anything that could matter.

    `files` are those in its folder, or that it is to write there: the only ones that it may name.
    """
    rules, wanted, allowed = command.rules, 0, []
    for option in parse_options(command.arguments, files):
        if option.flag == "--" and rules.after_dashes:
            rules, is_allowed = RULES[rules.after_dashes[0]], True
        elif _names_own_file(option, rules, files):
            is_allowed = True
        elif _is_option(option) and matches(option.name, rules.inert):
            continue
        else:
            is_allowed = _is_allowed(option, rules, passes)
        wanted += 1
        allowed += [option] if is_allowed else []
    variables = [(name, value) for name, value in command.environment if not matches(name, VARIABLES["inert"])]
    environment = tuple(
        (name, value)
        for name, value in variables
        if matches(name, VARIABLES["allowed"]) and FORBIDDEN_CHARACTERS.isdisjoint(value)
    )
    has_lost = len(allowed) < wanted or len(environment) < len(variables)
    return replace(command.keeping(allowed), environment=environment), has_lost


def _is_option(option: Option) -> bool:
    return option.flag.startswith("-")


def _names_own_file(option: Option, rules: OptionRules, files: Collection[str]) -> bool:
    if not _is_option(option):
        return option.flag in files
    module, _, name = (option.value or "").rpartition("=")  # As in `-fmodule-file=a=a.pcm`.
    return option.name in ("o", *rules.naming_files) and name in files and FORBIDDEN_CHARACTERS.isdisjoint(module)


def _is_allowed(option: Option, rules: OptionRules, passes: Collection[str]) -> bool:
    value = option.value or ""
    if not _is_option(option) or FORBIDDEN_CHARACTERS & set(option.flag + value) or value.startswith("@"):
        return False
    if "=".join(option.words) in rules.words:
        return True
    if (inner := option.forwarded) is not option and option.name in rules.allowed:
        # A forwarded flag's value is forwarded apart, as in `-Xclang -target-feature -Xclang +sse2`.
        is_value = inner.flag[0] == "+" or (inner.flag[0].isalnum() and "." not in value)
        theirs = RULES[FORWARDED_TO.get(option.name, rules.driver)]
        return is_value or (inner.forwarded is inner and _is_allowed(inner, theirs, ()))
    if any(matches(name.lstrip("-"), rules.refused) for name in NAME.findall(value)):
        return False
    if option.name in rules.allowed:
        return True
    return (option.name in passes or matches(option.name, rules.allowed)) and not matches(option.name, rules.refused)
