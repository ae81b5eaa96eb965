"""The `--config` option, for trying a settings file before it is committed."""

from pathlib import Path

import click

from bot.core.rules import Rules

config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Use this settings file's profile, components, noise frames and labels.",
)


def rules_for(repository: str | None, config: Path | None) -> Rules:
    if config is None:
        return Rules(repository=repository)
    from bot.cli.config import read_config  # Pydantic takes longer to load than all the rest of `explain`.

    return read_config(config).rules(repository)
