"""A repository's own choices, as the core sees them."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class ComponentRule:
    """A component that a repository defines. It outranks the profile's components."""

    name: str
    label: str | None = None
    paths: tuple[str, ...] = ()  # Parts of source paths, such as `lib/Dialect/Foo`.
    symbols: tuple[str, ...] = ()  # Namespaces and class names in frames.
    passes: tuple[str, ...] = ()  # Pass names; a trailing `*` matches a prefix.
    ops: tuple[str, ...] = ()  # Op prefixes, such as `foo`.
    patterns: tuple[str, ...] = ()  # RE2, searched in the title and the failure's message.


@dataclass(frozen=True, slots=True)
class Rules:
    repository: str | None = None  # `owner/name`, which chooses the profile unless `profile` does.
    profile: str | None = None
    components: tuple[ComponentRule, ...] = ()
    noise_frames: tuple[str, ...] = ()  # RE2, searched in function names.
    label_map: Mapping[str, str] = field(default_factory=dict)  # Component to label.
    target_precision: float = 0.92
    never_apply: tuple[str, ...] = ()
    create_labels: bool | None = None  # None: only on a repository with no component labels of its own.
    news_only: bool = field(default=False, repr=False)  # Not in the digest on which stored labels stand.
