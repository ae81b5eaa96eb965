"""Changing one place of a script."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

from bot.core.reduce.drafts import Draft
from bot.core.scripts import is_python, parse_script, undefined_names

Replacement = ast.AST | list[ast.stmt] | None  # With None, the node leaves the list that it is in.


class Script:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tree = parse_script(text) or ast.Module([], [])
        self._undefined = undefined_names(self.tree)

    def nodes(self) -> Iterator[ast.AST]:
        """Outer ones first."""
        return ast.walk(self.tree)

    def blocks(self) -> Iterator[list[ast.stmt]]:
        for node in self.nodes():
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(node, field, None), list) and block:
                    yield block

    def uses(self, name: str) -> list[ast.Name]:
        return [node for node in self.nodes() if isinstance(node, ast.Name) and node.id == name]

    def replacing(self, changes: Mapping[ast.AST, Replacement]) -> Draft[str]:
        return partial(self._changed, changes)

    def _changed(self, changes: Mapping[ast.AST, Replacement]) -> str:
        """Unchanged, and so never run, if the result could only be an error."""
        with suppress(RecursionError, ValueError):
            tree = _rebuilt(self.tree, changes)
            if undefined_names(tree) <= self._undefined and is_python(text := ast.unparse(tree) + "\n"):
                return text
        return self.text


def _rebuilt(node: ast.AST, changes: Mapping[ast.AST, Replacement]) -> ast.AST:
    """A copy. The changes apply within what they put in, too."""

    def replaced(child: object) -> list[object]:
        if not isinstance(child, ast.AST):
            return [child]
        if child not in changes:
            return [_rebuilt(child, changes)]
        new = changes[child]
        return [each for part in (new if isinstance(new, list) else [new] if new else []) for each in replaced(part)]

    copy = ast.copy_location(type(node)(**dict(ast.iter_fields(node))), node)
    for field, value in ast.iter_fields(node):
        if isinstance(value, list):
            items = [each for child in value for each in replaced(child)]
            setattr(copy, field, items or ([ast.Pass()] if field == "body" and value else []))
        else:
            setattr(copy, field, replaced(value)[0])
    return ast.fix_missing_locations(copy) if isinstance(copy, ast.Module) else copy
