"""Heavy work in a process of its own, so that its memory and time are never the server's."""

import asyncio
import multiprocessing
from collections.abc import Callable

from bot.core.errors import UserError


async def run_in_child(name: str, work: Callable[..., None], *arguments: object) -> None:
    child = multiprocessing.get_context("spawn").Process(target=work, args=arguments)
    child.start()
    try:
        await asyncio.to_thread(child.join)
    finally:
        child.kill()
    if child.exitcode:
        raise UserError(f"{name} ended with status {child.exitcode}. The worker's standard error has the cause.")
