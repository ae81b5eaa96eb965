"""`demo`: the bot on a sample repository, with no credentials and nothing kept."""

import asyncio
import logging
import tempfile
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import click
import uvloop
from pydantic_settings import PydanticBaseSettingsSource

from bot import app
from bot.server_settings import ServerSettings
from bot.services.context import Context
from bot.services.dashboard import details
from bot.services.history.demo_data import add_recorded_runs, ending_now, load_demo
from bot.services.history.exports import ExportedIssue, read_export
from bot.web.server import create_server

SAMPLE = files("bot") / "sample" / "tracker.jsonl"
SAMPLE_RUNS = files("bot") / "sample" / "runs.jsonl"


class DemoSettings(ServerSettings):
    """Ignores the environment, which may name the operator's database and App."""

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[PydanticBaseSettingsSource, ...]:
        return (sources["init_settings"],)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8080, envvar="PORT", show_default=True, show_envvar=True)
def demo(port: int) -> None:
    """Triage a sample repository and serve its dashboard on loopback. Nothing is kept, and GitHub is not used."""
    app.configure_logging(logging.WARNING)
    with tempfile.TemporaryDirectory(prefix="crash-triage-demo-") as folder:
        uvloop.run(_run(DemoSettings(port=port, data_dir=Path(folder), fetch_links=False, verify=False)))


async def _run(settings: ServerSettings) -> None:
    stop = app.stop_on_signals()
    with app.bind(settings) as listener:
        async with app.open_context(settings) as context:
            await _load_sample(context)
            async with (
                app.working(context, stop) as worker,
                app.listening(create_server(context, worker.wake), listener),
            ):
                click.echo(f"The dashboard is at {app.address_of(listener, settings)} (Ctrl-C stops it)")
                await stop.wait()


async def _load_sample(context: Context) -> None:
    with as_file(SAMPLE) as path:
        sample = ending_now([line for line in read_export(path) if isinstance(line, ExportedIssue)])
    newest = sample[-1]
    click.echo(f"Triaging the {len(sample)} issues of the sample repository, {newest.repo}.", err=True)
    repository = await asyncio.to_thread(load_demo, context, str(newest.repo), sample)
    await asyncio.to_thread(add_recorded_runs, context, repository, SAMPLE_RUNS.read_text("utf-8").splitlines())
    await app.create_worker(context).run_until_idle()
    case = await context.database.read(details.of_issue, context, repository, newest.number)
    click.secho(f'\nOn the newest, #{newest.number} "{newest.title}", the bot would comment:\n', bold=True)
    click.echo(f"{case and case.comment}\n")
