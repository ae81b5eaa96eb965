"""The event that started a run, and the jobs that handle it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from pydantic import AliasPath, BaseModel, Field

from bot.execution import Verifier
from bot.github.errors import Gone, Moved
from bot.github.webhook import Notice, read_notice
from bot.jobs import handlers
from bot.jobs.handlers import Handler
from bot.services.action.restoring import restore_state
from bot.services.context import Context
from bot.services.tasks import JobKind
from bot.store.repositories import Repository


@dataclass(frozen=True, slots=True)
class Event:
    notice: Notice
    edited_from: str | None  # The text before an edit.


class _BodyEdit(BaseModel):
    edited_from: str | None = Field(None, validation_alias=AliasPath("changes", "body", "from"))


def read_event(name: str, payload: bytes) -> Event | None:
    """None if there is nothing to do."""
    notice = read_notice(name, payload)
    if notice is None or (notice.is_pull_request and not notice.mentions_command):
        return None
    return Event(
        notice.model_copy(update={"installation_id": None}), _BodyEdit.model_validate_json(payload).edited_from
    )


def event_handlers(
    context: Context, repository: Repository, event: Event, verifier: Verifier | None
) -> dict[str, Handler]:
    """Only the jobs of one issue: no backfill and no training."""
    usual = handlers.github_handlers(context)

    async def deliver(_payload: str) -> timedelta | None:
        with suppress(Gone, Moved):  # The pipeline knows what to do about a deleted or transferred issue.
            await restore_state(context, repository, event.notice, event.edited_from)
        # Without its id the comment is not taken for new: `restore_state` decided that, and this may be a repeat.
        return await usual[JobKind.DELIVERY](event.notice.model_copy(update={"comment_id": None}).model_dump_json())

    verifying = handlers.verification_handlers(context, verifier) if verifier else {}
    return {JobKind.DELIVERY: deliver, JobKind.TRIAGE: usual[JobKind.TRIAGE], **verifying}
