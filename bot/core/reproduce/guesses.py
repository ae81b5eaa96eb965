"""Commands that the thread does not give, but that a triager would try. Only a run can bear one out."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files

from bot.core.failures.compare import COMPILED_OUT
from bot.core.failures.failure import Failure, Kind
from bot.core.invocation import Invocation
from bot.core.invocation.languages import BRACES, C_FAMILY, FORTRAN, LLVM_IR, MLIR
from bot.core.invocation.tools import CLANG, tool_for
from bot.core.reproduce.sources import Source

TABLE = tomllib.loads(files(__package__).joinpath("guesses.toml").read_text(encoding="utf-8"))
_ENABLING: Mapping[str, str] = TABLE["enabling"]
_TARGETS: Mapping[str, str] = TABLE["targets"]
_NAMED: Mapping[str, Mapping[str, str]] = TABLE["named"]
_USUAL_TOOLS = {
    C_FAMILY: ("clang",),
    BRACES: ("clang",),
    LLVM_IR: ("opt", "llc"),
    MLIR: ("mlir-opt",),
    FORTRAN: ("flang",),
}
_NEWEST_STANDARD = "-std=c++2c"
HOST = re.compile(r"x86_64(?:-(?:\w++-)?linux|-*+(?:unknown-?+)*+$)")
_SAMPLE_SIZE = 6000


def missing_flags(flags: tuple[str, ...], code: str) -> list[str]:
    """Those that enable a feature which the code uses."""
    line = " ".join(flags)
    needed = (flag for use, flag in _ENABLING.items() if use in code[:_SAMPLE_SIZE])
    return [flag for flag in dict.fromkeys(needed) if flag.partition("=")[0] not in line]


def hinted_target(command: Invocation, code: str) -> str | None:
    """The one that a flag or the code belongs to."""
    line = " ".join(command.arguments)
    return next((target for sign, target in _TARGETS.items() if sign in code or sign in line), None)


def usual_commands(title: str, tool: str | None, flags: tuple[str, ...], source: Source) -> Iterator[Invocation]:
    """For a source with no command: the failing tool or its language's usual ones, with the flags that are blamed."""
    is_reader = tool is not None and source.language in tool_for(tool).reads
    words = re.findall(r"[a-z0-9]++", title.lower())
    for name in (tool,) if tool and is_reader else _USUAL_TOOLS.get(source.language, ()):
        family = tool_for(name).family
        named = [flag for word, flag in _NAMED.get(family, {}).items() if word in words]
        command = Invocation(name, flags).adding(*named[:1], *missing_flags(flags, source.text))
        if family in ("clang", "flang") and not command.named("S", "fsyntax-only"):
            command = command.adding("-c")
        elif family == "opt":
            command = (command if command.arguments else command.adding("-O2")).adding("-S")
        yield command


def variants(command: Invocation, files: Mapping[str, str], failure: Failure) -> Iterator[Invocation]:
    """What the reporter's own build or machine may have added to a command of clang's."""
    if tool_for(command.tool) is not CLANG or command.named("cc1"):
        return
    code = "".join(text[:_SAMPLE_SIZE] for text in files.values())
    added = missing_flags(command.arguments, code)
    target = failure.target if failure.target and not HOST.match(failure.target) else hinted_target(command, code)
    if target and not command.named("target", "arch"):
        added.append(f"--target={target}")
    is_past_parsing = failure.passes or any("IR generation" in line for line in failure.context)
    if failure.kind is Kind.VERIFIER or (failure.kind in COMPILED_OUT and is_past_parsing):
        added.append("-fverify-intermediate-code")  # A build with assertions does that unasked.
    if added or (command.named("stdlib") and "#include" in code):  # A release may lack libc++.
        command = command.without("stdlib").adding(*added)
        yield command
    # A printed command is whole. Any other may leave out the standard, as a link to Compiler Explorer holds it.
    if not (failure.arguments or command.named("std")) and any(name.endswith(".cpp") for name in files):
        yield command.adding(_NEWEST_STANDARD)
