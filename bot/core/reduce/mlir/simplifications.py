"""Changes that leave an op with fewer arguments, operands, results or attributes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar

from bot.core.reduce.brackets import split_outside
from bot.core.reduce.drafts import chunks
from bot.core.reduce.mlir.change import Rewrite, used_values, with_attributes
from bot.core.reduce.mlir.ir import BasicBlock, Op, Value

T = TypeVar("T")

SEGMENT_SIZES = ("operandSegmentSizes", "operand_segment_sizes")
NEEDED_ATTRIBUTES = ("function_type", "sym_name", *SEGMENT_SIZES)


def fewer_arguments(module: Op) -> Iterator[Rewrite]:
    """Drop a function's arguments; their users read the first other one of the same type."""
    yield Rewrite(prune=True)
    for function in (op for op in module.walk() if op.is_function):
        (entry, *blocks), *regions = function.regions
        used = used_values(function)
        first_of_type = {value.type: value for value in reversed(entry.arguments)}
        spare = [value for value in entry.arguments if value not in used or first_of_type[value.type] is not value]
        for dropped in chunks(spare):
            aliases = {value: first_of_type[value.type] for value in dropped}
            shorter = replace(entry, arguments=tuple(value for value in entry.arguments if value not in aliases))
            yield Rewrite({function: (replace(function, regions=((shorter, *blocks), *regions)),)}, aliases)


def fewer_operands(module: Op) -> Iterator[Rewrite]:
    for op in _inner_ops(module):
        for simpler in _with_fewer_operands(op):
            yield Rewrite({op: (simpler,)}, prune=True)
        for index in range(len(op.results)) if op.regions or len(op.results) > 1 else ():
            yield Rewrite({op: (_without_result(op, index),)}, prune=True)


def _with_fewer_operands(op: Op) -> Iterator[Op]:
    positions = range(len(op.operands))
    if op.attribute("indexing_maps"):
        yield from (_without_indexed_operand(op, index) for index in positions)
    # Verifiers trust the sizes of segments, and would pass an op that its custom form cannot express.
    elif not any(map(op.attribute, SEGMENT_SIZES)):
        for dropped in chunks(positions):
            yield replace(op, operands=tuple(op.operands[index] for index in positions if index not in dropped))


def fewer_attributes(module: Op) -> Iterator[Rewrite]:
    for op in _inner_ops(module):
        names = (entry.partition(" = ")[0] for entry in (*op.properties, *op.attributes))
        for dropped in chunks([name for name in names if name not in NEEDED_ATTRIBUTES]):
            yield Rewrite({op: (with_attributes(op, dict.fromkeys(dropped)),)})


def _inner_ops(module: Op) -> Iterator[Op]:
    return (op for op in module.walk() if op is not module)


def _without(items: Sequence[T], index: int) -> tuple[T, ...]:
    return (*items[:index], *items[index + 1 :])


def _without_operand(op: Op, index: int) -> Op:
    op = replace(op, operands=_without(op.operands, index))
    for name in SEGMENT_SIZES:
        if (array := op.attribute(name) or "").startswith("array<i32: "):
            sizes = [int(size) for size in array.removeprefix("array<i32: ")[:-1].split(",")]
            segment = sum(end <= index for end in accumulate(sizes[:-1]))
            sizes[segment] -= 1
            return with_attributes(op, {name: f"array<i32: {', '.join(map(str, sizes))}>"})
    return op


def _without_indexed_operand(op: Op, index: int) -> Op:
    """As in `linalg.generic`, where each operand has an indexing map and an argument of the body."""
    maps = split_outside((op.attribute("indexing_maps") or "")[1:-1], ",")
    op = with_attributes(_without_operand(op, index), {"indexing_maps": f"[{', '.join(_without(maps, index))}]"})
    regions = (tuple(replace(b, arguments=_without(b.arguments, index)) for b in region) for region in op.regions)
    return replace(op, regions=tuple(regions))


def _without_result(op: Op, index: int) -> Op:
    """With what carries it: counted from the end, the operand, the block argument and the yielded value."""
    from_end = len(op.results) - index

    def position(values: Sequence[Value]) -> int:
        """Past the end where none of the right type is there."""
        found = len(values) >= from_end and values[-from_end].type == op.results[index].type
        return len(values) - from_end if found else len(values)

    def shorter(block: BasicBlock) -> BasicBlock:
        ops = (*block.ops[:-1], *(_without_operand(last, position(last.operands)) for last in block.ops[-1:]))
        return BasicBlock(block.label, _without(block.arguments, position(block.arguments)), ops)

    regions = tuple(tuple(map(shorter, region)) for region in op.regions)
    new = replace(op, results=_without(op.results, index), regions=regions)
    is_carried = any(position(block.arguments) < len(block.arguments) for block in op.blocks)
    return _without_operand(new, position(op.operands)) if is_carried else new
