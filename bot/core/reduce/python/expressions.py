"""Fewer arguments, smaller shapes and plainer values."""

import ast
from collections.abc import Iterator

from bot.core.reduce.drafts import Draft, chunks
from bot.core.reduce.python.edits import Script

_PLAIN_VALUES = ("0", "1", "[]", "[0]", "[1]", "0.0", "[0.0]", "[[0.0]]")


def fewer_arguments(text: str) -> Iterator[Draft[str]]:
    script = Script(text)
    for node in script.nodes():
        if isinstance(node, ast.Call):
            arguments: list[ast.AST] = [*node.args, *node.keywords]
            yield from (script.replacing({argument: None}) for argument in reversed(arguments))


def fewer_elements(text: str) -> Iterator[Draft[str]]:
    """Which lowers the rank of a shape, and the size of a tensor that is written out."""
    script = Script(text)
    for node in script.nodes():
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            yield from (script.replacing(dict.fromkeys(chunk)) for chunk in chunks(node.elts))
        elif isinstance(node, ast.Dict):
            for index in range(len(node.keys)):
                keys, values = (
                    node.keys[:index] + node.keys[index + 1 :],
                    node.values[:index] + node.values[index + 1 :],
                )
                yield script.replacing({node: ast.Dict(keys, values)})


def simpler(text: str) -> Iterator[Draft[str]]:
    """A plain value, or one of its own operands, in place of what is computed."""
    script = Script(text)
    statements = {node.value for node in script.nodes() if isinstance(node, ast.Expr)}
    for node in script.nodes():
        if isinstance(node, ast.Call | ast.BinOp | ast.Subscript | ast.ListComp | ast.IfExp):
            if node not in statements:
                yield from (script.replacing({node: ast.parse(plain, mode="eval").body}) for plain in _PLAIN_VALUES)
            operands = (each for each in _operands(node) if node not in statements or isinstance(each, ast.Call))
            yield from (script.replacing({node: operand}) for operand in operands)


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        receiver = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        given = [*node.args, *(keyword.value for keyword in node.keywords)]
        return [*(each for each in receiver if isinstance(each, ast.Call)), *given]
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _one_like(number: object) -> float:
    return 1.0 if isinstance(number, float) else 1


def smaller_constants(text: str) -> Iterator[Draft[str]]:
    """Many at once first, as the sizes of several tensors must agree."""
    script = Script(text)
    constants = [node for node in script.nodes() if isinstance(node, ast.Constant)]
    numbers = {node: node.value for node in constants if type(node.value) in (int, float)}
    long = [node for node, value in numbers.items() if len(repr(value)) > len(repr(_one_like(value)))]
    for chunk in chunks(long):
        yield script.replacing({node: ast.Constant(_one_like(node.value)) for node in chunk})
    for value in dict.fromkeys(numbers[node] for node in long):
        alike = [node for node in long if node.value == value]
        yield from (script.replacing(dict.fromkeys(alike, ast.Constant(small))) for small in (1, 2, 0))
    for node in script.nodes():
        match node:
            case ast.UnaryOp(ast.USub(), operand):
                yield script.replacing({node: operand})
            case ast.Constant(str(value)) if value:
                yield script.replacing({node: ast.Constant("")})
            case ast.List([ast.List() as only]):
                yield script.replacing({node: only})
