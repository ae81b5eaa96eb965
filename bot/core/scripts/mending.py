"""Undoing what pasting did to a script. The result is a guess, which only a run can bear out."""

import re
import textwrap

from bot.core.scripts import TABLE, is_python, parse_script, undefined_names

_PROMPT = re.compile(r"(?:>>>|\.\.\.|In \[\d*+\]:| {2,8}\.\.\.:)(?: |$)")
_NOT_PYTHON = re.compile(r"\s*+(?:```|[!%]{1,2}[a-z]|(?:\$ )?pip3? install )")  # Fences, and a notebook's commands.
_STARTS_CODE = re.compile(r"\s*+(?:import \w|from [\w.]++ import |def |class |with |@\w|[\w.]++(?:\(| ?= ?))")
_OPENS_BLOCK = re.compile(r"\s*+(?:def|class|with|for|while|if|elif|else|try|except|finally)\b.*:\s*+(?:#.*)?$")
_CONTINUES_BLOCK = re.compile(r"(?:elif|else|except|finally)\b")
_SENTENCE = re.compile(r"[A-Z][^=(]*+$|[A-Za-z']++,? [A-Za-z']++,? [a-z]++ ")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" ")
_MOST_LINES = 300
_MOST_TRAILING_REMARKS = 5


def mended(text: str) -> str | None:
    """As Python with its imports, or None if it cannot be made so."""
    if text.count("\n") > _MOST_LINES:
        return None
    script = text if is_python(text) else _made_to_parse(text)
    if script is None or (tree := parse_script(script)) is None:
        return None
    missing = undefined_names(tree)
    imports = [line for name, line in TABLE["imports"].items() if name in missing]
    return "\n".join((*imports, script.strip("\n"))) + "\n"


def _made_to_parse(text: str) -> str | None:
    lines = text.translate(_TYPOGRAPHY).split("\n")
    if any(line.startswith((">>>", "In [")) for line in lines):  # The other lines are what the session printed.
        lines = [line[prompt.end() :] for line in lines if (prompt := _PROMPT.match(line))]
    lines = [line for line in lines if not _NOT_PYTHON.match(line)]
    lines = lines[next((index for index, line in enumerate(lines) if _STARTS_CODE.match(line)), 0) :]
    remarks = [index for index, line in enumerate(lines) if index and _SENTENCE.match(line)]
    for end in (len(lines), *remarks[:_MOST_TRAILING_REMARKS]):
        first, *rest = lines[:end] or [""]
        # A form strips the first line's indent, and a selection may start within it.
        shifted = textwrap.dedent("\n".join(lines[:end])), "\n".join((first.lstrip(), textwrap.dedent("\n".join(rest))))
        layouts = (*shifted, "\n".join((first.lstrip(), *rest)), _indented(lines[:end]))
        if script := next(filter(is_python, layouts), None):
            return script
    return None


def _indented(lines: list[str]) -> str:
    """Where every indent is lost, a block is taken to end at a blank line, a `return` or its next clause."""
    depth, result = 0, []
    for line in map(str.strip, lines):
        depth = max(depth - bool(_CONTINUES_BLOCK.match(line)), 0) if line else 0
        result.append("    " * depth + line)
        depth = max(depth + bool(_OPENS_BLOCK.match(line)) - line.startswith("return"), 0)
    return "\n".join(result)
