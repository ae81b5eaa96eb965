"""Changes that leave fewer ops."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bot.core.reduce.drafts import chunks
from bot.core.reduce.mlir.change import Rewrite, is_return
from bot.core.reduce.mlir.ir import BasicBlock, Op, Region, Value

MAX_OPS_TRIED_ALONE = 60
NEIGHBOURS = 3


def _levels(module: Op) -> Iterator[list[Op]]:
    """The ops that can be removed, by depth."""
    parents = [module]
    while parents := [op for parent in parents for block in parent.blocks for op in parent.body(block)]:
        yield parents


def lone_ops(module: Op) -> Iterator[Rewrite]:
    """Keep one op and what encloses it, then also the constants that it reads: most failures need no more."""
    ops = [op for level in _levels(module) for op in level]
    if len(ops) > MAX_OPS_TRIED_ALONE:
        return
    inside = {op: set(op.walk()) for op in ops}
    for with_sources in (False, True):
        for op in ops:
            kept = {outer for outer in ops if op in inside[outer]}
            if with_sources:
                read = {value for user in kept for value in user.operands}
                kept |= {source for source in ops if not source.operands and read.intersection(source.results)}
            change = Rewrite({other: () for other in ops if other not in kept}, prune=True)
            yield change
            yield replace(change, keep_alive=True)


def fewer_ops(module: Op) -> Iterator[Rewrite]:
    for level in _levels(module):
        for removed in chunks(level):
            change = Rewrite(dict.fromkeys(removed, ()), prune=True)
            yield change
            yield replace(change, keep_alive=True)
            yield replace(change, keep_alive=True, prune=False, aliases=_bypass(removed))


def _bypass(removed: Sequence[Op]) -> dict[Value, Value]:
    """Let each result's users read an operand of the same type, which keeps a chain of ops connected."""
    aliases: dict[Value, Value] = {}
    for op in removed:
        for result in op.results:
            if source := next((value for value in op.operands if value.type == result.type), None):
                aliases[result] = aliases.get(source, source)
    return aliases


def merged_ops(module: Op) -> Iterator[Rewrite]:
    """Let an op's users read a nearby value of the same type, as when one constant will do for two."""
    ops = [op for op in module.walk() if len(op.results) == 1]
    for index, op in enumerate(ops):
        (result,) = op.results
        neighbours = (other.results[0] for other in ops[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1])
        for value in dict.fromkeys((*op.operands, *neighbours)):
            if value is not result and value.type == result.type:
                yield Rewrite({op: ()}, {result: value})


def hoisted_bodies(module: Op) -> Iterator[Rewrite]:
    """Put the body of a loop, branch, function or inner module in its place."""
    for op in (op for level in _levels(module) for op in level):
        for block in op.blocks:
            body = op.body(block)
            yielded = block.ops[-1].operands if len(body) < len(block.ops) else ()
            pairs = zip(op.results, yielded, strict=False)
            yield Rewrite({op: body}, {result: value for result, value in pairs if result.type == value.type})


def fewer_blocks(module: Op) -> Iterator[Rewrite]:
    for op in module.walk():
        for index, region in enumerate(op.regions):
            for simpler in _simpler_regions(region):
                regions = (*op.regions[:index], simpler, *op.regions[index + 1 :])
                if op is not module:
                    yield Rewrite({op: (replace(op, regions=regions),)})


def _simpler_regions(region: Region) -> Iterator[Region]:
    if region:
        yield ()
    exit_ = next((block.ops[-1] for block in region if block.ops and is_return(block.ops[-1])), None)
    if len(region) < 2 or exit_ is None:
        return
    yield (replace(region[0], ops=(*(op for block in region for op in block.ops[:-1]), exit_)),)
    for block in region:
        if block.ops and block.ops[-1].successors:
            cut = replace(block, ops=(*block.ops[:-1], replace(exit_)))
            yield _reachable([cut if other is block else other for other in region])


def _reachable(blocks: Sequence[BasicBlock]) -> Region:
    targets: dict[str, Collection[str]] = {block.label: block.ops[-1].successors for block in blocks if block.ops}
    reached, pending = set(), [blocks[0].label]
    while pending:
        if (label := pending.pop()) not in reached:
            reached.add(label)
            pending += targets.get(label, ())
    return tuple(block for block in blocks if block.label in reached)
