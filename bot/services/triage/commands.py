"""Obeying the `/triage` commands in a thread, in the order in which they were written."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from bot.core.plan import PendingReply
from bot.core.slash_commands import USAGE, Audience, Mistyped, SlashCommand, Verb, digest_of, render_help
from bot.github.errors import Gone, Moved
from bot.github.models import Comment
from bot.services.bisect.jobs import request_bisect
from bot.services.runs import request_runs
from bot.services.triage import decisions
from bot.services.triage.decisions import LABEL_STATES, RefusedError
from bot.services.triage.observing import observe, store_snapshot
from bot.services.triage.visit import Visit
from bot.store import actions, command_log, issues
from bot.store.actions import ActionKind
from bot.store.command_log import CommandState, StoredCommand
from bot.store.issues import Issue

RATE_WINDOW = timedelta(hours=1)
COMMENTS_FOR_A_TRIAGER = 60
COMMENTS_FOR_OTHERS = 10
REPLIES_IN_A_THREAD = 10
CLOCK_STEP = timedelta(seconds=1)  # A comment may update its issue in the second after its own.
MAX_RECALLED = 50  # Each costs a role check, and anybody can fill an old thread with commands.
LASTING = (Verb.OFF, Verb.ON, Verb.NOT_DUPLICATE, *LABEL_STATES)


async def obey(visit: Visit, issue: Issue, new_comment_id: int | None) -> list[PendingReply]:
    """Store what the new commands decide. Nothing is written to GitHub yet."""
    written = await asyncio.to_thread(visit.snapshot.commands)
    known = await visit.database.read(command_log.of_issue, issue.id) if written else {}
    replies: list[PendingReply] = []
    for position, (comment, parsed) in enumerate(written):
        stored = known.get((comment.id, digest_of(parsed)))
        is_new = comment.id == new_comment_id or _was_watched(visit, comment)
        if is_new and (stored is None or stored.outcome is CommandState.RECALLED):
            stored = await admit(visit, issue, comment, parsed)
        if stored is None:
            if position >= len(written) - MAX_RECALLED:
                await _recall(visit, issue, comment, parsed)
        elif stored.outcome is CommandState.ADMITTED:
            replies.append(await _carry_out(visit, issue, stored, parsed))
        elif stored.outcome is not CommandState.DROPPED and any(owed.obeyed.intersection(LASTING) for owed in replies):
            # An earlier command has arrived late, and the later one must still have the last word.
            await _carry_out(visit, issue, stored, _still_standing(visit, parsed))
    return replies


def replies_left(connection: Connection, issue: Issue) -> int:
    return REPLIES_IN_A_THREAD - actions.count(connection, [ActionKind.REPLIED], RATE_WINDOW, issue_id=issue.id)


async def admit(
    visit: Visit, issue: Issue, comment: Comment, parsed: Sequence[SlashCommand | Mistyped]
) -> StoredCommand:
    author = str(comment.author)
    is_over_any_rate = await visit.database.read(command_log.admitted, author, RATE_WINDOW) >= COMMENTS_FOR_A_TRIAGER
    is_triager = not is_over_any_rate and await visit.client.can_triage(author)

    def count_and_save(connection: Connection) -> StoredCommand:
        limit = COMMENTS_FOR_A_TRIAGER if is_triager else COMMENTS_FOR_OTHERS
        is_within_rate = command_log.admitted(connection, author, RATE_WINDOW) < limit
        outcome = CommandState.ADMITTED if is_within_rate else CommandState.DROPPED
        stored = StoredCommand(comment.id, digest_of(parsed), author, is_triager, outcome)
        command_log.save(connection, issue.id, stored)
        return stored

    return await visit.database.write(count_and_save)


def _was_watched(visit: Visit, comment: Comment) -> bool:
    """A transfer gives comments new ids, but their commands were meant for the other repository."""
    arrived_at = visit.snapshot.transferred_at
    return visit.repository.watches(comment.created_at) and (arrived_at is None or comment.created_at > arrived_at)


async def _recall(visit: Visit, issue: Issue, comment: Comment, parsed: Sequence[SlashCommand | Mistyped]) -> None:
    """Honour an old command that this database has not seen, as far as that writes nothing."""
    lasting = _still_standing(visit, parsed)
    author = str(comment.author)
    is_triager = bool(lasting) and await visit.client.can_triage(author)
    stored = StoredCommand(comment.id, digest_of(parsed), author, is_triager, CommandState.RECALLED)
    await _carry_out(visit, issue, stored, lasting)
    await visit.database.write(command_log.save, issue.id, stored)


def _still_standing(visit: Visit, parsed: Sequence[SlashCommand | Mistyped]) -> list[SlashCommand]:
    """The lasting part of an old comment's commands, without the labels that people have changed since."""
    present = {name.lower() for name in visit.snapshot.issue.labels}
    return [
        replace(c, labels=tuple(name for name in c.labels if (name.lower() in present) == (c.verb is Verb.LABEL)))
        for c in parsed
        if isinstance(c, SlashCommand) and c.verb in LASTING
    ]


