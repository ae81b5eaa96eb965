"""The command lines that a link's compilers and tools stand for."""

import re
import shlex
from collections.abc import Iterator

from bot.core.explorer.compilers import row_for, table
from bot.core.explorer.state import StateNode, as_text, is_set, node, nodes, text

_MOST_COMPILERS = 20
_MOST_COMMANDS = 3
_LONGEST_ID = 100
_LONGEST_OPTIONS = 8000
# 17 is `clang1701` or `clang170assert`, and 9 is `llc900` or `armv8-clang-9`.
_RELEASE = re.compile(r"(?:lang|llc|opt|translate)-?([12]\d(?=\d\d?assert|\d\d$|$)|[3-9](?=\d{0,2}(?:assert)?$))")
_WORD = re.compile(r"""(?:[^\s"']++|"[^"]*+"|'[^']*+')++""")


def commands_of(owner: StateNode, language: str) -> list[str]:
    """Those that may fail on an editor's or a tree's source, without the input.

    People open a working compiler beside the failing one, which is most often the newest with assertions.
    """
    executors = (node(executor.get("compiler")) for executor in nodes(owner, "executors"))
    compared = nodes(node(owner.get("conformanceview")), "compilers")
    compilers = [*nodes(owner, "compilers"), *executors, *compared][:_MOST_COMPILERS]
    known = [compiler for compiler in compilers if row_for("programs", _id(compiler))]
    best = max(map(_rank, known), default=None)
    compiling = dict.fromkeys(_command(compiler, language) for compiler in known if _rank(compiler) == best)
    checking = dict.fromkeys(command for compiler in compilers for command in _tool_commands(compiler))
    return [*list(compiling)[:_MOST_COMMANDS], *list(checking)[:_MOST_COMMANDS]]


def _id(pane: StateNode) -> str:
    return (text(pane, "id") or text(pane, "compilerId"))[:_LONGEST_ID]


def _rank(compiler: StateNode) -> tuple[bool, bool]:
    return "assert" in _id(compiler), "trunk" in _id(compiler)


def _command(compiler: StateNode, language: str) -> str:
    program, filters = row_for("programs", _id(compiler)), node(compiler.get("filters"))
    name = "clang++" if program["name"] == "clang" and language.endswith("c++") else program["name"]
    makes_object = any(is_set(filters, key) for key in ("binary", "binaryObject"))
    stop = (program.get("object") if makes_object else None) or program.get("stop")
    return _line(name + _release_suffix(_id(compiler)), program.get("options"), stop, _options(compiler))


def _release_suffix(identifier: str) -> str:
    found = _RELEASE.search(identifier)
    return f"-{found[1]}" if found else ""


def _options(compiler: StateNode) -> str:
    """In Compiler Explorer's order, so that what the person typed has the last word."""
    name = row_for("programs", _id(compiler)).get("name", "clang")  # A tool beside GCC reads its options as clang does.
    target = row_for("targets", _id(compiler)).get("options") if name == "clang" else None
    flags = table()["overrides"].get(name, {})
    chosen = {text(override, "name"): text(override, "value") for override in nodes(compiler, "overrides")}
    overrides = (shlex.quote(flags[key] + value) for key, value in chosen.items() if key in flags and value)
    return _line(target, *overrides, text(compiler, "options"))


def _tool_commands(compiler: StateNode) -> Iterator[str]:
    for pane in nodes(compiler, "tools")[:_MOST_COMPILERS]:
        if tool := row_for("tools", _id(pane)):
            words = pane.get("args")
            own = shlex.join(map(as_text, words)) if isinstance(words, list) else text(pane, "args")
            forwarded = _WORD.findall(_options(compiler)) if "forwarding" in tool else []
            yield _line(tool["name"], own, *(tool["forwarding"] + word for word in forwarded))


def _line(*parts: str | None) -> str:
    return " ".join(part.strip() for part in parts if part and not part.isspace()).replace("\n", " ")[:_LONGEST_OPTIONS]
