"""Commands as lit reads them. Nothing from the issue is more than one argument, in lit's own shell or in bash."""

import re
import shlex
from collections.abc import Mapping

from bot.core.invocation import Invocation
from bot.core.invocation.tools import RUNNABLE
from bot.core.lit.suites import Spelling, conventions

_FLAG = re.compile(r"[\w-]++=", re.ASCII)
_TOOL_NAME = "|".join(map(re.escape, (*RUNNABLE, "FileCheck", "not", "count", "lli", "split-file")))
# The first character of what lit replaces even inside quotes: a line number, its stand-in for `%%`, a tool's name.
_REPLACED = re.compile(rf"%(?=\(line)|#(?=_MARKER_#)|(?<![\w./<^-])(?=(?:{_TOOL_NAME})(?![\w.-]))\w")


def quote(word: str) -> str:
    flag = found[0] if (found := _FLAG.match(word)) and found.end() < len(word) else ""
    quoted = flag + shlex.quote(word.removeprefix(flag))
    return _REPLACED.sub(r"\g<0>''", quoted).replace("%", "%%")


def spell_command(command: Invocation, paths: Mapping[str, str], *, is_last: bool = False, fails: bool = False) -> str:
    """`paths` are what stands for the files that are not in the working folder."""
    spelling = conventions().tools.get(command.tool, Spelling())
    tool, arguments = spelling.spelled or command.tool, command.arguments
    if spelling.frontend and arguments[:1] == (spelling.frontend[0],):
        tool, arguments = spelling.frontend[1], arguments[1:]
    variables = [quote(f"{name}={value}") for name, value in command.environment]
    words = [paths.get(word) or quote(word) for word in arguments]
    writes = not spelling.writes or (command.named(*spelling.writes) and not command.named("fsyntax-only"))
    # In a folder of the test's own a tool may name its outputs, of which there may be several.
    is_in_the_way = "%s" in words or "%t" not in spelling.output
    if is_last and spelling.output and writes and is_in_the_way and not command.named("o", "disable-output"):
        words.append(spelling.output)
    return " ".join((*["env"] * bool(variables), *variables, *["not"] * fails, tool, *words))