async def _carry_out(
    visit: Visit, issue: Issue, stored: StoredCommand, parsed: Sequence[SlashCommand | Mistyped]
) -> PendingReply:
    lines: list[str] = []
    obeyed = set()
    for command in parsed:
        try:
            if isinstance(command, Mistyped):
                raise RefusedError(f"That is not a command. Did you mean `{USAGE[command.nearest].form}`?")
            _check_role(command.verb, stored, issue)
            lines += await _execute(visit, issue, stored, command)
            obeyed.add(command.verb)
        except RefusedError as refusal:
            lines.append(str(refusal))
    return PendingReply(stored.comment_id, stored.author, tuple(lines), frozenset(obeyed), stored.is_triager)


def _check_role(verb: Verb, stored: StoredCommand, issue: Issue) -> None:
    audience = USAGE[verb].audience
    is_author = audience is Audience.AUTHOR and stored.author == issue.author
    if not (stored.is_triager or is_author or audience is Audience.ANYONE):
        raise RefusedError(f"The command `{USAGE[verb].form}` is for {audience}.")


async def _execute(visit: Visit, issue: Issue, stored: StoredCommand, command: SlashCommand) -> list[str]:
    """Returns the lines of the reply, if the command has one."""
    database = visit.database
    if command.verb is Verb.HELP:
        return [render_help()]
    if command.verb in (Verb.TRIAGE, Verb.REDUCE, Verb.BISECT):
        if (await database.read(issues.get, issue.id)).off:
            raise RefusedError("Triage is off for this issue. A triager can resume it with `/triage on`.")
        if command.verb is Verb.REDUCE:
            may_allow_script = stored.is_triager and await _is_as_requested(visit, stored.comment_id)
            await database.write(request_runs, visit.repository, issue, stored.author, may_allow_script)
        elif command.verb is Verb.BISECT:
            await database.write(request_bisect, visit.context.settings, visit.repository, issue, stored.author)
        asked = await database.write(
            issues.change, issue.id, watched=True, asked_in=stored.comment_id, comment_deleted=False
        )
        await store_snapshot(visit, asked, retry_links=True)
    elif command.verb not in (Verb.EXPLAIN, Verb.TEST):  # The plan answers these, from the verdict.
        if command.verb is Verb.DUPLICATE and command.number and command.number != issue.number:
            await _look_up(visit, command.number)
        await database.write(decisions.decide, visit.repository, issue, command, stored.author)
        if command.verb is Verb.NOT_DUPLICATE and command.number and stored.is_triager:
            await database.write(decisions.drop_decided_link, issue.id, command.number)
    return []


async def _is_as_requested(visit: Visit, comment_id: int) -> bool:
    """Whether the thread is as a triager saw it who asked for a run: in this comment, or in the last such."""
    if not _has_changed_since(visit, comment_id):
        return True
    written = await asyncio.to_thread(visit.snapshot.commands)
    *_, last = (comment for comment, parsed in written if SlashCommand(Verb.REDUCE) in parsed)
    return not _has_changed_since(visit, last.id) and await visit.client.can_triage(str(last.author))


def _has_changed_since(visit: Visit, comment_id: int) -> bool:
    """A command is read some time after it is written. GitHub does not say what changed, so any change counts."""
    comments = visit.snapshot.people_comments
    asked_at = next(comment.updated_at for comment in comments if comment.id == comment_id)
    return max(visit.snapshot.issue.updated_at - CLOCK_STEP, *(comment.updated_at for comment in comments)) > asked_at


async def _look_up(visit: Visit, number: int) -> None:
    try:
        await observe(visit.context, visit.repository, number)
    except (Gone, Moved) as error:
        raise RefusedError(f"There is no issue `#{number}` here.") from error
