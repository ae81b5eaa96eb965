"""`config`: working with a repository's settings file."""

import json
from pathlib import Path

import click

from bot.repository_settings import CONFIG_PATH, ConfigError, RepositorySettings, decode_config, parse_config


@click.group()
def config() -> None:
    """Check a repository's settings file, or print its schema."""


@config.command()
@click.argument("file", default=CONFIG_PATH, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def check(file: Path) -> None:
    """Report each problem in FILE with its line and key."""
    click.echo(f"{file} is valid. Mode: {read_config(file).mode}.")


@config.command()
def schema() -> None:
    """Print the file's JSON Schema."""
    click.echo(json.dumps(RepositorySettings.model_json_schema(), indent=2))


def read_config(file: Path) -> RepositorySettings:
    try:
        return parse_config(decode_config(file.read_bytes()))
    except ConfigError as error:
        raise ConfigError("\n".join(f"{file}: {problem}" for problem in str(error).splitlines())) from error
