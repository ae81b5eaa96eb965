"""A repository's labels: which of them name components, and which one stands for each component."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from itertools import chain

from bot.core.profiles import GENERIC, Profile, load_profile, named_profile, profile_names
from bot.core.profiles.area import Area
from bot.core.profiles.files import read_header
from bot.core.profiles.profile import fold
from bot.core.rules import Rules

# People's decisions, and labels that start other automation. No configuration makes the bot apply these.
_RESERVED = (
    "*duplicate*", "*confirmed*", "invalid", "obsolete", "incomplete", "wontfix", "worksforme", "stale", "stalled",
    "stat:*", "release:*",
)  # fmt: skip
_CRASH_LABELS = ("crash", "type:crash", "type: crash", "kind/crash")
_GROUP_PREFIX = re.compile(r"^(?:.*[:/]|[A-Za-z]-)")  # `area: `, `dialect/`, `A-`.
_GROUP = re.compile(r"(.+)[:/]")


@dataclass(frozen=True, slots=True)
class KnownLabels:
    """The labels that a repository has, and has had."""

    names: frozenset[str] = frozenset()
    deleted: frozenset[str] = frozenset()
    created_by_bot: frozenset[str] = frozenset()
    renamed: Mapping[str, str] = field(default_factory=dict)  # A former name, in lower case, and the name today.

    def spelling(self, name: str) -> str | None:
        """The label that goes, or went, by this name in any letter case."""
        if name in self.names:
            return name
        return next((known for known in self.names if known.lower() == name.lower()), self.renamed.get(name.lower()))


class LabelScheme:
    """`labels` is None where the repository is unknown: it is then taken to have its profile's labels."""

    def __init__(self, rules: Rules, labels: KnownLabels | None) -> None:
        self._rules = rules
        self._is_known = labels is not None
        self.known = known = labels or KnownLabels()
        self._deleted = {label.lower() for label in known.deleted}
        self._mapped = {name.lower(): label for name, label in rules.label_map.items()}
        self._only_of: dict[tuple[str, tuple[str, ...]], frozenset[str]] = {}
        self._forbidden = _globs((*_RESERVED, *(label.lower() for label in rules.never_apply)))
        self.profile = self.profile_named(named_profile(rules) or GENERIC)

        present = {label.lower(): label for label in sorted(known.names)}
        former = {old.lower(): present[new.lower()] for old, new in known.renamed.items() if new.lower() in present}
        self._spellings = former | present
        self._umbrellas = _find_umbrellas(present)
        claimed = self._lowered([label for area in self.profile.areas if not area.upstream for label in area.labels])
        bots_own = self._lowered(known.created_by_bot)
        self._listed = claimed | bots_own | self._lowered(self._mapped.values())

        components = set(filter(self.is_component_label, present.values()))
        # Where the profile knows of no component labels, a stray one such as Dependabot's `python` is not a scheme.
        is_described = bool(read_header(self.profile.name).component_labels)
        self._has_components = any(
            is_described or label in claimed or _GROUP_PREFIX.match(label)
            for label in self._lowered(components) - bots_own
        )
        self._by_name = {
            fold(_GROUP_PREFIX.sub("", spelling)): label
            for spelling, label in self._spellings.items()
            if label in components and label.lower() not in claimed
        }

    def profile_named(self, name: str) -> Profile:
        return load_profile(name, self._rules.components)

    def profile_with(self, component: str) -> Profile:
        """On a repository that has no profile, each report's is inferred, so a component may come from any."""
        if named_profile(self._rules):
            return self.profile
        profiles = chain([self.profile], map(self.profile_named, profile_names()))
        return next((profile for profile in profiles if profile.area(component)), self.profile)

    def is_component_label(self, label: str) -> bool:
        label = label.lower()
        if _globs(_RESERVED).match(label):
            return False
        header = read_header(self.profile.name)
        if not header.component_labels:
            header = read_header(GENERIC)
        if label in self._listed:
            return True
        is_other = label in self._umbrellas or _globs(header.other_labels).match(label)
        return bool(_globs(header.component_labels).match(label) and not is_other)

    def may_apply(self, label: str) -> bool:
        return not self._forbidden.match(label.lower())

    def spelling(self, label: str) -> str | None:
        """The label as the repository spells it today, or None if it has no such label."""
        return self._spellings.get(label.lower()) if self._is_known else label

    def crash_label(self, profile: Profile) -> str | None:
        if not self._is_known:
            return read_header(profile.name).crash_label
        return next(filter(None, map(self.spelling, _CRASH_LABELS)), None)

    def umbrella_label(self, part: str | None, profile: Profile) -> str | None:
        """The label for a whole part, such as `mlir`. Only the project that holds the part has it."""
        label = read_header(part).umbrella_label if part and part in read_header(profile.name).include else None
        return label and self.spelling(label)

    def is_umbrella_label(self, label: str) -> bool:
        profiles = [self.profile.name] if named_profile(self._rules) else profile_names()
        umbrellas = (read_header(part).umbrella_label for name in profiles for part in read_header(name).include)
        return label in map(self.spelling, filter(None, umbrellas))

    def labels_only_of(self, parts: tuple[str, ...], profile: Profile) -> frozenset[str]:
        """Those that no other part of the profile has."""
        if (key := (profile.name, parts)) not in self._only_of:
            inside, outside = set[str](), set[str]()
            for area in profile.areas:
                if not area.upstream:
                    (inside if area.file in parts else outside).update(filter(None, map(self.spelling, area.labels)))
            self._only_of[key] = frozenset(inside - outside - set(self._mapped.values()))
        return self._only_of[key]

    def run_label(self, name: str, profile: Profile) -> str | None:
        """A label for what a run showed, if the repository has it. These are never created."""
        return (
            self.spelling(name) if self._is_known or _globs(read_header(profile.name).run_labels).match(name) else None
        )

    def version_label(self, release: str, profile: Profile) -> str | None:
        """Only one that the repository is known to have, since their spelling follows no rule."""
        spellings = (pattern.format(release) for pattern in read_header(profile.name).version_labels)
        return next(filter(None, map(self.spelling, spellings)), None) if self._is_known else None

    def label_for(self, name: str, profile: Profile) -> str | None:
        """The component's label: one that the repository has, or else one that the bot may create."""
        area = profile.area(name)
        if asked := self._mapped.get(name.lower()) or (area and area.configured and area.labels[0]):
            return self.spelling(asked) or self._new_label(asked, by_default=True)
        if area is None:
            # The name is a stranger's text, so it becomes a label only where the repository asked for that.
            return self._by_name.get(fold(name)) or self._new_label(name, by_default=False)
        own_label = area.labels[0] if area.labels and not area.upstream else None
        if not self._is_known:
            # A profile that describes its repository's labels knows that it has some, so none would be created.
            return own_label or (None if read_header(profile.name).component_labels else area.name)
        new_name = own_label or area.name
        label = self._existing_label(area) or self._new_label(new_name, by_default=not self._has_components)
        return label or (self.label_for(area.parent, profile) if area.parent else None)

    def _existing_label(self, area: Area) -> str | None:
        named = (self._by_name.get(fold(name)) for name in (area.name, *area.dialects))
        return next(filter(None, (*map(self.spelling, area.labels), *named)), None)

    def _new_label(self, label: str, *, by_default: bool) -> str | None:
        allowed = by_default if self._rules.create_labels is None else self._rules.create_labels
        return label if allowed and label.lower() not in self._deleted else None

    def _lowered(self, labels: Iterable[str]) -> set[str]:
        return {(self.spelling(label) or label).lower() for label in labels}


def _find_umbrellas(labels: Iterable[str]) -> set[str]:
    """`mlir`, where there are `mlir:arith` and `mlir:scf`."""
    groups = Counter(group[1].strip() for label in labels if (group := _GROUP.match(label)))
    return {group for group, members in groups.items() if members > 1}


@cache
def _globs(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")
