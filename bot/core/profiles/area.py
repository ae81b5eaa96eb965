"""One component of a compiler, and everything that points to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from bot.core.rules import ComponentRule

# Above every weight in a profile: a repository knows its own components best.
CONFIGURED_WEIGHT = 4.0


@dataclass(frozen=True, slots=True, eq=False)
class Area:
    """A `[components.NAME]` table of a profile. In `symbols`, `passes` and `tools` a trailing `*` matches a prefix."""

    name: str
    labels: tuple[str, ...] = ()  # The first that the repository has is used, or else the parent's.
    parent: str | None = None  # A broader component, which this one refines.
    weight: float = 1.0  # Below 1 for shared code, which mostly fails on behalf of its caller.
    everywhere: bool = False  # Every report has its dialect, so its ops and its name say little.
    paths: tuple[str, ...] = ()  # Consecutive parts of a source path.
    symbols: tuple[str, ...] = ()  # Namespaces, classes, functions and source file stems. `*Text*` matches inside.
    passes: tuple[str, ...] = ()  # As flags or as printed; case and punctuation are ignored.
    dialects: tuple[str, ...] = ()  # Read in op names, namespaces, `Dialect/<Name>` and `<a>-to-<b>`.
    ops: tuple[str, ...] = ()  # Other projects' dialects, whose failing ops are this component's doing here.
    calls: tuple[str, ...] = ()  # Python classes and functions that hand it a whole model.
    targets: tuple[str, ...] = ()  # Prefixes of a triple's architecture.
    tools: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # What reporters call it; case and punctuation are ignored.
    phrases: tuple[str, ...] = ()  # Text to search for in the whole report, in any case.
    patterns: tuple[str, ...] = ()  # RE2, searched in the title and the failure's message.
    file: str | None = None  # The profile or part that defines it.
    upstream: bool = False  # Part of a project that this one is built on, so `labels` are that project's.
    configured: bool = False  # Defined by the repository.

    @property
    def component(self) -> str:
        """The name that is reported. An area with no label of its own only holds more evidence for its parent."""
        return self.name if self.labels else self.parent or self.name

    @classmethod
    def from_table(cls, name: str, table: Mapping[str, Any], *, file: str, upstream: bool) -> Self:
        """Lists whose items hold no spaces may be written as one string."""
        scalars = {key: table[key] for key in ("parent", "weight", "everywhere") if key in table}
        lists = {
            key: tuple(value.split() if isinstance(value, str) else value)
            for key, value in table.items()
            if key not in scalars
        }
        keys: dict[str, Any] = scalars | lists
        return cls(name, file=file, upstream=upstream, **keys)

    @classmethod
    def from_rule(cls, rule: ComponentRule) -> Self:
        return cls(
            rule.name,
            labels=(rule.label or rule.name,),
            weight=CONFIGURED_WEIGHT,
            paths=rule.paths,
            symbols=rule.symbols,
            passes=rule.passes,
            dialects=rule.ops,
            patterns=rule.patterns,
            configured=True,
        )
