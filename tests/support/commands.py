"""Running `crash-triage` with given variables and no others of the bot's."""

import os
import subprocess
import sys

from click.testing import CliRunner

from bot.cli import main
from bot.server_settings import ServerSettings


def as_process(arguments, variables):
    variables = {"TOOLCHAINS_DIR": os.environ["TOOLCHAINS_DIR"]} | variables
    return subprocess.run([sys.executable, "-m", "bot", *arguments], env=variables, capture_output=True, text=True)


def in_process(arguments, variables):
    """The same, without a second of imports."""
    unset = dict.fromkeys(name.upper() for name in ServerSettings.model_fields)
    result = CliRunner().invoke(main, arguments, env=unset | variables, catch_exceptions=False)
    return subprocess.CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)
