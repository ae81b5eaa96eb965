"""Reading what `--mlir-print-op-generic --mlir-print-local-scope` prints, and writing it back."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence

from bot.core.reduce.brackets import split_outside
from bot.core.reduce.mlir.ir import BasicBlock, Op, Region, Value

MAX_DEPTH = 64
OPEN_REGIONS, NEXT_REGION, CLOSE_REGIONS = " ({", "}, {", "})"
ENTRY_LABEL = "^bb0"


class NotGenericError(ValueError):
    """The text is not one op in the generic form, with an op on each line."""


def parse(text: str) -> Op:
    """The first op, which is the module."""
    lines = (line.strip() for line in text.split("\n"))
    reader = _Reader(line for line in lines if line and not line.startswith(("#", "!", "//")))
    try:
        return reader.op(next(reader.lines))
    except (ValueError, IndexError, StopIteration) as error:
        raise NotGenericError(str(error)) from error


class _Reader:
    def __init__(self, lines: Iterator[str]) -> None:
        self.lines = lines
        self.scope: ChainMap[str, Value] = ChainMap()
        self.awaited: dict[str, Value] = {}  # Used above their definition, as in a loop of blocks.

    def op(self, line: str) -> Op:
        regions = []
        if line.endswith(OPEN_REGIONS):
            end = NEXT_REGION
            while end == NEXT_REGION:
                region, end = self._region()
                regions.append(region)
            line = line.removesuffix(OPEN_REGIONS) + end.removeprefix(CLOSE_REGIONS)
        names, _, rest = line.partition('"')
        name, _, rest = rest.partition('"(')
        operands, _, rest = rest.partition(")")
        words = split_outside(rest, " ")
        colon = words.index(":")
        parts = {word[0]: word for word in words[:colon]}
        operand_types, _, *result_types = words[colon + 1 :]
        return Op(
            name,
            operands=tuple(map(self._use, split_outside(operands, ","), _items(operand_types))),
            results=tuple(map(self._define, _result_names(names), _result_types(" ".join(result_types)))),
            successors=_items(parts.get("[", "")),
            properties=_items(parts.get("<", "")[1:-1]),
            attributes=_items(parts.get("{", "")),
            regions=tuple(regions),
        )

    def _region(self) -> tuple[Region, str]:
        """A region, and the line that ends it."""
        if len(self.scope.maps) > MAX_DEPTH:
            raise ValueError("regions nest too deeply")
        self.scope = self.scope.new_child()
        blocks: list[tuple[str, tuple[Value, ...], list[Op]]] = []
        while not (line := next(self.lines)).startswith("}"):
            if line.startswith("^"):
                header = split_outside(line, " ")[0]  # A comment may follow.
                label, _, arguments = header.removesuffix(":").partition("(")
                pairs = (argument.split(": ", 1) for argument in split_outside(arguments[:-1], ","))
                blocks.append((label, tuple(self._define(name, type_) for name, type_ in pairs), []))
            else:
                blocks = blocks or [(ENTRY_LABEL, (), [])]
                blocks[-1][2].append(self.op(line))
        self.scope = self.scope.parents
        return tuple(BasicBlock(label, arguments, tuple(ops)) for label, arguments, ops in blocks), line

    def _use(self, name: str, type_: str) -> Value:
        return self.scope.get(name) or self.awaited.setdefault(name, Value(type_))

    def _define(self, name: str, type_: str) -> Value:
        self.scope[name] = self.awaited.pop(name, Value(type_))
        return self.scope[name]


def _items(bracketed: str) -> tuple[str, ...]:
    return tuple(split_outside(bracketed[1:-1], ","))


def _result_types(text: str) -> tuple[str, ...]:
    return _items(text) if text.startswith("(") else (text,)


def _result_names(text: str) -> Iterator[str]:
    for group in split_outside(text.rstrip("= "), ","):
        name, _, count = group.partition(":")
        yield from (f"{name}#{index}" for index in range(int(count))) if count else [name]


def render(module: Op) -> str:
    """One line for each op, and one more for each block and region, so that fewer lines always mean less."""
    return _render(module, {}) + "\n"


def type_list(values: Iterable[Value]) -> str:
    return ", ".join(value.type for value in values)


def _render(op: Op, names: dict[Value, str]) -> str:
    def listed(values: Sequence[Value]) -> str:
        return ", ".join(names.setdefault(value, f"%{len(names)}") for value in values)

    def block(block: BasicBlock) -> str:
        arguments = ", ".join(f"{listed([value])}: {value.type}" for value in block.arguments)
        return f"{block.label}({arguments}):\n" + "".join(f"{_render(child, names)}\n" for child in block.ops)

    text = f'{listed(op.results)} = "{op.name}"' if op.results else f'"{op.name}"'
    text += f"({listed(op.operands)})"
    if op.successors:
        text += f"[{', '.join(op.successors)}]"
    if op.properties:
        text += f" <{{{', '.join(op.properties)}}}>"
    if op.regions:
        regions = ("\n" + "".join(map(block, region)) for region in op.regions)
        text += OPEN_REGIONS + NEXT_REGION.join(regions) + CLOSE_REGIONS
    if op.attributes:
        text += f" {{{', '.join(op.attributes)}}}"
    return f"{text} : ({type_list(op.operands)}) -> ({type_list(op.results)})"
