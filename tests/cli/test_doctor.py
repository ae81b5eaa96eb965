import asyncio
import re
from datetime import timedelta

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from sqlalchemy import text, update

from bot.sandbox import Sandbox, SandboxError, find_toolchains
from bot.sandbox.toolchains import Identity, Record
from bot.store import jobs, schema
from bot.store.database import now
from bot.store.jobs import Task
from tests.support.commands import in_process
from tests.support.databases import free_port
from tests.support.needs import program, require
from tests.support.running import QUIET


@pytest.fixture
def github(threaded_github):
    threaded_github.add_repository("acme/compiler")
    return threaded_github


@pytest.fixture
def doctor(github, tmp_path):
    def run(*arguments, **variables):
        usual = github.environment() | QUIET | {"DATA_DIR": str(tmp_path / "data"), "PUBLIC_URL": "https://bot.example"}
        result = in_process(["doctor", *arguments], usual | variables)
        assert result.returncode == bool(re.search("^fault", result.stdout, re.MULTILINE)), result.stderr
        assert not any(secret in result.stdout for secret in (github.webhook_secret, github.client_secret, "BEGIN"))
        return " ".join(result.stdout.split())

    return run


def test_a_sound_installation_has_no_fault_and_is_not_changed(doctor, tmp_path):
    report = doctor()
    assert "ok Installation acme is served" in report
    assert report.endswith("Faults: none.")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("variables", "finding", "remedy"),
    [
        ({"GITHUB_APP_ID": "", "GITHUB_PRIVATE_KEY": ""}, "fault App", "set-up link"),
        ({"GITHUB_PRIVATE_KEY": "/etc/app.pem"}, "fault Key", "whole text"),
        ({"GITHUB_APP_ID": "999999"}, "fault Key", "GITHUB_APP_ID"),
        ({"GITHUB_WEBHOOK_SECRET": ""}, "fault Webhook", "GITHUB_WEBHOOK_SECRET"),
        ({"GITHUB_CLIENT_SECRET": ""}, "note Sign-in", "Set GITHUB_CLIENT_SECRET."),
        ({"DATABASE_URL": "mysql://db"}, "fault Database", "sqlite:///PATH"),
        ({"DATA_DIR": f"{__file__}/data"}, "fault Data folder", "choose another"),
    ],
)
def test_bad_settings(doctor, variables, finding, remedy):
    assert remedy in doctor(**variables).partition(finding)[2]


def test_servers_that_are_down_are_all_named_without_their_passwords(doctor):
    nowhere = f"127.0.0.1:{free_port()}"
    report = doctor(GITHUB_API_URL=f"http://{nowhere}", DATABASE_URL=f"postgresql://triage:hunter2@{nowhere}/triage")
    assert "fault GitHub" in report
    assert "fault Database" in report
    assert "hunter2" not in report


def test_missing_permissions_and_events(doctor, github):
    github.permissions = github.permissions | {"issues": "read"}
    github.events = ["issues", "label", "push", "repository"]
    report = doctor()
    assert "fault Permissions The App lacks issues (write)." in report
    assert "fault Events The App is not sent issue_comment." in report
    assert "fault Installation acme has not granted issues (write)." in report


def test_installations_that_are_not_served(doctor, github):
    github.add_repository("rival/compiler").installation.suspend()
    assert "note Installation rival is ignored" in doctor()
    assert "note Installation rival is suspended" in doctor(ALLOWED_OWNERS="Rival")


@pytest.mark.parametrize(
    ("status", "finding", "remedy"),
    [
        (401, "fault Webhook", "GITHUB_WEBHOOK_SECRET"),
        (403, "note Webhook", "normal during set-up"),
        (404, "note Webhook", "ends in /webhook"),
    ],
)
async def test_githubs_record_of_deliveries_shows_why_they_failed(doctor, github, status, finding, remedy):
    async def refuse(_):
        return web.Response(status=status)

    async with RawTestServer(refuse) as server, aiohttp.ClientSession() as session:
        await github.outbox.deliver(session, server.make_url("/webhook"))
    assert remedy in (await asyncio.to_thread(doctor)).partition(finding)[2]


def test_the_queue_and_the_format(doctor, database, database_url):
    assert "ok Queue 0 waiting" in doctor(DATABASE_URL=database_url)
    with database.writing() as connection:
        jobs.add(connection, Task("poison", "triage", "a"))
        connection.execute(update(schema.jobs).values(state="failed", error="It broke."))
        jobs.add(connection, Task("forgotten", "triage", "b"))
        connection.execute(update(schema.jobs).values(run_at=now() - timedelta(hours=1)))
    report = doctor(DATABASE_URL=database_url)
    assert "fault Queue An event has waited 60 minutes." in report
    assert "1 x It broke. Mend the cause, and run `crash-triage db retry`." in report

    with database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "Upgrade crash-triage" in doctor(DATABASE_URL=database_url).partition("fault Database")[2]


def test_credentials_that_others_can_read(doctor, tmp_path):
    (tmp_path / "app.env").touch()
    (tmp_path / "app.env").chmod(0o644)
    assert "chmod 600" in doctor(DATA_DIR=str(tmp_path)).partition("fault Secrets")[2]


def test_a_verification_worker_needs_no_app(doctor, tmp_path):
    program("bwrap")
    require(find_toolchains(), "a compiler")
    report = doctor("--verify-only", GITHUB_APP_ID="", GITHUB_PRIVATE_KEY="")
    assert "ok Toolchain" in report
    assert report.endswith("Faults: none.")
    assert "fault Toolchain" in doctor("--verify-only", TOOLCHAINS=str(tmp_path / "missing"))


def test_toolchains_that_are_missing_or_broken(doctor, tmp_path, monkeypatch):
    program("bwrap")
    monkeypatch.setattr("bot.sandbox.toolchains.SYSTEM_LIBRARIES", tmp_path)
    assert (
        "toolchains add llvm" in doctor("--verify-only", TOOLCHAINS_DIR=str(tmp_path)).partition("fault Toolchain")[2]
    )
    for name, record in {
        "gone": Record(str(tmp_path / "absent")),
        "llvm@21": Record(None, "21.1.8", Identity("llvm", "21.1.8"), ["llc"]),
    }.items():
        (tmp_path / name).mkdir()
        record.write(tmp_path / name)
    report = doctor("--verify-only", TOOLCHAINS_DIR=str(tmp_path))
    assert "fault Toolchain gone:" in report
    assert "fault Toolchain llvm@21 does not start" in report


@pytest.mark.parametrize(("verify", "grade"), [("", "note"), ("true", "fault")])
def test_a_broken_sandbox_is_a_fault_only_where_it_was_asked_for(doctor, monkeypatch, verify, grade):
    def refuse(_):
        raise SandboxError("It needs user namespaces.")

    monkeypatch.setattr(Sandbox, "self_test", refuse)
    assert f"{grade} Sandbox It needs user namespaces." in doctor(VERIFY=verify)
