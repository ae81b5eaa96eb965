"""Classifying a reading against its repository's labels and history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from bot.core.digests import digest
from bot.core.duplicates import Entry
from bot.core.duplicates.running import RunIssue, judged_by_runs
from bot.core.labels import Labeller
from bot.core.labels.crashes import findings
from bot.core.pipeline import Reading, Verdict, read
from bot.core.plan import label_to_review, plan_new_issue
from bot.core.reproduce import command_line
from bot.core.runs.findings import Finding, finding_of
from bot.core.text.thread import Thread
from bot.core.verdict import Label, Match, Relation
from bot.services.context import Context
from bot.store import contents, footprints, issues, labels, repositories
from bot.store.contents import Classification, Contents
from bot.store.database import now
from bot.store.issues import Issue
from bot.store.repositories import Repository

AFTER_EVERY_ISSUE = 2**31


@dataclass(frozen=True, slots=True)
class Classifier:
    """One repository's labeller and upstreams, loaded once for any number of issues. Its methods block."""

    context: Context
    repository: Repository
    labeller: Labeller
    upstreams: Mapping[int, str]

    @classmethod
    def load(cls, connection: Connection, context: Context, repository: Repository) -> "Classifier":
        named = (repositories.named(connection, name) for name in repository.settings.upstreams)
        upstreams = {upstream.id: upstream.name for upstream in named if upstream and not upstream.private}
        return cls(context, repository, context.labellers.get(connection, repository), upstreams)

    def classify(self, issue: Issue, stored: Contents, *, afresh: bool = False) -> Classification:
        """On a watched issue the labels stand until the evidence changes: retraining alone must not move them."""
        reading, earlier = stored.reading, stored.classification
        gist = self._gist(stored.thread, reading)
        if issue.watched and not afresh and earlier and earlier.gist in (gist, contents.ANY_GIST):
            ranked = self._as_named_today(earlier.labels)
        else:
            ranked = self.labeller.rank(reading.evidence, reading.assessed)
        entry = contents.entry(issue, reading.fingerprint)
        matches = self.context.search.matches(entry, issue.rejected_matches, self.upstreams)
        return Classification(gist=gist, labels=ranked, matches=self._judged_by_runs(matches, issue, reading))

    def preview(self, thread: Thread) -> Verdict:
        """What a new issue with this text would get. Nothing is stored, fetched or run."""
        reading = read(thread, self.repository.rules)
        entry = Entry(0, self.repository.id, AFTER_EVERY_ISSUE, reading.fingerprint, now(), None, True, None)
        matches = self.context.search.matches(entry, (), self.upstreams)
        verdict = Verdict(reading, self.labeller.rank(reading.evidence), matches, not self.repository.private)
        return plan_new_issue(verdict, self.labeller).verdict

    def save(self, connection: Connection, issue: Issue, reading: Reading, classification: Classification) -> Verdict:
        """Store the classification, with what the review queue asks about it."""
        is_public, finding = not self.repository.private, told_finding(issue, reading)
        verdict = Verdict(reading, classification.labels, classification.matches, is_public, finding)
        likely = (m.number for m in verdict.matches if m.relation is Relation.LIKELY and m.repository is None)
        contents.set_classification(connection, issue.id, classification)
        issues.change(
            connection,
            issue.id,
            judged=True,
            suggested_label=label_to_review(verdict, labels.of_issue(connection, issue.id), self.labeller),
            likely_duplicate_of=next(likely, None),
        )
        return verdict

    def _judged_by_runs(self, matches: tuple[Match, ...], issue: Issue, reading: Reading) -> tuple[Match, ...]:
        if not (footprint := reading.assessed and reading.assessed.footprint):
            return matches
        with self.context.database.reading() as connection:
            others = footprints.comparable(connection, self.repository.id, footprint.key, [m.number for m in matches])
        facts = (issue.is_open, issue.created_at, issue.closed_at, issue.duplicate_of, issue.rejected_matches)
        return judged_by_runs(matches, RunIssue(issue.number, *facts, footprint), others)

    def _gist(self, thread: Thread, reading: Reading) -> str:
        """A digest of the evidence that labels are chosen on."""
        signature = reading.failure and reading.failure.signature
        command = reading.reproducer and command_line(reading.reproducer)
        components = [component.name for component in reading.components]
        shown = findings(reading.assessed) if reading.assessed else ()
        return digest(thread.title, thread.body, signature, command, components, self.repository.rules, *shown)

    def _as_named_today(self, ranked: Sequence[Label]) -> tuple[Label, ...]:
        known = self.labeller.known_labels
        return tuple(
            replace(label, name=name, create=False) if name else label
            for label in ranked
            if (name := known.spelling(label.name)) or label.name not in known.deleted
        )


def told_finding(issue: Issue, reading: Reading) -> Finding | None:
    """The finding that a triager has had the bot tell of, unless later runs or an edit have ended it."""
    footprint = reading.assessed and reading.assessed.footprint
    if not (issue.was_told_to_comment and footprint):
        return None
    if issue.answered_finding == Finding.SAME:
        return Finding.SAME
    found = finding_of(
        footprint.standing, is_open=issue.is_open, created_at=issue.created_at, closed_at=issue.closed_at
    )
    # An issue that is reopened for failing again then still fails.
    return found if (found is Finding.GONE) == (issue.answered_finding == Finding.GONE) else None
