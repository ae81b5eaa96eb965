"""The `crash-triage` command."""

from importlib import import_module
from typing import Any

import click

from bot.core.errors import UserError

# Each is imported only when called, so that `explain` never pays for the server's libraries.
COMMANDS = {
    "explain": "explain:explain",
    "replay": "replay:replay",
    "reduce": "reduce:reduce",
    "demo": "demo:demo",
    "serve": "serve:serve",
    "worker": "serve:worker",
    "import": "history:import_",
    "backfill": "history:backfill",
    "config": "config:config",
    "doctor": "doctor:doctor",
    "db": "database:db",
    "action": "action:action",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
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
