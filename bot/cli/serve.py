"""`serve` and `worker`."""

import click
import uvloop

from bot import app
from bot.settings import load_settings


@click.command()
@click.option("--no-worker", is_flag=True, help="Only receive deliveries and serve pages; run `worker` beside it.")
def serve(no_worker: bool) -> None:
    """Run the bot: webhook, dashboard and worker."""
    app.configure_logging()
    uvloop.run(app.serve(load_settings(), click.echo, with_worker=not no_worker))


@click.command()
@click.option(
    "--verify-only", is_flag=True, help="Only run reproducers. This needs the database, but not the App's key."
)
def worker(verify_only: bool) -> None:
    """Work on the queue that `serve --no-worker` fills."""
    app.configure_logging()
    uvloop.run(app.work(load_settings(), verify_only=verify_only))
