"""Whose each label on an issue is. People overrule the bot, and only triagers' labels become training examples."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum


class LabelState(StrEnum):
    GIVEN = "given"  # On the issue, by a person with the triage role.
    APPLIED = "applied"  # On the issue, by the bot.
    REMOVED = "removed"  # Taken off or refused by a person: never to be applied again.
    ABSENT = "absent"
    PRESET = "preset"  # On the issue, by an issue form or another bot. It is left alone, but teaches nothing.
    DROPPED = "dropped"  # Taken off by another bot. It is not applied again, but teaches nothing.

    @property
    def is_present(self) -> bool:
        return self in (LabelState.GIVEN, LabelState.APPLIED, LabelState.PRESET)

    @property
    def teaches(self) -> bool:
        return self in (LabelState.GIVEN, LabelState.REMOVED)

    @property
    def is_from_others(self) -> bool:
        return self in (LabelState.GIVEN, LabelState.PRESET)


@dataclass(frozen=True, slots=True)
class IssueLabel:
    state: LabelState = LabelState.ABSENT
    was_applied: bool = False  # The bot chose it at some time, and has not withdrawn it itself.
    pending: bool = False  # Decided here, and not yet written to GitHub.
    person_changes: int = 0  # How many of people's changes to it were known when the state was set.
    confirmed: bool = False  # It was there already when a triager gave it, so no event shows that.


@dataclass(frozen=True, slots=True)
class LabelChange:
    name: str
    added: bool
    by_bot: bool
    by_triager: bool = True

    @property
    def giving(self) -> LabelState:
        return LabelState.GIVEN if self.by_triager else LabelState.PRESET


def follow_labels(
    known: Mapping[str, IssueLabel], present: Collection[str], changes: Iterable[LabelChange]
) -> dict[str, IssueLabel]:
    """Bring what is known in line with an issue's labels and their history, oldest change first."""
    history: dict[str, list[LabelChange]] = {name: [] for name in (*known, *present)}
    for change in changes:
        history.setdefault(change.name, []).append(change)
    return {name: _follow(known.get(name, IssueLabel()), name in present, seen) for name, seen in history.items()}


def _follow(label: IssueLabel, is_present: bool, changes: list[LabelChange]) -> IssueLabel:
    person_changes = max(label.person_changes, sum(not change.by_bot for change in changes))
    person_spoke = person_changes > label.person_changes
    last = changes[-1] if changes else None
    giving = last.giving if last and last.added and not last.by_bot else None
    if not person_spoke and (label.pending or label.state.is_present == is_present):
        state = giving if giving and label.state.is_from_others and not label.confirmed else label.state
        return replace(label, state=state, pending=label.state.is_present != is_present)
    by_bot = last is not None and last.by_bot and last.added == is_present
    if by_bot:
        state = LabelState.APPLIED if is_present else LabelState.ABSENT
    elif is_present:
        state = giving or LabelState.GIVEN
    else:
        state = LabelState.DROPPED if last and not (last.added or last.by_triager) else LabelState.REMOVED
    # The bot also adds labels at people's request, so its changes count only where nothing else is known.
    was_applied = label.was_applied or (label == IssueLabel() and any(c.by_bot and c.added for c in changes))
    return IssueLabel(state, was_applied and state is not LabelState.ABSENT, person_changes=person_changes)


def labels_in(labels: Mapping[str, IssueLabel], state: LabelState) -> frozenset[str]:
    return frozenset(name for name, label in labels.items() if label.state is state)
