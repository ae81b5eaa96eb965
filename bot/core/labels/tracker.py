"""A tracker's labels: which of them name components, and which one stands for each component."""

import re
from fnmatch import translate
from functools import cache

from bot.core.profiles import GENERIC, Profile, load_profile, named_profile
from bot.core.profiles.area import Area
from bot.core.profiles.files import read_header
from bot.core.profiles.profile import fold
from bot.core.rules import Rules

# People's judgements, and labels that start other automation. No configuration makes the bot apply these.
_RESERVED = (
    "*duplicate*", "*confirmed*", "invalid", "obsolete", "incomplete", "wontfix", "worksforme", "stale", "stalled",
    "stat:*", "release:*",
)  # fmt: skip
_CRASH_LABELS = ("crash", "i-crash", "type:crash", "type: crash", "kind/crash")
_GROUP_PREFIX = re.compile(r"^(?:.*[:/]|[A-Z]-)")  # `area: `, `dialect/`, `A-`.


class Tracker:
    """`labels` is None where the tracker is unknown: it is then taken to have its profile's labels."""

    def __init__(self, rules: Rules, labels: frozenset[str] | None, deleted: frozenset[str]) -> None:
        self._rules = rules
        self._labels = None if labels is None else {label.lower(): label for label in sorted(labels)}
        self._deleted = {label.lower() for label in deleted}
        self._mapped = {name.lower(): label for name, label in rules.label_map.items()}
        self._forbidden = _globs((*_RESERVED, *(label.lower() for label in rules.never_apply)))
        self.profile = self.profile_named(named_profile(rules) or GENERIC)
        own = {label.lower() for area in self.profile.areas if not area.upstream for label in area.labels}
        self._known = own | {label.lower() for label in self._mapped.values()}
        self._components = [label for label in sorted(labels or ()) if self.is_component_label(label)]
        self._by_name = {
            fold(_GROUP_PREFIX.sub("", label)): label for label in self._components if label.lower() not in own
        }

    def profile_named(self, name: str) -> Profile:
        return load_profile(name, self._rules.components)

    def is_component_label(self, label: str) -> bool:
        label = label.lower()
        if _globs(_RESERVED).match(label):
            return False
        header = read_header(self.profile.name)
        by_pattern = _globs(header.component_labels).match(label) and not _globs(header.other_labels).match(label)
        return label in self._known or bool(by_pattern)

    def may_apply(self, label: str) -> bool:
        return not self._forbidden.match(label.lower())

    def spelling(self, label: str) -> str | None:
        """The label as the tracker spells it, or None if it has no such label."""
        return label if self._labels is None else self._labels.get(label.lower())

    def crash_label(self, profile: Profile) -> str | None:
        if self._labels is None:
            return read_header(profile.name).crash_label
        return next(filter(None, map(self.spelling, _CRASH_LABELS)), None)

    def label_for(self, name: str, profile: Profile) -> str | None:
        """The component's label: one that the tracker has, or else one that the bot may create."""
        area = profile.area(name)
        if mapped := self._mapped.get(name.lower()):
            return self.spelling(mapped) or self._new_label(mapped, asked=True)
        if area and area.configured:
            return self.spelling(area.labels[0]) or self._new_label(area.labels[0], asked=True)
        if area is None:
            # The name is a stranger's text, so it becomes a label only where the repository asked for that.
            return self._by_name.get(fold(name)) or (self._new_label(name) if self._rules.create_labels else None)
        existing = next(filter(None, (self._existing_label(member) for member in profile.lineage(area))), None)
        own_name = area.labels[0] if area.labels and not area.upstream else area.name
        return existing or self._new_label(own_name)

    def _existing_label(self, area: Area) -> str | None:
        if self._labels is None:
            return area.labels[0] if area.labels and not area.upstream else None
        named = (self._by_name.get(fold(name)) for name in (area.name, *area.dialects))
        return next(filter(None, (*map(self.spelling, area.labels), *named)), None)

    def _new_label(self, label: str, *, asked: bool = False) -> str | None:
        allowed = self._rules.create_labels
        if allowed is None:
            allowed = asked or not self._components
        return label if allowed and label.lower() not in self._deleted else None


@cache
def _globs(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")
