"""Smaller variants of a Python script, made on its syntax tree, so that each is a script that a person could write."""

from bot.core.reduce.python import expressions, statements

REDUCTIONS = (
    statements.fewer,
    statements.unwrapped,
    statements.inlined_functions,
    expressions.fewer_arguments,
    expressions.simpler,
    statements.inlined_variables,
    expressions.fewer_elements,
    expressions.smaller_constants,
)
