"""Operations, blocks and values. Each is equal only to itself, and types and attributes stay text."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, eq=False)
class Value:
    type: str


@dataclass(frozen=True, slots=True, eq=False)
class BasicBlock:
    label: str
    arguments: tuple[Value, ...]
    ops: tuple["Op", ...]


Region = tuple[BasicBlock, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Op:
    name: str
    results: tuple[Value, ...] = ()
    operands: tuple[Value, ...] = ()
    successors: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()  # Each as `name = value`.
    attributes: tuple[str, ...] = ()
    regions: tuple[Region, ...] = ()

    @property
    def blocks(self) -> Iterator[BasicBlock]:
        return (block for region in self.regions for block in region)

    @property
    def children(self) -> Iterator["Op"]:
        return (op for block in self.blocks for op in block.ops)

    @property
    def is_function(self) -> bool:
        """Whether it is a function with a body."""
        return bool(self.regions and self.regions[0]) and self.attribute("function_type") is not None

    def attribute(self, name: str) -> str | None:
        entries = (entry.partition(" = ") for entry in (*self.properties, *self.attributes))
        return next((value for key, _, value in entries if key == name), None)

    def walk(self) -> Iterator["Op"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def body(self, block: BasicBlock) -> tuple["Op", ...]:
        """The ops of one of its blocks, without the terminator."""
        last = block.ops[-1] if block.ops else None
        terminated = last and not (last.results or last.regions or self.name.endswith("module"))
        return block.ops[:-1] if terminated else block.ops
