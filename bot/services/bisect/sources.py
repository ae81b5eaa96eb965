"""The builder of a repository in SOURCES, and running it without holding up the rest of the worker."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import structlog

from bot.server_settings import ServerSettings
from bot.source.building import Builder
from bot.source.cache import BuildCache
from bot.source.git import Checkout

T = TypeVar("T")

log = structlog.get_logger()


def cache_of(settings: ServerSettings) -> BuildCache:
    return BuildCache(settings.build_cache_dir or settings.data_dir / "builds", settings.build_cache_gb)


async def with_builder(settings: ServerSettings, name: str, work: Callable[[Builder], T]) -> T:
    """On a thread of its own, as it may take hours. Cancelling this ends the build."""
    source, stop, thread = settings.sources[name], threading.Event(), ThreadPoolExecutor(1, "build")

    def say(text: str) -> None:
        log.info("building", repository=name, step=text)

    def run() -> T:
        return work(Builder(Checkout(source.checkout), source.build, cache_of(settings), stop, say))

    try:
        return await asyncio.get_running_loop().run_in_executor(thread, contextvars.copy_context().run, run)
    finally:
        stop.set()
        thread.shutdown(wait=False)
