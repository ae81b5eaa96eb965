"""Issues with their verdicts and candidate duplicates, as the dashboard shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from bot.core.approval import HeldWrites
from bot.core.failures.failure import Failure
from bot.core.labels.ownership import IssueLabel, LabelState, labels_in
from bot.core.pipeline import Verdict
from bot.core.plan import comment_text, defer_to_people
from bot.core.verdict import Label, Match, Relation
from bot.services.classify.classifier import Classifier, told_finding
from bot.services.context import Context
from bot.store import actions, contents, drafts, issues, labels, repositories
from bot.store.actions import Action
from bot.store.dashboard import rows
from bot.store.dashboard.rows import IssueRow
from bot.store.dashboard.scope import Filter, Page, Scope
from bot.store.dashboard.summaries import Question
from bot.store.issues import Issue
from bot.store.repositories import Repository


@dataclass(frozen=True, slots=True)
class MatchDetail:
    match: Match
    issue: Issue
    failure: Failure | None


@dataclass(frozen=True, slots=True)
class IssueDetail:
    issue: Issue
    labels: Mapping[str, IssueLabel]
    verdict: Verdict
    comment: str | None
    candidates: list[MatchDetail]
    history: list[Action]


@dataclass(frozen=True, slots=True)
class ReviewItem:
    issue: IssueRow
    question: Question
    label: Label | None = None  # The one asked about.
    alternatives: Sequence[Label] = ()
    match: Match | None = None
    original: IssueRow | None = None
    draft: HeldWrites | None = None


def of_issue(connection: Connection, context: Context, repository: Repository, number: int) -> IssueDetail | None:
    issue = issues.find(connection, repository.id, number)
    stored = contents.get(connection, issue.id) if issue else None
    if issue is None or stored is None:
        return None
    on_issue, history = labels.of_issue(connection, issue.id), actions.of_issue(connection, issue.id)
    classifier = Classifier.load(connection, context, repository)
    classification = stored.classification or classifier.classify(issue, stored)
    standing = [
        match for match in classification.matches if match.repository or match.number not in issue.rejected_matches
    ]
    found = candidates(connection, repository, standing)
    matches = tuple(candidate.match for candidate in found)
    verdict = Verdict(stored.reading, classification.labels, matches, finding=told_finding(issue, stored.reading))
    news_only = repository.rules.news_only and issue.comment_id is None
    verdict = replace(defer_to_people(verdict, on_issue, classifier.labeller), news_only=news_only)
    comment = None if issue.off else comment_text(verdict, asked=issue.asked_in is not None)
    return IssueDetail(issue, on_issue, verdict, comment, found, history)


def candidates(connection: Connection, repository: Repository, matches: Sequence[Match]) -> list[MatchDetail]:
    """The matches that may still be shown: an issue may since have gone, or an upstream gone private."""
    found = []
    for match in matches:
        home = repositories.named(connection, match.repository) if match.repository else repository
        if home is None or (match.repository and home.private):
            continue
        if (issue := issues.find(connection, home.id, match.number)) and (stored := contents.get(connection, issue.id)):
            found.append(MatchDetail(match, issue, stored.reading.failure))
    return found


def review_page(scope: Scope, chosen: Filter) -> tuple[Page[ReviewItem], dict[Question, int]]:
    asked, counts = rows.review_queue(scope, chosen)
    numbers = [number for number, _ in asked.items]
    listed, classifications = rows.numbered(scope, numbers), rows.classifications(scope, numbers)
    on_issues = labels.of_issues(scope.connection, [issue_id for issue_id, _ in classifications.values()])
    waiting = drafts.of_issues(scope.connection, [classifications[n][0] for n, q in asked.items if q is Question.DRAFT])
    items = []
    for number, question in asked.items:
        issue_id, classification = classifications[number]
        issue, on_issue = listed[number], on_issues[issue_id]
        if question is Question.DUPLICATE:
            likely = (m for m in (classification.matches if classification else ()) if m.relation is Relation.LIKELY)
            items.append(ReviewItem(issue, question, match=next((m for m in likely if not m.repository), None)))
        elif question is Question.DRAFT:
            items.append(ReviewItem(issue, question, draft=waiting.get(issue_id)))
        else:
            offers = [x for x in (classification.labels if classification else ()) if scope.is_component(x.name)]
            applied = sorted(filter(scope.is_component, labels_in(on_issue, LabelState.APPLIED)))
            items.append(_label_item(issue, question, offers, applied, labels_in(on_issue, LabelState.REMOVED)))
    originals = rows.numbered(scope, [item.match.number for item in items if item.match])
    items = [replace(item, original=originals.get(item.match.number)) if item.match else item for item in items]
    return Page(items, asked.total), counts


def _label_item(
    issue: IssueRow, question: Question, offers: Sequence[Label], applied: Sequence[str], removed: frozenset[str]
) -> ReviewItem:
    standing = {label.name: label for label in offers if label.name not in removed}
    asked = None
    if question is Question.APPLIED and applied:
        # The labels of a backfilled issue may be older than its classification.
        asked = standing.pop(applied[0], Label(applied[0], 0, True, ""))
    elif question is Question.SUGGESTED and standing:
        asked = standing.pop(next(iter(standing)))
    return ReviewItem(issue, question, asked, list(standing.values()))
