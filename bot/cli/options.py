"""Options that several commands share. `--config` is for trying a settings file before it is committed."""

import re
from pathlib import Path

import click

from bot.core.rules import Rules

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

config_option = click.option(
    "--config", type=EXISTING_FILE, help="Use this settings file's profile, components, noise frames and labels."
)


def check_repository(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"[\w.-]+/[\w.-]+", name):
        raise click.BadParameter("expected OWNER/NAME, such as llvm/llvm-project.")
    return name


def rules_for(repository: str | None, config: Path | None) -> Rules:
    if config is None:
        return Rules(repository=repository)
    from bot.cli.config import read_config  # Pydantic takes longer to load than all the rest of `explain`.

    return read_config(config).rules(repository)
