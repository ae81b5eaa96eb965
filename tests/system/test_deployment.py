"""The Procfile, run for real, and the files in deploy/, as far as their tools go without an engine."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import aiohttp
import pytest
from packaging.requirements import Requirement

from tests.support.crashes import verifier_19
from tests.support.databases import free_port
from tests.support.needs import program
from tests.support.reports import LLVM_LABELS, crash
from tests.support.running import QUIET, eventually

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PROGRAMS = Path(sys.executable).parent
HONCHO = [PROGRAMS / "honcho", "--procfile", ROOT / "Procfile", "start"]


def on_a_platform(folder, **variables):
    return {"PATH": f"{PROGRAMS}:{os.defpath}", "DYNO": "web.1", "DATA_DIR": str(folder), **QUIET, **variables}


def test_the_release_step_refuses_sqlite_on_a_disk_that_is_wiped(tmp_path):
    result = subprocess.run([*HONCHO, "release"], env=on_a_platform(tmp_path), cwd=tmp_path, capture_output=True)
    assert result.returncode == 1
    assert b"Set a PostgreSQL DATABASE_URL" in result.stdout


@pytest.mark.parametrize("processes", [["web"], ["web", "worker"]])  # Heroku starts only `web` by itself.
async def test_the_procfile_triages(github, postgres, tmp_path, processes):
    port, log = free_port(), tmp_path / "log"
    url = postgres.create_database().replace("postgresql:", "postgres:")
    environment = on_a_platform(tmp_path, PORT=str(port), DATABASE_URL=url, **github.environment())
    with log.open("wb") as output:

        def start(*names):
            return asyncio.create_subprocess_exec(*HONCHO, *names, env=environment, cwd=tmp_path, stdout=output)

        assert await (await start("release")).wait() == 0
        honcho = await start(*processes)
    try:
        await eventually(lambda: f"Listening on http://0.0.0.0:{port}" in log.read_text())
        issue = github.add_repository("acme/llvm-project", labels=LLVM_LABELS).open_issue("Crash", crash())
        async with aiohttp.ClientSession() as session:
            await github.outbox.deliver(session, f"http://127.0.0.1:{port}/webhook")
        await eventually(lambda: issue.bot_comments)
    finally:
        honcho.terminate()
        await honcho.wait()


def test_heroku_is_told_a_python_that_the_project_supports():
    assert f">={(ROOT / '.python-version').read_text().strip()}" == PROJECT["requires-python"]


def test_each_dependency_is_pinned_within_its_bounds_and_no_registry_is_named():
    text = (ROOT / "deploy/constraints.txt").read_text()
    assert "://" not in text
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    for needed in map(Requirement, PROJECT["dependencies"]):
        versions = [each.version for pin in pins if pin.name == needed.name for each in pin.specifier]
        assert versions and all(map(needed.specifier.contains, versions)), f"run `make pins` for {needed}"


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


def system_calls(names):
    """With systemd's groups expanded."""
    for name in names:
        if name.startswith("@"):
            listed = subprocess.check_output([program("systemd-analyze"), "syscall-filter", name], text=True)
            yield from system_calls(line.strip() for line in listed.splitlines()[1:] if line and "#" not in line)
        else:
            yield name


def test_the_sandbox_works_under_the_units_system_call_filter():
    verifier_19()
    allowed = re.search(r"^SystemCallFilter=(.*)", (ROOT / "deploy/crash-triage.service").read_text(), re.M)[1].split()

    def run_with(names):
        command = [sys.executable, "-m", "tests.system.as_the_service", *system_calls(names)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    result = run_with(allowed)
    assert "answer:" in result.stdout, result.stderr
    assert "SandboxError" in run_with(["@system-service"]).stderr
