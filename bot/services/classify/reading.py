"""Reading a thread together with what the server adds to it: fetched links, and runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import structlog

from bot.core.pipeline import Reading, read
from bot.core.rules import Rules
from bot.core.text.links import find_links
from bot.core.text.thread import Thread
from bot.fetch import Fetcher
from bot.store.contents import Contents
from bot.store.database import StoreUnavailableError
from bot.store.repositories import Repository

log = structlog.get_logger()


@contextmanager
def skipping_on_error(repository: Repository, number: int) -> Iterator[None]:
    """Log a bug that one issue trips, so that the rest of its batch can go on."""
    try:
        yield
    except StoreUnavailableError:
        raise
    except Exception:
        log.exception("skipped an issue", repository=repository.name, issue=number)


def read_with_runs(thread: Thread, rules: Rules, before: Contents | None) -> Reading:
    reading = read(thread, rules, before.runs if before else ())
    if before and reading.untraced and not thread.extends(before.thread):  # The trace may be of a removed input.
        return read(thread, rules, reading.still_offered(before.runs))
    return reading


def with_earlier_attachments(thread: Thread, before: Thread) -> Thread:
    """Those that it still links to."""
    links = find_links(thread) if before.attachments else ()
    return replace(thread, attachments=tuple(each for each in before.attachments if each.url in links))


async def with_attachments(thread: Thread, before: Thread | None, fetcher: Fetcher | None, *, retry: bool) -> Thread:
    """Fetch each link once. With `retry`, try again those that gave nothing."""
    links = find_links(thread)
    kept = list(with_earlier_attachments(thread, before).attachments) if before else []
    tried = {attachment.url for attachment in kept} if retry or before is None else set(find_links(before))
    if fetcher and (new := tuple(link for link in links if link not in tried)):
        kept += await fetcher.fetch(new)
    return replace(thread, attachments=tuple(sorted(kept, key=lambda attachment: links.index(attachment.url))))
