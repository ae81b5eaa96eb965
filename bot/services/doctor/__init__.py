"""Checking an installation of the bot, for `doctor`. Nothing is changed, here or on GitHub."""

from collections.abc import AsyncIterator

import aiohttp

from bot.server_settings import ServerSettings
from bot.services.doctor import github_app, machine
from bot.services.doctor.diagnosis import Diagnosis, Grade

__all__ = ["Diagnosis", "Grade", "check_up"]


async def check_up(
    settings: ServerSettings, http: aiohttp.ClientSession, *, verify_only: bool
) -> AsyncIterator[Diagnosis]:
    if not verify_only:
        async for finding in github_app.check(settings, http):
            yield finding
    for finding in machine.check(settings, verify_only=verify_only):
        yield finding
