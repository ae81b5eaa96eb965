"""Python scripts: what they import and set, which is read without running them."""

import ast
import builtins
import re
import tomllib
import warnings
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files

INTERPRETER = "python"
LONGEST_SCRIPT = 200_000

TABLE = tomllib.loads(files(__package__).joinpath("scripts.toml").read_text(encoding="utf-8"))
FRAMEWORKS: Mapping[str, list[str]] = TABLE["frameworks"]

_IMPORTED = re.compile(r"^[ \t]*+(?:import (?:[\w.]{1,80}+(?: as \w++)?, ?){0,20}+(?:\w++)|from \w++)", re.MULTILINE)
_PREDEFINED = frozenset({*dir(builtins), "__file__"})


def parse_script(text: str) -> ast.Module | None:
    """A tree of the caller's own. None if it is not Python, or is too long or too deep."""
    if len(text) > LONGEST_SCRIPT:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # Of odd escapes in its strings.
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@lru_cache(maxsize=64)
def is_python(text: str) -> bool:
    return parse_script(text) is not None


@lru_cache(maxsize=64)
def framework_of(text: str) -> str | None:
    """The project whose releases can run it."""
    imported = set(re.findall(r"\w++", " ".join(_IMPORTED.findall(text, 0, LONGEST_SCRIPT))))
    return next((project for project, modules in FRAMEWORKS.items() if imported.intersection(modules)), None)


def undefined_names(tree: ast.AST) -> set[str]:
    """Those that it reads, and binds in no scope at all."""
    read, bound = set[str](), set[str]()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                read.add(name)
            case ast.alias(name=name, asname=alias):
                bound.add(alias or name.partition(".")[0])
            case ast.Name(id=name) | ast.arg(arg=name):
                bound.add(name)
            case _:
                bound.add(getattr(node, "name", None) or "")
    return read - bound - _PREDEFINED


@lru_cache(maxsize=64)
def swallows_errors(text: str) -> bool:
    """Whether it catches any exception at all, and then prints nothing."""
    nodes = ast.walk(tree) if (tree := parse_script(text)) else ()
    return any(
        isinstance(node, ast.ExceptHandler)
        and (node.type is None or getattr(node.type, "id", None) in ("Exception", "BaseException"))
        and not any(isinstance(part, ast.Call | ast.Raise) for part in ast.walk(node))
        for node in nodes
    )


def preamble(text: str) -> tuple[dict[str, str], list[str]]:
    """The variables that it sets before it imports its framework, which reads them then; and its imports."""
    tree, variables, imports = parse_script(text), dict[str, str](), list[str]()
    for statement in tree.body if tree else ():
        match statement:
            case ast.Import() | ast.ImportFrom():
                imports.append(ast.unparse(statement))
            case ast.Assign(
                targets=[ast.Subscript(ast.Attribute(attr="environ") | ast.Name("environ"), ast.Constant(str(name)))],
                value=ast.Constant(str(value)),
            ) if not framework_of("\n".join(imports)):
                variables[name] = value
    return variables, imports + [line for use, line in TABLE["loaded_on_use"].items() if use in text]
