"""Rewriting IR without what it can do without: wrappers, comments and boilerplate."""

import re
import textwrap

from bot.core.reduce.brackets import STRING
from bot.core.reduce.text.tokens import tidy

STRING_OR_COMMENT = re.compile(rf"({STRING})|;[^\n]*+")
TARGET_TRIPLE = re.compile(r'^[ \t]*+target triple *+= *+"([\w.-]++)"[^\n]*+\n', re.MULTILINE)
MODULE_START, MODULE_END = "module {\n", "}\n"


def without_module(mlir: str) -> str:
    """The parser adds the outer module again by itself."""
    aliases, start, body = tidy(mlir).partition(MODULE_START)
    if not start or aliases[-1:] not in ("", "\n") or not body.endswith(MODULE_END):
        return tidy(mlir)
    return aliases + textwrap.dedent(body.removesuffix(MODULE_END))


def without_llvm_comments(ir: str) -> str:
    lines = STRING_OR_COMMENT.sub(r"\1", ir).split("\n")
    return tidy("\n".join(line for line in lines if not line.startswith("source_filename")))
