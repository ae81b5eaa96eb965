"""GitHub can announce a new issue before its API shows it."""

import asyncio
from http import HTTPStatus

from bot.github.errors import Gone
from bot.services.context import Context
from bot.services.triage.observing import observe
from bot.services.triage.visit import Visit
from bot.store.issues import Issue
from bot.store.repositories import Repository

WAITS = (1, 3, 9)  # Seconds. Bounded, because an issue that GitHub hid as spam is a 404 for good.


async def observe_new(context: Context, repository: Repository, number: int) -> tuple[Visit, Issue]:
    """As `observe`, but waits out a 404. A deleted issue is a 410."""
    for wait in WAITS:
        try:
            return await observe(context, repository, number)
        except Gone as gone:
            if gone.status != HTTPStatus.NOT_FOUND:
                raise
        await asyncio.sleep(wait)
    return await observe(context, repository, number)
