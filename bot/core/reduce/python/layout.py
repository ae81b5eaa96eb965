"""Laying a minimised script out as a person would."""

import ast

from bot.core.scripts import parse_script

_WIDTH = 100
_INDENT = "    "


def laid_out(text: str) -> str:
    """A call that is too long for a line gets a line for each argument."""
    lines = text.rstrip("\n").split("\n")
    tree = parse_script(text)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.Expr | ast.Assign)] if tree else []
    for statement in statements:
        call, index = statement.value, statement.lineno - 1
        if isinstance(call, ast.Call) and lines[index].strip() == ast.unparse(statement) and len(lines[index]) > _WIDTH:
            margin, start = " " * statement.col_offset, lines[index].removesuffix(ast.unparse(call))
            arguments = "".join(f"{margin}{_INDENT}{ast.unparse(each)},\n" for each in (*call.args, *call.keywords))
            lines[index] = f"{start}{ast.unparse(call.func)}(\n{arguments}{margin})"
    return "\n".join(lines) + "\n"
