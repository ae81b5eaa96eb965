"""Applying a change to a module, and mending the uses and signatures that it breaks."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from bot.core.reduce.mlir.generic import type_list
from bot.core.reduce.mlir.ir import BasicBlock, Op, Value


@dataclass(frozen=True, slots=True)
class Rewrite:
    """A value that loses its definition leaves its function's `return`, and elsewhere becomes an argument."""

    replacements: Mapping[Op, tuple[Op, ...]] = field(default_factory=dict)  # What stands in each op's place.
    aliases: Mapping[Value, Value] = field(default_factory=dict)
    keep_alive: bool = False  # Return what loses its last use, or a pass may erase it before it can fail.
    prune: bool = False  # Drop the arguments that are left unused.


def apply(module: Op, change: Rewrite) -> Op:
    return _Editor(module, change).edit(module)


def with_attributes(op: Op, changes: Mapping[str, str | None]) -> Op:
    """Set, or with None remove, those of `changes` that the op has."""

    def changed(entries: tuple[str, ...]) -> Iterator[str]:
        for entry in entries:
            name = entry.partition(" = ")[0]
            if name not in changes:
                yield entry
            elif changes[name] is not None:
                yield f"{name} = {changes[name]}"

    return replace(op, properties=tuple(changed(op.properties)), attributes=tuple(changed(op.attributes)))


def used_values(op: Op) -> dict[Value, None]:
    """In order of first use."""
    return dict.fromkeys(value for inner in op.walk() for value in inner.operands)


class _Editor:
    def __init__(self, module: Op, change: Rewrite) -> None:
        self.change = change
        self.was_used = used_values(module) if change.keep_alive else {}

    def edit(self, op: Op) -> Op:
        if any(value in self.change.aliases for value in op.operands):
            op = replace(op, operands=tuple(self.change.aliases.get(value, value) for value in op.operands))
        if not op.regions:
            return op
        op = replace(op, regions=tuple(tuple(map(self._edit_block, region)) for region in op.regions))
        return self._mend(op) if op.is_function else op

    def _edit_block(self, block: BasicBlock) -> BasicBlock:
        ops = (new for op in block.ops for new in self.change.replacements.get(op, (op,)))
        return replace(block, ops=tuple(map(self.edit, ops)))

    def _mend(self, function: Op) -> Op:
        defined = {value for op in function.walk() for value in _definitions(op)}
        function = self._mend_return(function, defined)
        (entry, *blocks), *regions = function.regions
        used = used_values(function)
        arguments = [value for value in entry.arguments if value in used or not self.change.prune]
        arguments += (value for value in used if value not in defined)
        entry = replace(entry, arguments=tuple(arguments))
        return _with_signature(replace(function, regions=((entry, *blocks), *regions)))

    def _mend_return(self, function: Op, defined: Collection[Value]) -> Op:
        exits = _exits(function)
        if len(exits) != 1:  # Several must agree, so they are left to take arguments.
            return function
        *body, last = exits[0].ops
        returned = [value for value in last.operands if value in defined]
        if self.change.keep_alive:
            used = used_values(function)
            returned += (value for op in body for value in op.results if value in self.was_used and value not in used)
        mended = replace(exits[0], ops=(*body, replace(last, operands=tuple(returned))))
        blocks = tuple(mended if block is exits[0] else block for block in function.regions[0])
        return replace(function, regions=(blocks, *function.regions[1:]))


def _definitions(op: Op) -> Iterator[Value]:
    yield from op.results
    for block in op.blocks:
        yield from block.arguments


def is_return(op: Op) -> bool:
    return "return" in op.name.partition(".")[2].lower()


def _exits(function: Op) -> list[BasicBlock]:
    return [block for block in function.regions[0] if block.ops and is_return(block.ops[-1])]


def _with_signature(function: Op) -> Op:
    exits = _exits(function)
    old = function.attribute("function_type") or ""
    if not exits and old.startswith("!"):
        return function
    arguments = type_list(function.regions[0][0].arguments)
    results = type_list(exits[0].ops[-1].operands) if exits else ""
    new = f"({arguments}) -> ({results})"
    if old.startswith("!llvm.func"):
        new = f"!llvm.func<{results or 'void'} ({arguments})>"
    if old in (new, f"({arguments}) -> {results}"):
        return function
    return with_attributes(function, {"function_type": new, "arg_attrs": None, "res_attrs": None})
