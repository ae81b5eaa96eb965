"""Triage one issue: read it from GitHub, obey its commands, classify it, plan the writes and make them."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bot.core.comment.markers import EVIDENCE_MARKER
from bot.core.plan import PendingReply, Plan, StoredState, Write, plan
from bot.core.retraction import find_retractions
from bot.core.runs.findings import Answer, Finding
from bot.core.slash_commands import Verb
from bot.core.verdict import Match, Relation
from bot.github.errors import Forbidden, Gone, Moved
from bot.repository_settings import Mode
from bot.services.backlog import answers
from bot.services.classify.classifier import Classifier
from bot.services.context import Context
from bot.services.repositories import installations
from bot.services.runs import hold_for_run, is_dormant_claim, offer_runs, was_requested
from bot.services.triage import approving, citing, commands, publishing
from bot.services.triage.budget import Budget
from bot.services.triage.lag import observe_new
from bot.services.triage.observing import forget, observe
from bot.services.triage.visit import Hints, Visit
from bot.store import actions, command_log, contents, issues, labels
from bot.store.actions import ActionKind
from bot.store.contents import Classification, Contents
from bot.store.issues import Issue
from bot.store.repositories import Repository


async def triage_issue(context: Context, repository: Repository, number: int, hints: Hints) -> None:
    try:
        visit, issue = await (observe_new if hints.opened else observe)(context, repository, number)
    except (Gone, Moved, Forbidden) as error:
        current = await installations.confirm(context, repository)
        if current.is_served and current.name != repository.name:
            await triage_issue(context, current, number, hints)
        elif current.is_served and isinstance(error, Forbidden):
            raise
        elif current.is_served:
            await context.database.write(forget, current, number)
        return
    issue = await context.database.write(_update_standing, visit, issue, hints)
    replies = await commands.obey(visit, issue, hints.new_comment_id)
    try:
        await _act(visit, issue, replies)
    except Forbidden:
        await context.database.write(command_log.mark_answered, issue.id, [owed.comment_id for owed in replies])
        if not visit.snapshot.issue.locked and (await installations.confirm(context, repository)).is_served:
            raise
        cause = "the issue is locked, or its repository is read-only"
        await context.database.write(actions.add, issue, ActionKind.BLOCKED, cause)
        await context.database.write(answers.lapse, issue, cause)


async def revisit(context: Context, repository: Repository, number: int) -> None:
    """Another issue has changed. GitHub is asked about this one only if its matches have changed with it."""

    def has_other_matches() -> bool:
        with context.database.reading() as connection:
            classifier = Classifier.load(connection, context, repository)
            issue = issues.numbered(connection, repository.id, [number])[number]
            stored = contents.get(connection, issue.id)
        if stored is None or stored.classification is None:
            return False
        return _worth_naming(classifier.classify(issue, stored)) != _worth_naming(stored.classification)

    if await asyncio.to_thread(has_other_matches):
        await triage_issue(context, repository, number, Hints())


def _worth_naming(classification: Classification) -> list[Match]:
    return [replace(match, score=0) for match in classification.matches if match.relation is not Relation.WEAK]


async def _act(visit: Visit, issue: Issue, replies: Sequence[PendingReply]) -> None:
    database, repository = visit.database, visit.repository
    classifier, remote = await citing.load_classifier(visit), visit.snapshot.remote_state
    issue, stored = await database.read(lambda c: (issues.get(c, issue.id), contents.get(c, issue.id)))
    if stored is None:
        raise Gone("The issue was erased during its triage")
    afresh = any(Verb.TRIAGE in owed.obeyed for owed in replies)
    shows_weak = bool(issue.asked_in or replies or remote.marked(EVIDENCE_MARKER))
    classification = await citing.classify(visit, classifier, issue, stored, afresh=afresh, shows_weak=shows_weak)
    if cause := answers.why_lapsed(repository, issue, stored.reading, classification.matches):
        issue = await database.write(answers.lapse, issue, cause)

    def decide(connection: Connection) -> tuple[Plan, Plan, Sequence[Write], bool]:
        verdict = classifier.save(connection, issue, stored.reading, classification)
        state = _stored_state(connection, classifier, issue, stored, replies)
        is_unrun = not stored.reading.still_offered(stored.runs)
        is_held = issue.is_active and is_unrun and hold_for_run(connection, repository, issue, stored.reading)
        if is_held:
            state = replace(state, may_label=False, may_post=False)
        elif stored.runs and was_requested(connection, issue):
            state = replace(state, asked=True)
        planned = whole = plan(remote, verdict, state)
        if repository.settings.mode is Mode.APPROVE:
            planned = approving.hold(connection, issue, remote, verdict, state, whole)
        return whole, planned, publishing.stage(connection, repository, issue, planned), is_held

    whole, planned, writes, is_held = await database.write(decide)
    known = classifier.labeller.known_labels
    retractions = await asyncio.to_thread(find_retractions, whole, remote, stored.thread, known.names | known.deleted)
    budget = Budget(visit, issue)
    posted_at = await publishing.publish(budget, planned, writes, retractions, replies)

    def finish(connection: Connection) -> None:
        issues.change(connection, issue.id, handled_through=posted_at or visit.snapshot.issue.updated_at)
        if issue.answer_pending:
            issues.mark_answer_written(connection, issue)
        if issue.is_active:
            offer_runs(connection, repository, issue, planned.verdict.reading)

    if not (budget.owes_verdict or is_held):
        await database.write(finish)
    if budget.postponement:
        raise budget.postponement


def _update_standing(connection: Connection, visit: Visit, issue: Issue, hints: Hints) -> Issue:
    """Note whether the issue is watched, and what has become of the bot's comment."""
    issue, own = issues.get(connection, issue.id), visit.snapshot.own_comments()
    is_deleted = not own and (issue.comment_deleted or bool(issue.comment_id) or hints.own_comment_deleted)
    is_new = hints.opened or visit.repository.watches(issue.created_at)
    is_own_work = bool(own) and issue.answer is None  # A comment that was asked for brings no labels after it.
    standing = {
        "watched": issue.watched or is_own_work or (is_new and not issue.is_pull_request),
        "comment_id": own[0].id if own else None,
        "comment_deleted": is_deleted or issue.wants_no_comment,
    }
    is_same = all(getattr(issue, name) == value for name, value in standing.items())
    return issue if is_same else issues.change(connection, issue.id, **standing)


