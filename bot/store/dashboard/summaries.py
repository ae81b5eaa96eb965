"""Keeping `issue_summaries` up to date with the issues, their labels and the action log."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, insert, select, update

from bot.core.labels.ownership import LabelState
from bot.store.schema import actions, issue_labels, issue_summaries, issues, tracker_labels

BATCH = 200  # Rows for one statement, and for one hold of the write lock.
SHORTEST_PART = 3  # A shorter search term, and any number, must match a whole word.
NUMBERS = 2**31  # A sort key is a time or a count times this, plus the issue's number to break ties.
LATEST_TIME = 2**32 - 1  # So that such a key fits in 64 bits.
UNKNOWN_TIME = 0


class Question(StrEnum):
    """What a person is asked about an issue."""

    DUPLICATE = "duplicate"
    DRAFT = "draft"
    SUGGESTED = "suggested"
    UNLABELLED = "unlabelled"
    APPLIED = "applied"


def refresh(connection: Connection, issue_ids: Collection[int]) -> None:
    """Call in the transaction that changed these issues. Erased issues and pull requests have none."""
    ids = list(issue_ids)
    for batch in (ids[start : start + BATCH] for start in range(0, len(ids), BATCH)):
        connection.execute(delete(issue_summaries).where(issue_summaries.c.issue_id.in_(batch)))
        shown = select(issues).where(issues.c.id.in_(batch), ~issues.c.erased, ~issues.c.is_pull_request)
        labels, in_shadow = _labels(connection, batch), _shadow_labels(connection, batch)
        if rows := [_summary(issue, labels[issue.id], in_shadow.get(issue.id)) for issue in connection.execute(shown)]:
            connection.execute(insert(issue_summaries), rows)


def mark_stale(connection: Connection, repository_id: int, issue_ids: Select[Any]) -> None:
    """For changes to too many issues to refresh under one hold of the write lock. The next page refreshes them."""
    marking = update(issue_summaries).filter_by(repository_id=repository_id).values(stale=True)
    connection.execute(marking.where(issue_summaries.c.issue_id.in_(issue_ids)))


def stale(connection: Connection, repository_id: int) -> Sequence[int]:
    query = select(issue_summaries.c.issue_id).filter_by(repository_id=repository_id, stale=True)
    return connection.scalars(query.limit(BATCH)).all()


def search_terms(text: str) -> list[str]:
    """The substrings that `words` must hold to match the text, longest first."""
    words = sorted(set(re.findall(r"\w+", text.casefold())), key=lambda word: (-len(word), word))
    return [f" {word} " if len(word) < SHORTEST_PART or word.isdigit() else word for word in words]


def seconds(time: datetime | None) -> int:
    return min(max(int(time.timestamp()), UNKNOWN_TIME), LATEST_TIME) if time else UNKNOWN_TIME


def moment(time: int | None) -> datetime | None:
    return datetime.fromtimestamp(time, UTC) if time else None


def _summary(issue: Row[Any], labels: Sequence[Row[Any]], in_shadow: set[str] | None) -> dict[str, Any]:
    present = [label.name for label in labels if LabelState(label.state).is_present]
    removed = [label.name for label in labels if label.state == LabelState.REMOVED]
    components = [label.name for label in labels if label.is_component and label.name in present]
    by_person = any(label.is_component and label.state == LabelState.GIVEN for label in labels)
    chosen = {label.name for label in labels if label.was_applied}.union(in_shadow or ())
    outcomes = {name: name in present if name in (*present, *removed) else None for name in sorted(chosen)}
    is_scored = issue.kind and (issue.watched or in_shadow is not None or chosen)
    is_original = issue.duplicate_of is None
    is_undecided = issue.is_open and is_original and not issue.off
    if components:
        is_placed = any(label.is_component and LabelState(label.state).is_from_others for label in labels)
        question = None if is_placed else Question.APPLIED
    elif issue.suggested_label not in (None, *removed):
        question = Question.SUGGESTED
    else:
        question = issue.kind and Question.UNLABELLED
    texts = (str(issue.number), issue.title, issue.message, issue.keywords, issue.component, issue.release, *present)
    return {
        "issue_id": issue.id,
        "repository_id": issue.repository_id,
        "stale": False,
        "date_order": seconds(issue.created_at) * NUMBERS + issue.number,
        "is_open": issue.is_open and is_original,
        "resolved": seconds(issue.closed_at) or None if is_original and not issue.is_open else None,
        "kind": issue.kind,
        "signature": _hash(issue.signature) if issue.signature else None,
        "release": issue.release,
        "asks_duplicate": is_undecided and issue.likely_duplicate_of not in (None, *issue.rejected_matches),
        "label_question": (Question.DRAFT if issue.draft_waits else question) if is_undecided else None,
        "placement": json.dumps([components] if components else [[], issue.suggested_label, issue.component, removed]),
        "outcomes": json.dumps([outcomes, components, by_person]) if is_scored else None,
        "labels": "\n".join(["", *present, ""]),
        "words": _words(texts),
    }


def _hash(signature: str) -> int:
    return int.from_bytes(hashlib.blake2b(signature.encode(), digest_size=8).digest(), signed=True)


def _words(texts: Iterable[str | None]) -> str:
    """A search scans this column, so a word that is part of a longer one is left out."""
    words = " "
    for term in search_terms(" ".join(filter(None, texts))):
        if term not in words:
            words += f"{term.strip()} "
    return words


def _labels(connection: Connection, issue_ids: Sequence[int]) -> defaultdict[int, list[Row[Any]]]:
    same = (tracker_labels.c.repository_id == issues.c.repository_id) & (tracker_labels.c.name == issue_labels.c.name)
    query = select(issue_labels, tracker_labels.c.is_component).join(issues).outerjoin(tracker_labels, same)
    found = defaultdict(list)
    for label in connection.execute(query.where(issues.c.id.in_(issue_ids)).order_by(issue_labels.c.name)):
        found[label.issue_id].append(label)
    return found


def _shadow_labels(connection: Connection, issue_ids: Sequence[int]) -> dict[int, set[str]]:
    """The labels that shadow mode would have applied, for each issue that it met.

    After a person's decision, shadow mode also logs the labels that they chose. Those are not the bot's.
    """
    # The kinds are `ActionKind`'s values: its module imports this one.
    query = select(actions.c.issue_id, actions.c.kind, actions.c.detail).where(
        actions.c.issue_id.in_(issue_ids), actions.c.shadow | (actions.c.kind == "decided")
    )
    found: defaultdict[int, set[str]] = defaultdict(set)
    decided = set()
    for issue_id, kind, detail in connection.execute(query.order_by(actions.c.issue_id, actions.c.at, actions.c.id)):
        if kind == "decided":
            decided.add(issue_id)
        elif issue_id not in decided:
            found[issue_id] |= {detail} if kind == "labelled" else set()
    return found
