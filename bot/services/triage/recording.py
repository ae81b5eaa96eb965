"""Storing issues, whether they come from an event, a backfill or an import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from bot.core.labels import KnownLabels
from bot.core.labels.ownership import IssueLabel, LabelChange, LabelState, follow_labels, labels_in
from bot.core.pipeline import Reading
from bot.core.text.thread import Thread
from bot.services import tasks
from bot.store import contents, counters, drafts, issues, jobs, labels, repositories
from bot.store.issues import Facts, Issue
from bot.store.repositories import Repository


@dataclass(frozen=True, slots=True)
class ObservedIssue:
    facts: Facts
    thread: Thread
    reading: Reading
    labels: Sequence[str]
    label_changes: Sequence[LabelChange] = ()
    unmarked: frozenset[int] = frozenset()  # The originals whose mark was undone on GitHub.


def record(connection: Connection, repository: Repository, observed: Sequence[ObservedIssue]) -> None:
    """Store what was seen, over whatever is there."""
    if not observed:
        return
    known = issues.numbered(connection, repository.id, [seen.facts.number for seen in observed])
    read = [(_with_link(connection, seen, known.get(seen.facts.number)), seen.reading) for seen in observed]
    ids = issues.save(connection, repository.id, read)
    shortened = contents.save(connection, [(ids[s.facts.number], s.thread, s.reading) for s in observed])
    unlearn(connection, repository, shortened)
    if shortened:
        drafts.drop(connection, repository.id, shortened)
    _record_labels(connection, repository, {ids[seen.facts.number]: seen for seen in observed})
    issues.mark_checked(connection, [ids[seen.facts.number] for seen in observed if seen.facts.updated_at])


def record_history(connection: Connection, repository: Repository, observed: Sequence[ObservedIssue]) -> int:
    """Store the observed that are news, and return how many those were."""
    latest, identity = {seen.facts.number: seen for seen in observed}, counters.identity(connection)
    known = issues.numbered(connection, repository.id, latest)
    news = {
        number: seen for number, seen in latest.items() if is_news(seen.facts.updated_at, known.get(number), identity)
    }
    watched = [issue for number, issue in known.items() if number in news and _awaits_visit(issue, news[number].facts)]
    for issue in watched:
        seen = news.pop(issue.number)
        if (original := _with_link(connection, seen, issue).duplicate_of) != issue.duplicate_of:
            issues.change(connection, issue.id, duplicate_of=original)
        _record_labels(connection, repository, {issue.id: seen})
    issues.mark_checked(connection, [issue.id for issue in watched])
    record(connection, repository, list(news.values()))
    return len(news)


def _awaits_visit(issue: Issue, facts: Facts) -> bool:
    """A watched issue's new text is left to its visit, which fetches the links and tells the neighbours."""
    is_handled = bool(issue.handled_through and facts.updated_at and facts.updated_at <= issue.handled_through)
    return issue.watched and issue.is_from_github and not is_handled


def is_news(updated_at: datetime | None, known: Issue | None, identity: int) -> bool:
    """An import has no time of its own, so it never replaces what was read from GitHub."""
    if known is None or known.updated_at is None:
        return True
    if updated_at is None:
        return False
    return known.is_unchecked(identity) or (not known.watched and updated_at > known.updated_at)


def _record_labels(connection: Connection, repository: Repository, observed: Mapping[int, ObservedIssue]) -> None:
    labels.add_known(connection, repository.id, {name for seen in observed.values() for name in seen.labels})
    known_labels, before = labels.known(connection, repository.id), labels.of_issues(connection, observed.keys())
    after = {issue_id: _followed(before[issue_id], seen, known_labels) for issue_id, seen in observed.items()}
    change_labels(connection, repository, before, after)
    given = ((issue_id, name) for issue_id in observed for name in labels_in(before[issue_id], LabelState.GIVEN))
    if any(after[issue_id][name].state is LabelState.PRESET for issue_id, name in given):
        ask_for_training(connection, repository)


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


def unlearn(connection: Connection, repository: Repository, issue_ids: Sequence[int]) -> None:
    """The model may hold words that these issues have lost."""
    if issue_ids and any(map(_by_people, labels.of_issues(connection, issue_ids).values())):
        ask_for_training(connection, repository)


def _by_people(on_issue: Mapping[str, IssueLabel]) -> dict[str, LabelState]:
    return {name: label.state for name, label in on_issue.items() if label.state.teaches}


def _overrules_bot(label: IssueLabel) -> bool:
    return label.was_applied and label.state is LabelState.REMOVED


def _followed(known: Mapping[str, IssueLabel], seen: ObservedIssue, known_labels: KnownLabels) -> dict[str, IssueLabel]:
    # Events name each label as it was then, and some of those have been renamed or deleted since.
    changes = [replace(c, name=name) for c in seen.label_changes if (name := known_labels.spelling(c.name))]
    return follow_labels(known, seen.labels, changes)


def _with_link(connection: Connection, seen: ObservedIssue, known: Issue | None) -> Facts:
    """A link that was decided here stands until GitHub shows one, or the issue is reopened or unmarked."""
    facts = seen.facts
    if known is None or not (known.duplicate_decided or known.duplicate_pending):
        return facts
    is_undone = (facts.is_open and not known.is_open) or known.duplicate_of in seen.unmarked
    if known.duplicate_pending or not (facts.duplicate_of or is_undone):
        return replace(facts, duplicate_of=known.duplicate_of)
    issues.change(connection, known.id, duplicate_decided=False)
    return facts
