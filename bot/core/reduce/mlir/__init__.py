"""Reducing MLIR by its structure, in the generic form that every dialect shares."""

from collections.abc import Callable, Iterator
from functools import partial

from bot.core.reduce.drafts import Draft
from bot.core.reduce.mlir import removals, simplifications
from bot.core.reduce.mlir.change import Rewrite, apply
from bot.core.reduce.mlir.generic import parse, render
from bot.core.reduce.mlir.ir import Op

CHANGES = (
    removals.lone_ops,
    removals.fewer_ops,
    removals.hoisted_bodies,
    removals.merged_ops,
    removals.fewer_blocks,
    simplifications.fewer_arguments,
    simplifications.fewer_operands,
    simplifications.fewer_attributes,
)


def _changed(module: Op, change: Rewrite) -> str:
    return render(apply(module, change))


def _reduce(changes: Callable[[Op], Iterator[Rewrite]], text: str) -> Iterator[Draft[str]]:
    module = parse(text)
    return (partial(_changed, module, change) for change in changes(module))


REDUCTIONS = tuple(partial(_reduce, changes) for changes in CHANGES)
