"""Fewer statements, and less structure round them."""

import ast
from collections.abc import Iterator

from bot.core.reduce.drafts import Draft, chunks
from bot.core.reduce.python.edits import Replacement, Script


def fewer(text: str) -> Iterator[Draft[str]]:
    script = Script(text)
    for block in script.blocks():
        yield from (script.replacing(dict.fromkeys(chunk)) for chunk in chunks(block))
    for node in script.nodes():
        parts = node.names if isinstance(node, ast.Import | ast.ImportFrom) else getattr(node, "decorator_list", ())
        yield from (script.replacing({part: None}) for part in parts)


def unwrapped(text: str) -> Iterator[Draft[str]]:
    """A block without its `try`, `with`, `if` or loop, and a call without what takes its result."""
    script = Script(text)
    for node in script.nodes():
        match node:
            case ast.For(target, ast.List([first, *_]) | ast.Tuple([first, *_]), body):
                yield script.replacing({node: [ast.Assign([target], first), *body]})
            case ast.For(target, _, body):
                yield script.replacing({node: body})
                yield script.replacing({node: [ast.Assign([target], ast.Constant(0)), *body]})
            case ast.Try() | ast.With() | ast.If() | ast.While():
                yield script.replacing({node: node.body})
                if otherwise := getattr(node, "orelse", None):
                    yield script.replacing({node: otherwise})
            case ast.Assign(value=ast.Call() as call) | ast.Return(ast.Call() as call):
                yield script.replacing({node: ast.Expr(call)})


def inlined_functions(text: str) -> Iterator[Draft[str]]:
    """The body of a function that one statement calls, in that statement's place."""
    script = Script(text)
    functions = {node.name: node for node in script.nodes() if isinstance(node, ast.FunctionDef)}
    for node in script.nodes():
        match node:
            case ast.Expr(ast.Call(ast.Name(name)) as call) | ast.Assign(value=ast.Call(ast.Name(name)) as call) if (
                name in functions and len(script.uses(name)) == 1 and node not in ast.walk(functions[name])
            ):
                function = functions[name]
                changes: dict[ast.AST, Replacement] = {function: None, node: function.body}
                if isinstance(last := function.body[-1], ast.Return) and last.value:
                    is_kept = isinstance(node, ast.Assign)
                    changes[last] = ast.Assign(node.targets, last.value) if is_kept else ast.Expr(last.value)  # type: ignore[union-attr]
                yield script.replacing(changes | _arguments_in_place(function, call))


def _arguments_in_place(function: ast.FunctionDef, call: ast.Call) -> dict[ast.AST, Replacement]:
    names = [parameter.arg for parameter in function.args.args]
    given = dict(zip(reversed(names), reversed(function.args.defaults), strict=False))
    given |= dict(zip(names, call.args, strict=False)) | {each.arg or "": each.value for each in call.keywords}
    uses = (node for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
    return {use: given[use.id] for use in uses if use.id in given}


def inlined_variables(text: str) -> Iterator[Draft[str]]:
    """A value in place of the name that is given to it, where that is read once or the value is a constant."""
    script = Script(text)
    inlinings: list[dict[ast.AST, Replacement]] = []
    for node in script.nodes():
        match node:
            case ast.Assign([ast.Name(name) as target], value):
                uses = [use for use in script.uses(name) if use is not target]
                is_only_read = all(
                    isinstance(use.ctx, ast.Load) and use.lineno > (node.end_lineno or 0) for use in uses
                )
                if is_only_read and (len(uses) == 1 or isinstance(value, ast.Constant | ast.Name)):
                    inlinings.append({node: None, **dict.fromkeys(uses, value)})
    for chunk in chunks(inlinings):
        yield script.replacing({old: new for changes in chunk for old, new in changes.items()})
