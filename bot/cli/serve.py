"""`serve` and `worker`."""

import ctypes
import gc
import platform
import sys

import click
import uvloop

from bot import app
from bot.server_settings import load_settings

THREAD_SWITCH_SECONDS = 0.0002
M_ARENA_MAX = -8  # From glibc's malloc.h.


def _prepare_process() -> None:
    app.configure_logging()
    # At Python's 5 ms, a busy worker thread would stall each of the webhook's socket calls that long.
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    # Otherwise each full collection walks every imported library, while deliveries wait.
    gc.freeze()
    # Each commit of the search cache starts a thread, and each of malloc's arenas would keep that thread's buffers.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


@click.command()
@click.option("--no-worker", is_flag=True, help="Only receive deliveries and serve pages; run `worker` beside it.")
def serve(no_worker: bool) -> None:
    """Run the bot: webhook, dashboard and worker."""
    _prepare_process()
    uvloop.run(app.serve(load_settings(), click.echo, with_worker=not no_worker))


@click.command()
@click.option(
    "--verify-only", is_flag=True, help="Only run reproducers. This needs the database, but not the App's key."
)
def worker(verify_only: bool) -> None:
    """Work on the queue that `serve --no-worker` fills."""
    _prepare_process()
    uvloop.run(app.work(load_settings(), verify_only=verify_only))
