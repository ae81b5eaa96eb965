"""The Procfile, run for real, and the files in deploy/, as far as their tools go without an engine."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import aiohttp

from tests.support.databases import free_port
from tests.support.needs import program
from tests.support.reports import LLVM_LABELS, crash
from tests.support.running import QUIET, eventually

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
HONCHO = [PROGRAMS / "honcho", "--procfile", ROOT / "Procfile", "start"]


def on_a_platform(folder, **variables):
    return {"PATH": f"{PROGRAMS}:{os.defpath}", "DYNO": "web.1", "DATA_DIR": str(folder), **QUIET, **variables}


def test_the_release_step_refuses_sqlite_on_a_disk_that_is_wiped(tmp_path):
    result = subprocess.run([*HONCHO, "release"], env=on_a_platform(tmp_path), cwd=tmp_path, capture_output=True)
    assert result.returncode == 1
    assert b"Set a PostgreSQL DATABASE_URL" in result.stdout


async def test_the_procfile_triages(github, postgres, tmp_path):
    port, log = free_port(), tmp_path / "log"
    url = postgres.create_database().replace("postgresql:", "postgres:")
    environment = on_a_platform(tmp_path, PORT=str(port), DATABASE_URL=url, **github.environment())
    with log.open("wb") as output:

        def start(*names):
            return asyncio.create_subprocess_exec(*HONCHO, *names, env=environment, cwd=tmp_path, stdout=output)

        assert await (await start("release")).wait() == 0
        honcho = await start("web", "worker")
    try:
        await eventually(lambda: f"Listening on http://0.0.0.0:{port}" in log.read_text())
        issue = github.add_repository("acme/llvm-project", labels=LLVM_LABELS).open_issue("Crash", crash())
        async with aiohttp.ClientSession() as session:
            await github.outbox.deliver(session, f"http://127.0.0.1:{port}/webhook")
        await eventually(lambda: issue.bot_comments)
    finally:
        honcho.terminate()
        await honcho.wait()


def compose_config(**variables):
    command = [
        program("docker-compose"),
        "-f",
        ROOT / "deploy/compose.yml",
        "--env-file",
        os.devnull,
        "--profile=verify",
    ]
    variables = {"PUBLIC_URL": "https://triage.example", **variables}
    return subprocess.run([*command, "config", "--format=json"], env=variables, capture_output=True, text=True)


def test_compose_has_no_default_password():
    refusal = compose_config()
    assert refusal.returncode != 0
    assert "POSTGRES_PASSWORD" in refusal.stderr


def test_compose_keeps_the_apps_key_and_the_internet_from_the_verifier():
    config = json.loads(compose_config(POSTGRES_PASSWORD="p@ss/word", GITHUB_PRIVATE_KEY="the key").stdout)
    services = config["services"]
    assert {name for name, service in services.items() if "the key" in json.dumps(service)} == {"web", "worker"}
    assert "volumes" not in services["verifier"]
    assert [config["networks"][name]["internal"] for name in services["verifier"]["networks"]] == [True]
    stages = (ROOT / "deploy/Dockerfile").read_text()
    assert all(f" AS {services[name]['build']['target']}\n" in stages for name in ("web", "worker", "verifier"))


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "crash-triage.service"
    unit.write_text((ROOT / "deploy" / unit.name).read_text().replace("/opt/crash-triage/bin", str(PROGRAMS)))
    result = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert unit.name not in result.stderr  # An unknown key is only a warning.
