"""The `crash-triage` command."""

from importlib import import_module
from typing import Any

import click

from bot.core.errors import UserError

# Each is imported only when called, so that neither `explain` nor `--help` pays for the server's libraries.
COMMANDS = {
    "explain": ("explain:explain", "Triage saved reports."),
    "reduce": ("reduce:reduce", "Run, confirm and minimise a report's reproducer."),
    "bisect": ("bisect:bisect", "Find the commit that brought a report's failure."),
    "toolchains": ("toolchains:toolchains", "Install, list or remove the compilers that run reproducers."),
    "replay": ("replay:replay", "Backtest on a repository's export."),
    "demo": ("demo:demo", "Triage the sample repository, and serve its dashboard."),
    "serve": ("serve:serve", "Run the bot: webhook, dashboard and worker."),
    "worker": ("serve:worker", "Run a worker alone."),
    "import": ("history:import_", "Load history from an export."),
    "backfill": ("history:backfill", "Load history from GitHub."),
    "recheck": ("recheck:recheck", "Run a repository's open issues on the builds that have not run them."),
    "config": ("config:config", "Check a repository's settings file."),
    "doctor": ("doctor:doctor", "Check the installation, and say how to mend it."),
    "db": ("database:db", "Migrate, back up or move the database."),
    "action": ("action:action", "Run inside a GitHub workflow."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(import_module(f"bot.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="crash-triage")
def main() -> None:
    """Triage compiler crash reports: failure, component, duplicates and reproducer."""
