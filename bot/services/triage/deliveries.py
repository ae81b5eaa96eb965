"""Acting on a stored webhook delivery."""

import structlog

from bot.github.webhook import Notice
from bot.services import tasks
from bot.services.context import NO_INSTALLATION, Context
from bot.services.repositories import installations, metadata
from bot.services.triage.visit import Hints
from bot.services.triage.visiting import triage_issue
from bot.store import issues, jobs, labels, repositories
from bot.store.repositories import Repository

log = structlog.get_logger()


async def handle_delivery(context: Context, notice: Notice) -> None:
    installation_id = notice.installation_id or NO_INSTALLATION
    if context.app and notice.installation_id is None:
        return  # From a plain repository webhook, which brings no token.
    if notice.repository is None or notice.event.startswith("installation"):
        if context.app:
            await installations.sync(context, context.app, installation_id)
        return
    login = await context.github.login()
    if notice.number is not None and notice.sender == login and notice.action != "opened":
        return  # The echo of the bot's own write.
    repository = await installations.locate(context, installation_id, notice.repository)
    if repository is None:
        return
    if notice.number is not None:
        await _handle_issue(context, repository, notice, notice.number, login)
    elif notice.event == "push":
        # Jobs that start meanwhile must not act on the old settings.
        await context.database.write(repositories.change, repository.id, config_read_at=None)
        await metadata.refresh_config(context, repository)
    elif notice.event == "label":
        await _handle_label(context, repository, notice)
    else:
        await installations.confirm(context, repository)


async def _handle_issue(context: Context, repository: Repository, notice: Notice, number: int, login: str) -> None:
    is_unasked_pull_request = notice.is_pull_request and not notice.mentions_command
    if is_unasked_pull_request and await context.database.read(issues.find, repository.id, number) is None:
        return
    hints = Hints(
        opened=notice.action == "opened",
        new_comment_id=notice.comment_id if notice.action == "created" and notice.mentions_command else None,
        own_comment_deleted=notice.action == "deleted" and notice.marked_comment_author == login,
    )
    if hints != Hints():
        await triage_issue(context, repository, number, hints)
        return
    # The event says only that something changed, so one visit serves all such events that are waiting.
    task = tasks.triage(repository, number)
    await context.database.write_rows(jobs.add, task)
    log.info("passed on", job=task.key)


async def _handle_label(context: Context, repository: Repository, notice: Notice) -> None:
    await context.database.write(repositories.change, repository.id, labels_read_at=None)
    await metadata.refresh_labels(context, repository)
    if notice.action == "deleted" and notice.label:
        await context.database.write(labels.note_deleted, repository.id, notice.label)
