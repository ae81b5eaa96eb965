"""Storing issues, whether they come from an event, a backfill or an import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from bot.core.labels import KnownLabels
from bot.core.labels.ownership import IssueLabel, LabelChange, LabelState, follow_labels
from bot.core.pipeline import Reading
from bot.core.text.thread import Thread
from bot.services import tasks
from bot.store import contents, issues, jobs, labels, repositories
from bot.store.issues import Facts, Issue
from bot.store.repositories import Repository


@dataclass(frozen=True, slots=True)
class ObservedIssue:
    facts: Facts
    thread: Thread
    reading: Reading
    labels: Sequence[str]
    label_changes: Sequence[LabelChange] = ()


def record(connection: Connection, repository: Repository, observed: Sequence[ObservedIssue]) -> None:
    """Store what was seen, over whatever is there."""
    if not observed:
        return
    known = issues.numbered(connection, repository.id, [seen.facts.number for seen in observed])
    read = [(_keep_decided_duplicate(s.facts, known.get(s.facts.number)), s.reading) for s in observed]
    ids = issues.save(connection, repository.id, read)
    contents.save(connection, [(ids[s.facts.number], s.thread, s.reading) for s in observed])

    labels.add_known(connection, repository.id, {name for seen in observed for name in seen.labels})
    known_labels = labels.known(connection, repository.id)
    before = labels.of_issues(connection, ids.values())
    after = {ids[s.facts.number]: _followed(before[ids[s.facts.number]], s, known_labels) for s in observed}
    change_labels(connection, repository, before, after)


def record_history(connection: Connection, repository: Repository, observed: Sequence[ObservedIssue]) -> int:
    """Store the observed that are news, and return how many those were."""
    latest = {seen.facts.number: seen for seen in observed}
    known = issues.numbered(connection, repository.id, latest)
    news = [seen for number, seen in latest.items() if is_news(seen.facts, known.get(number))]
    record(connection, repository, news)
    return len(news)


def is_news(facts: Facts, known: Issue | None) -> bool:
    """An import has no time of its own, so it never replaces what was read from GitHub."""
    if known is None or known.updated_at is None:
        return True
    if known.watched:  # Events keep it up to date, with the attachments that history lacks.
        return False
    return facts.updated_at is not None and facts.updated_at > known.updated_at


def change_labels(
    connection: Connection,
    repository: Repository,
    before: Mapping[int, Mapping[str, IssueLabel]],
    after: Mapping[int, Mapping[str, IssueLabel]],
) -> None:
    """Store issues' labels. What people changed is a training example for the model."""
    changed = {
        issue_id: {name: label for name, label in now.items() if label != before[issue_id].get(name, IssueLabel())}
        for issue_id, now in after.items()
    }
    labels.put_on_issues(connection, changed)
    examples = [id_ for id_, now in after.items() if _by_people({**before[id_], **now}) != _by_people(before[id_])]
    corrected = [id_ for id_ in examples if any(map(_overrules_bot, changed[id_].values()))]
    for issue_id in corrected:
        issues.change(connection, issue_id, corrected=True)
    if examples:
        repositories.count_examples(connection, repository.id, len(examples), len(corrected))
        jobs.add(connection, tasks.background(tasks.JobKind.TRAIN, repository))


def ask_for_training(connection: Connection, repository: Repository) -> None:
    """What the model has learned is out of date, however few training examples there have been since."""
    repositories.count_examples(connection, repository.id, 0, corrections=1)
    jobs.add(connection, tasks.background(tasks.JobKind.TRAIN, repository))


def _by_people(on_issue: Mapping[str, IssueLabel]) -> dict[str, LabelState]:
    return {
        name: label.state for name, label in on_issue.items() if label.state in (LabelState.GIVEN, LabelState.REMOVED)
    }


def _overrules_bot(label: IssueLabel) -> bool:
    return label.was_applied and label.state is LabelState.REMOVED


def _followed(known: Mapping[str, IssueLabel], seen: ObservedIssue, known_labels: KnownLabels) -> dict[str, IssueLabel]:
    # Events name each label as it was then, and some of those have been renamed or deleted since.
    changes = [replace(c, name=name) for c in seen.label_changes if (name := known_labels.spelling(c.name))]
    return follow_labels(known, seen.labels, changes)


def _keep_decided_duplicate(facts: Facts, known: Issue | None) -> Facts:
    """A link that GitHub does not show stands until the issue is reopened."""
    if known is None:
        return facts
    was_reopened = facts.is_open and not known.is_open
    if known.duplicate_pending or (facts.duplicate_of is None and not was_reopened):
        return replace(facts, duplicate_of=known.duplicate_of)
    return facts