def _stored_state(
    connection: Connection,
    classifier: Classifier,
    issue: Issue,
    stored: Contents,
    replies: Sequence[PendingReply],
) -> StoredState:
    is_labels_only = classifier.repository.settings.mode is Mode.LABELS_ONLY
    before, is_dormant = stored.classification, is_dormant_claim(connection, issue, stored.reading)
    is_active = issue.is_active and not is_dormant
    was_told = issue.answer_pending and issue.was_told_to_comment
    return StoredState(
        classifier.labeller,
        labels.of_issue(connection, issue.id),
        may_label=is_active and not issue.is_pull_request,
        may_post=(is_active or was_told) and not issue.comment_deleted and not is_labels_only,
        off=issue.off,
        asked=issue.asked_in is not None,
        chosen_before=frozenset(label.name for label in (before.labels if before else ()) if label.apply),
        shares_login=classifier.context.app is None,
        duplicate_pending=issue.duplicate_pending,
        duplicate_of=issue.duplicate_of,
        was_told=was_told,
        wants_no_comment=issue.wants_no_comment,
        to_close=issue.answer_pending and issue.answer == Answer.CLOSE and issue.answered_finding == Finding.GONE,
        to_reopen=issue.answer_pending and answers.is_closing_undone(connection, issue),
        replies=tuple(replies),
        replies_left=commands.replies_left(connection, issue),
    )
