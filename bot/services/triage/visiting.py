"""Triage one issue: read it from GitHub, obey its commands, classify it, and write what differs."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bot.core.labels.conduct import as_applied, own_label_changes
from bot.core.pipeline import Reading, Verdict
from bot.core.slash_commands import Verb
from bot.core.verdict import Match, Relation
from bot.github.errors import Forbidden, Gone, Moved
from bot.services.classify.classifier import Classifier
from bot.services.context import Context
from bot.services.repositories import installations
from bot.services.runs import offer_run
from bot.services.triage import commands, publishing
from bot.services.triage.commands import PendingReply
from bot.services.triage.observing import forget, observe
from bot.services.triage.visit import Hints, Visit
from bot.store import actions, contents, issues, labels
from bot.store.actions import ActionKind
from bot.store.contents import Classification
from bot.store.issues import Issue
from bot.store.repositories import Repository


async def triage_issue(context: Context, repository: Repository, number: int, hints: Hints) -> None:
    try:
        visit, issue = await observe(context, repository, number)
    except (Gone, Moved, Forbidden) as error:
        current = await installations.confirm(context, repository)
        if current.is_served and current.name != repository.name:
            await triage_issue(context, current, number, hints)
        elif current.is_served and isinstance(error, Forbidden):
            raise
        elif current.is_served:
            await context.database.write(forget, current, number)
        return
    issue = await context.database.write(_take_stock, visit, issue, hints)
    answers = await commands.obey(visit, issue, hints.new_comment_id)
    try:
        await _act(visit, issue, answers)
    except Forbidden:
        await commands.dismiss(visit, issue, answers)
        if not visit.snapshot.issue.locked and (await installations.confirm(context, repository)).is_served:
            raise
        await visit.log(issue, ActionKind.BLOCKED, "the issue is locked, or its repository is read-only")


async def revisit(context: Context, repository: Repository, number: int) -> None:
    """Another issue has changed. GitHub is asked about this one only if its matches have changed with it."""

    def has_other_matches() -> bool:
        with context.database.reading() as connection:
            classifier = Classifier.load(connection, context, repository)
            issue = issues.numbered(connection, repository.id, [number])[number]
            stored = contents.get(connection, issue.id)
        if stored is None or stored.reading is None or stored.judgement is None:
            return False
        return _worth_naming(classifier.classify(issue, stored, stored.reading)) != _worth_naming(stored.judgement)

    if await asyncio.to_thread(has_other_matches):
        await triage_issue(context, repository, number, Hints())


def _worth_naming(classification: Classification) -> list[Match]:
    return [replace(match, score=0) for match in classification.matches if match.relation is not Relation.WEAK]


async def _act(visit: Visit, issue: Issue, answers: Sequence[PendingReply]) -> None:
    if issue.watched and issue.handled_through and not answers:
        await visit.database.read(publishing.check_change_budget, visit.repository, issue)
    issue, verdict = await _classify(visit, issue.id, answers)
    await publishing.write_labels(visit, issue, verdict)
    await publishing.write_duplicate(visit, issue)
    posted_at = await publishing.write_comment(visit, issue, verdict)
    await commands.refresh_evidence(visit, issue, verdict)
    await commands.answer(visit, issue, answers, verdict)

    def finish(connection: Connection) -> None:
        issues.change(connection, issue.id, handled_through=posted_at or visit.snapshot.issue.updated_at)
        if issue.is_active:
            offer_run(connection, visit.repository, issue, verdict.reading)

    await visit.database.write(finish)


def _take_stock(connection: Connection, visit: Visit, issue: Issue, hints: Hints) -> Issue:
    """Note whether the issue is watched, and what has become of the bot's comment."""
    own = visit.snapshot.own_comments()
    is_new = hints.opened or visit.repository.watches(issue.created_at)
    standing = {
        "watched": issue.watched or bool(own) or (is_new and not issue.is_pull_request),
        "comment_id": own[0].id if own else None,
        "comment_deleted": not own and (issue.comment_deleted or bool(issue.comment_id) or hints.own_comment_deleted),
    }
    is_same = all(getattr(issue, name) == value for name, value in standing.items())
    return issue if is_same else issues.change(connection, issue.id, **standing)


async def _classify(visit: Visit, issue_id: int, answers: Sequence[PendingReply]) -> tuple[Issue, Verdict]:
    def load(connection: Connection) -> tuple[Classifier, Issue, contents.Contents | None]:
        classifier = Classifier.load(connection, visit.context, visit.repository)
        return classifier, issues.get(connection, issue_id), contents.get(connection, issue_id)

    classifier, issue, stored = await visit.database.read(load)
    if stored is None or stored.reading is None:
        raise Gone("The issue was erased during its triage")
    afresh = any(Verb.TRIAGE in answer.obeyed for answer in answers)
    classification = await asyncio.to_thread(classifier.classify, issue, stored, stored.reading, afresh=afresh)
    verdict = await visit.database.write(
        _plan, visit, classifier, issue, stored.reading, stored.judgement, classification
    )
    return issue, verdict


def _plan(
    connection: Connection,
    visit: Visit,
    classifier: Classifier,
    issue: Issue,
    reading: Reading,
    before: Classification | None,
    classification: Classification,
) -> Verdict:
    """Store the classification, and mark the bot's own label changes as pending."""
    verdict = classifier.save(connection, issue, reading, classification)
    on_issue = labels.of_issue(connection, issue.id)
    # In a workflow, other workflows' labels have the bot's login too: take back only what it could have chosen.
    chosen = {label.name for label in (before.labels if before else ()) if label.apply}
    if visit.context.app:  # The last classification may come from reclassifying, which writes nothing.
        chosen |= {*filter(classifier.labeller.is_component_label, on_issue), *(label.name for label in verdict.labels)}
    if issue.off:
        chosen |= {label.name for label in verdict.labels if label.apply}
        changes = own_label_changes(on_issue, (), chosen)
    elif issue.is_active and not issue.is_pull_request:
        changes = own_label_changes(on_issue, verdict.labels, chosen)
    else:
        changes = {}
    if visit.is_shadow:
        for name, label in changes.items():
            kind = ActionKind.LABELLED if label.state.is_present else ActionKind.UNLABELLED
            actions.add(connection, issue, kind, name, shadow=True)
    else:
        labels.put_on_issues(connection, {issue.id: changes})
    return as_applied(verdict, on_issue | changes)
