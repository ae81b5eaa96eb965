"""How a verdict yields to what people have decided about an issue's labels."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from bot.core.labels import Labeller
from bot.core.labels.ownership import IssueLabel, LabelState, labels_in
from bot.core.pipeline import Verdict
from bot.core.verdict import Label


def defer_to_people(verdict: Verdict, on_issue: Mapping[str, IssueLabel], labeller: Labeller) -> Verdict:
    """Offer no label that a person removed or gave, and no component once a person has chosen one."""
    removed = labels_in(on_issue, LabelState.REMOVED)
    component_is_chosen = any(map(labeller.is_component_label, labels_in(on_issue, LabelState.GIVEN)))

    def is_settled(name: str) -> bool:
        label = on_issue.get(name, IssueLabel())
        if label.was_applied:
            return False
        return label.state is LabelState.GIVEN or (component_is_chosen and labeller.is_component_label(name))

    labels = tuple(
        replace(label, apply=False, suggest=False) if is_settled(label.name) else label
        for label in verdict.labels
        if label.name not in removed
    )
    components = tuple(c for c in verdict.reading.components if labeller.label_for(c.name) not in removed)
    return replace(verdict, labels=labels, reading=replace(verdict.reading, components=components))


def as_applied(verdict: Verdict, on_issue: Mapping[str, IssueLabel]) -> Verdict:
    """A label that was sure enough but not added, as on a closed issue, is only a suggestion."""
    labels = tuple(
        replace(label, apply=False, suggest=True)
        if label.apply and not on_issue.get(label.name, IssueLabel()).state.is_present
        else label
        for label in verdict.labels
    )
    return replace(verdict, labels=labels)


def own_label_changes(
    on_issue: Mapping[str, IssueLabel], wanted: Iterable[Label], retractable: Iterable[str]
) -> dict[str, IssueLabel]:
    """Apply the wanted labels that nobody has ruled on, and take back the bot's own that are no longer wanted."""
    names = {label.name for label in wanted if label.apply}
    changes = {}
    for name in sorted({*names, *retractable}):
        label = on_issue.get(name, IssueLabel())
        if name in names and label.state is LabelState.ABSENT:
            changes[name] = replace(label, state=LabelState.APPLIED, was_applied=True, pending=True)
        elif name not in names and label.state is LabelState.APPLIED:
            changes[name] = replace(label, state=LabelState.ABSENT, was_applied=False, pending=True)
    return changes
