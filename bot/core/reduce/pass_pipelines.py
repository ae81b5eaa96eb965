"""Pass pipelines, in MLIR's form `a(b{x=1 y=2},c)` and in LLVM's `a(b<x;y>,c)`."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from bot.core.reduce.brackets import find_outside, split_outside

MAX_DEPTH = 32
SEPARATORS = {"{": " ", "<": ";"}


@dataclass(frozen=True, slots=True, eq=False)  # The same pass may run twice, and each run is removed alone.
class Pass:
    name: str
    options: str = ""  # With their brackets.
    children: "Pipeline | None" = None  # Set for an adaptor, such as `func.func(...)`.

    def __str__(self) -> str:
        return self.name + self.options + ("" if self.children is None else f"({render(self.children)})")


Pipeline = tuple[Pass, ...]


def parse(text: str, depth: int = 0) -> Pipeline:
    """What is malformed or too deep becomes one opaque pass."""
    return tuple(_parse_pass(part, depth) for part in split_outside(text, ","))


def _parse_pass(text: str, depth: int) -> Pass:
    head = text[: next(find_outside(text, "("), len(text))]
    name = head.partition("{")[0].partition("<")[0]
    options, rest = head[len(name) :], text[len(head) :].strip()
    if not rest:
        return Pass(name.strip(), options)
    if depth < MAX_DEPTH and rest.endswith(")"):
        return Pass(name.strip(), options, parse(rest[1:-1], depth + 1))
    return Pass(text)


def render(pipeline: Pipeline) -> str:
    return ",".join(map(str, pipeline))


def leaves(pipeline: Pipeline) -> Iterator[Pass]:
    for node in pipeline:
        yield from [node] if node.children is None else leaves(node.children)


def without(pipeline: Pipeline, removed: Collection[Pass]) -> Pipeline:
    """Adaptors that are left empty go too."""
    return _rewrite(pipeline, dict.fromkeys(removed))


def _rewrite(pipeline: Pipeline, changes: Mapping[Pass, Pass | None]) -> Pipeline:
    nodes = (
        changes.get(node, node) if node.children is None else replace(node, children=_rewrite(node.children, changes))
        for node in pipeline
    )
    return tuple(node for node in nodes if node is not None and node.children != ())


def with_fewer_adaptors(pipeline: Pipeline) -> Iterator[Pipeline]:
    for index, node in enumerate(pipeline):
        if node.children is not None:
            before, after = pipeline[:index], pipeline[index + 1 :]
            yield (*before, *node.children, *after)
            for children in with_fewer_adaptors(node.children):
                yield (*before, replace(node, children=children), *after)


def fewer_settings(settings: str, separator: str = " ") -> Iterator[str]:
    """A pass's options with none left, then with each left out."""
    parts = split_outside(settings, separator)
    yield ""
    if len(parts) > 1:
        for index in range(len(parts)):
            yield separator.join(parts[:index] + parts[index + 1 :])


def with_fewer_settings(pipeline: Pipeline) -> Iterator[Pipeline]:
    for leaf in leaves(pipeline):
        if leaf.options:
            opener, closer = leaf.options[0], leaf.options[-1]
            for settings in fewer_settings(leaf.options[1:-1], SEPARATORS[opener]):
                yield _rewrite(pipeline, {leaf: Pass(leaf.name, settings and opener + settings + closer)})
