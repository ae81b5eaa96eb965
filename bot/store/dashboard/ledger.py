"""What a web process remembers of each repository's issues."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import groupby

from sqlalchemy import Connection

from bot.core.labels.ownership import LabelState
from bot.store import counters
from bot.store.counters import Counter
from bot.store.dashboard.columns import NONE, Codes, Columns
from bot.store.dashboard.feed import Change, changes_after
from bot.store.dashboard.words import WordIndex

BATCH = 1_000
LATEST_TIME = 2**32 - 1  # So that a time and an issue's number fit in one sort key.
SPARE_SLOTS = 50_000  # With more retired slots than this, and than issues, the ledgers are built afresh.


class Ledger:
    """Each issue has a slot: its row in `issues`, to which the other tables and the word index refer.

    Those only grow. When an issue's words or labels change, its slot is retired and it takes a new one.
    """

    def __init__(self) -> None:
        self.issues = Columns(
            live=bool,
            id=int,
            number=int,
            is_open=bool,
            off=bool,
            met=bool,  # The bot was there when it was filed, if only in shadow mode.
            created=int,
            resolved=int,  # When it was closed, unless as a duplicate.
            has_likely_duplicate=bool,
            kind=int,
            signature=int,
            release=int,
            component=int,
            suggested=int,
        )
        self.carried = Columns(slot=int, name=int, by_person=bool)  # The labels on issues.
        self.refused = Columns(slot=int, name=int)  # Those that people removed or rejected.
        self.chosen = Columns(slot=int, name=int, kept=bool, refused=bool)  # The bot applied them, or would have.
        self.names: Codes[str] = Codes()  # Of labels and components.
        self.kinds: Codes[str] = Codes()
        self.releases: Codes[str] = Codes()
        self.signatures: Codes[int] = Codes()  # By hash: their text is never needed.
        self.words = WordIndex()
        self._slots: dict[int, int] = {}  # By the issue's id.
        self._digests: list[int] = []  # Of each slot's words and labels.

    @property
    def is_wasteful(self) -> bool:
        return self.issues.size - len(self._slots) > max(SPARE_SLOTS, len(self._slots))

    def apply(self, changes: Sequence[Change]) -> None:
        rows = {}
        slotted: list[tuple[int, Change]] = []
        for change in changes:
            issue, text = change.issue, _text(change)
            slot = self._slots.pop(issue.id, None)
            if slot is not None:
                self.issues["live"][slot] = False
            if issue.erased or issue.is_pull_request:
                continue
            standings = tuple((name, label.state, label.was_applied) for name, label in change.labels.items())
            digest = hash((text, standings, frozenset(change.in_shadow or ())))
            if slot is None or self._digests[slot] != digest:
                slot = len(self._digests)
                self._digests.append(digest)
                self.words.add(slot, text)
                slotted.append((slot, change))
            self._slots[issue.id], rows[slot] = slot, self._row(change)
        self.issues.put(list(rows), list(rows.values()))
        self._add_labels(slotted)

    def _row(self, change: Change) -> tuple[int, ...]:
        issue = change.issue
        is_original = issue.duplicate_of is None
        return (
            True,
            issue.id,
            issue.number,
            issue.is_open and is_original,
            issue.off,
            issue.watched or change.in_shadow is not None,
            seconds(issue.created_at),
            seconds(issue.closed_at) if is_original and not issue.is_open else NONE,
            issue.likely_duplicate_of not in (None, *issue.rejected_matches),
            self.kinds.add(issue.kind),
            self.signatures.add(hash(issue.signature) if issue.signature else None),
            self.releases.add(issue.release),
            self.names.add(issue.component),
            self.names.add(issue.suggested_label),
        )

    def _add_labels(self, slotted: Sequence[tuple[int, Change]]) -> None:
        carried, refused, chosen = [], [], []
        for slot, (_, labels, in_shadow) in slotted:
            present = {name for name, label in labels.items() if label.state.is_present}
            removed = {name for name, label in labels.items() if label.state is LabelState.REMOVED}
            picks = {name for name, label in labels.items() if label.was_applied}.union(in_shadow or ())
            carried += [(slot, self.names.add(name), labels[name].state is LabelState.GIVEN) for name in present]
            refused += [(slot, self.names.add(name)) for name in removed]
            chosen += [(slot, self.names.add(name), name in present, name in removed) for name in picks]
        self.carried.append(carried)
        self.refused.append(refused)
        self.chosen.append(chosen)


class Ledgers:
    """Its methods block, and may be called from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._ledgers: defaultdict[int, Ledger] = defaultdict(Ledger)
        self._revision = 0

    def advance(self, connection: Connection) -> bool:
        """Take in one batch of changes. True if there may be more."""
        with self._lock:
            if any(ledger.is_wasteful for ledger in self._ledgers.values()):
                self._forget()
            return self._advance(connection)

    @contextmanager
    def current(self, connection: Connection, repository_id: int) -> Iterator[Ledger]:
        """The repository's ledger, with every change that was committed before this call."""
        with self._lock:
            while self._advance(connection):
                pass
            yield self._ledgers[repository_id]

    def _advance(self, connection: Connection) -> bool:
        latest = counters.get(connection, Counter.REVISION)
        if latest < self._revision:  # The database was put back to an earlier copy.
            self._forget()
        changes = changes_after(connection, self._revision, BATCH) if latest > self._revision else []
        for repository_id, run in groupby(changes, lambda change: change.issue.repository_id):
            self._ledgers[repository_id].apply(list(run))
        self._revision = changes[-1].issue.revision if changes else latest
        return self._revision < latest

    def _forget(self) -> None:
        self._ledgers.clear()
        self._revision = 0


def seconds(time: datetime | None) -> int:
    return min(max(int(time.timestamp()), NONE), LATEST_TIME) if time else NONE


def _text(change: Change) -> str:
    issue = change.issue
    present = (name for name, label in change.labels.items() if label.state.is_present)
    fields = (str(issue.number), issue.title, issue.message, issue.keywords, issue.component, issue.release, *present)
    return " ".join(filter(None, fields))
