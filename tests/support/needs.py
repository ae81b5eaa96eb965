"""Skipping tests whose system programs are missing, except in CI, which must have them all."""

import os
import shutil
from pathlib import Path

import pytest

# Programs and packages that `make tools` installs for the tests.
TOOLS = Path(__file__).parents[2] / ".tools"
# As exported, before the tests replace it with an empty folder.
RELEASES = os.environ.get("TOOLCHAINS_DIR")


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("REQUIRE_ALL_TOOLS") else pytest.skip)(f"needs {what}")
    return found


def program(name):
    return require(shutil.which(name) or shutil.which(name, path=TOOLS / "conda/bin"), f"the program {name}")


def npm_file(path):
    file = TOOLS / "node_modules" / path
    require(file.exists(), f"{path} from npm (run `make tools`)")
    return file


def release(name):
    """The folder of a release that `toolchains add` installed. Link to it from a TOOLCHAINS_DIR of the test's own."""
    found = RELEASES and (Path(RELEASES, name) / "toolchain.json").exists()
    require(found, f"TOOLCHAINS_DIR to be set, and `crash-triage toolchains add {name}`")
    return Path(RELEASES, name).absolute()
