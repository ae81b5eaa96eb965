"""The package works away from the checkout, with its profiles, templates and migrations."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import aiohttp

from tests.support.reports import crash
from tests.support.running import BotProcess

ROOT = Path(__file__).parents[2]


async def test_a_built_wheel_explains_and_serves(tmp_path, monkeypatch):
    subprocess.check_call([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT)
    installed = tmp_path / "site"
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), installed, "zip")
    monkeypatch.chdir(installed)  # `python -m` looks here first, and so never reaches the checkout.

    def python(*arguments, **options):
        return subprocess.check_output([sys.executable, *arguments], text=True, **options)

    assert python("-c", "import bot; print(bot.__file__)").startswith(str(installed))
    explained = json.loads(python("-m", "bot", "explain", "-", "--json", input=crash()))
    assert explained["components"][0]["name"] == "vector"
    with BotProcess(["serve"], {}, tmp_path) as server:
        async with aiohttp.ClientSession(raise_for_status=True) as session:
            await server.ready(session)
            assert "crash-triage" in await (await session.get(server.url)).text()
