"""A reproducer as Compiler Explorer must be given it: one tool, one source and a line of options."""

import base64
import json
import shlex
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from bot.core.explorer.compilers import AssertingCompiler, asserting_compilers, table
from bot.core.invocation.admission import admit
from bot.core.invocation.case import Case, obstacle, read_case
from bot.core.invocation.languages import extension_of
from bot.core.invocation.tools import CLANG, tool_for
from bot.core.reproduce.tidy import through_driver
from bot.core.reproducer import Reproducer
from bot.core.text.redaction import redact

MAX_LINK_CHARACTERS = 4000  # Servers refuse an address of twice this, and the comment is read as e-mail too.
_CLIENT_STATE = "https://godbolt.org/clientstate/"
_LARGEST_LINKED_INPUT = 100_000


@dataclass(frozen=True, slots=True)
class Compilation:
    case: Case  # A command that does the same in a shell.
    compiler: AssertingCompiler
    options: str
    filters: dict[str, bool]
    is_respelt: bool  # From the front end's options to the driver's, which adds some of its own.


def compilation_of(reproducer: Reproducer, compilers: Iterable[AssertingCompiler]) -> Compilation | None:
    """None unless it is one step that one of these compilers can take: with all its files, and no variables."""
    is_one_step = reproducer.digest == Reproducer(reproducer.stages[:1], reproducer.files).digest
    if not is_one_step or reproducer.missing_files or obstacle(reproducer):
        return None
    case = read_case(reproducer)
    command = case.first.without(*case.first.rules.inert)
    reads = table()["inputs"].get(extension_of(case.name))
    reads = "c++" if (command.tool, reads) == ("clang++", "c") else reads
    able = [compiler for compiler in compilers if command.tool in compiler.tools]
    has_second_input = any(not option.flag.startswith("-") for option in command.options)
    if not (reads and able) or has_second_input or admit(command)[0].environment or command.named("driver-mode"):
        return None
    compiler = next((each for each in able if each.reads == reads), able[0])
    words = [] if compiler.reads == reads or command.named("x") else ["-x", reads]
    makes_object, is_respelt = False, bool(command.named("cc1"))
    if tool_for(command.tool) is CLANG:
        # Compiler Explorer puts its own options first, where `-cc1` must be. One of them is `-g`.
        command = through_driver(command) if is_respelt else command
        stops_early = command.named("E", "fsyntax-only", "analyze", "precompile")  # Which leaves its `-S` unused.
        makes_object = not (stops_early or command.named("S", "emit-llvm"))
        words += ["-g0", *(["-Qunused-arguments"] if stops_early else []), *command.without("c", "S").arguments]
    else:
        words += command.without("S").arguments
    filters = {"binaryObject": makes_object, "intel": False}
    return Compilation(case.running(command), compiler, shlex.join(words), filters, is_respelt)


def trunk_link(reproducer: Reproducer) -> str | None:
    """Opens it on trunk with assertions. Whoever follows the link hands its text to Compiler Explorer."""
    compilation = compilation_of(reproducer, asserting_compilers())
    if not compilation or compilation.case.others or len(compilation.case.text) > _LARGEST_LINKED_INPUT:
        return None
    compiler, source = compilation.compiler, compilation.case.text
    if any(redact(text) != text for text in (source, compilation.options)):  # Base64 hides nothing.
        return None
    pane = {"id": compiler.trunk, "options": compilation.options, "filters": compilation.filters}
    state = {"sessions": [{"id": 1, "language": compiler.language, "source": source, "compilers": [pane]}]}
    plain = json.dumps(state, separators=(",", ":")).encode()
    links = (_CLIENT_STATE + base64.urlsafe_b64encode(data).decode() for data in (plain, zlib.compress(plain, 9)))
    return next((link for link in links if len(link) <= MAX_LINK_CHARACTERS), None)
