"""Looking into a link's state. Anyone can write one, so a value of the wrong type counts as absent."""

from collections.abc import Iterator, Mapping
from itertools import islice

StateNode = Mapping[str, object]

# GoldenLayout, which holds the panes, shortens these keys and values.
_CONTENT, _KIND, _SETTINGS, _ID = "g", "h", "i", "j"
_SHORTENED_VALUES = {"0": True, "1": False}
_ESCAPE = "___"  # Before a text of one character.
_MOST_PANES = 40


def node(value: object) -> StateNode:
    return value if isinstance(value, dict) else {}


def nodes(parent: StateNode, key: str) -> list[StateNode]:
    values = parent.get(key)
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def text(parent: StateNode, key: str) -> str:
    return as_text(parent.get(key))


def as_text(value: object) -> str:
    """A number too, since ids come as both. JSON can hold characters that no database takes."""
    if not isinstance(value, str | int) or isinstance(value, bool):
        return ""
    return str(value).encode(errors="replace").decode().replace("\0", "")


def is_set(parent: StateNode, key: str) -> bool:
    return parent.get(key) is True


def from_layout(layout: object) -> StateNode:
    """The panes of a `#g:` link, as the sessions and trees that the other forms of link hold."""
    panes = list(islice(_panes({_CONTENT: layout}), _MOST_PANES))

    def joined(kind: str, key: str, owner: StateNode) -> list[StateNode]:
        """The panes whose `key` is the owner's id."""
        return [pane for each, pane in panes if each == kind and text(pane, key) == text(owner, _ID) != ""]

    def compiler(pane: StateNode) -> StateNode:
        # An older tool pane names its compiler in `compiler`, and a newer one has its compiler's id as its own.
        tools = joined("tool", "compiler", pane) or joined("tool", _ID, pane)
        return {**pane, "id": pane.get("compiler"), "tools": [{**tool, "id": tool.get("toolId")} for tool in tools]}

    def with_compilers(pane: StateNode, key: str) -> StateNode:
        return {
            **pane,
            "id": pane.get(_ID),
            "language": pane.get("lang"),
            "compilers": [compiler(each) for each in joined("compiler", key, pane)],
            "executors": [{"compiler": compiler(each)} for each in joined("executor", key, pane)],
            "conformanceview": next(iter(joined("conformance", "editorid", pane)), None),
        }

    return {
        "sessions": [with_compilers(pane, "source") for kind, pane in panes if kind == "codeEditor"],
        "trees": [with_compilers(pane, "tree") for kind, pane in panes if kind == "tree"],
    }


def _panes(container: StateNode) -> Iterator[tuple[str, StateNode]]:
    for child in nodes(container, _CONTENT):
        if kind := text(child, _KIND):
            yield kind, node(_restored(child.get(_SETTINGS)))
        yield from _panes(child)


def _restored(value: object) -> object:
    match value:
        case dict():
            return {key: _restored(each) for key, each in value.items()}
        case list():
            return list(map(_restored, value))
        case str():
            return value[-1] if value[:-1] == _ESCAPE else _SHORTENED_VALUES.get(value, value)
    return value
