"""Restoring from GitHub what earlier runs did on an issue, which a server would find in its database."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from bot.core.comment import says_labelled
from bot.core.slash_commands import SlashCommand, Verb, parse_commands
from bot.core.verdict import Label
from bot.github.access import WORKFLOW_LOGIN
from bot.github.errors import Gone
from bot.github.models import Comment
from bot.github.webhook import Notice
from bot.services.context import Context
from bot.services.triage.commands import admit
from bot.services.triage.lag import observe_new
from bot.services.triage.snapshots import Snapshot
from bot.services.triage.visit import Visit
from bot.store import command_log, contents, issues, repositories
from bot.store.contents import Classification
from bot.store.database import now
from bot.store.issues import Issue
from bot.store.repositories import Repository

# No run knows when the workflow was added. An older issue gets a first comment only on request.
NEW_ISSUE_AGE = timedelta(days=7)
# Of the runs waiting on one issue, GitHub cancels all but the last, which must then answer for the others.
DISPLACED_COMMAND_AGE = timedelta(hours=6)
MAX_DISPLACED_COMMANDS = 10


async def restore_state(context: Context, repository: Repository, notice: Notice, edited_from: str | None) -> None:
    """Store where the bot stands with the notice's issue, and admit the commands that it has yet to answer."""
    if notice.number is None:
        return
    # With no date to go by, the pipeline recalls every command that is not admitted here, and obeys none.
    repository = await context.database.write(repositories.change, repository.id, watch_from=None)
    visit, issue = await observe_new(context, repository, notice.number)
    snapshot = visit.snapshot
    is_lost = not (snapshot.own_comments() or issue.is_pull_request) and await _had_comment(visit, issue)
    await context.database.write(_note_standing, snapshot, issue, is_lost)
    admitted = {comment_id for comment_id, _ in await context.database.read(command_log.of_issue, issue.id)}
    for comment in await _unanswered(visit, notice, edited_from):
        if comment.id not in admitted:  # By an earlier try at this job.
            await admit(visit, issue, comment, parse_commands(comment.body))


async def _had_comment(visit: Visit, issue: Issue) -> bool:
    """Whether a person deleted the bot's comment, or it was written before the workflow was given an App's token."""
    if replace(visit.snapshot, bot_login=WORKFLOW_LOGIN).own_comments():
        return True
    return visit.snapshot.bot_login in (await visit.client.history.issue(issue.number)).deleted_comment_authors


def _note_standing(connection: Connection, snapshot: Snapshot, issue: Issue, is_lost: bool) -> None:
    own = snapshot.own_comments()
    is_new = not issue.is_pull_request and now() - snapshot.issue.created_at < NEW_ISSUE_AGE
    requests = (comment.id for comment, parsed in snapshot.commands() if SlashCommand(Verb.TRIAGE) in parsed)
    asked_in = max(requests, default=None) if own else None
    issues.change(connection, issue.id, watched=is_new, comment_deleted=is_lost, asked_in=asked_in)
    # Every workflow labels under one login, so only the comment tells which labels the bot may take back.
    chosen = (name for name in snapshot.issue.labels if own and says_labelled(own[0].body, name))
    labels = tuple(Label(name, confidence=1, apply=True, reason="") for name in chosen)
    contents.set_classification(connection, issue.id, Classification(gist="", labels=labels, matches=()))


async def _unanswered(visit: Visit, notice: Notice, edited_from: str | None) -> list[Comment]:
    """The bot reacts to each command that it answers, so its reaction is the receipt."""
    written = [comment for comment, _ in visit.snapshot.commands()]
    recent = {c.id for c in written[-MAX_DISPLACED_COMMANDS:] if now() - c.created_at < DISPLACED_COMMAND_AGE}
    unanswered = []
    for comment in written:
        is_subject = comment.id == notice.comment_id
        if is_subject and edited_from is not None and parse_commands(edited_from) != parse_commands(comment.body):
            unanswered.append(comment)
        elif comment.id in recent or (is_subject and notice.action == "created"):
            with suppress(Gone):  # The comment was deleted meanwhile.
                if {visit.snapshot.bot_login, WORKFLOW_LOGIN}.isdisjoint(await visit.client.reactors(comment.id)):
                    unanswered.append(comment)
    return unanswered
