"""Real databases: SQLite files, and a PostgreSQL cluster of the tests' own on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from bot.app import open_database
from tests.support.needs import require

DEBIAN_VERSIONS = Path("/usr/lib/postgresql")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def find_postgres():
    initdb = max(DEBIAN_VERSIONS.glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    return initdb and Path(initdb).parent


class Postgres:
    def __init__(self, programs):
        self._programs = programs
        self._user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self._password = secrets.token_hex(8)
        self._port = free_port()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="crash-triage-postgres-"))
        (self._folder / "password").write_text(self._password)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "-U", "triage", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def create_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://triage:{self._password}@127.0.0.1:{self._port}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)


@pytest.fixture(scope="session")
def postgres():
    with Postgres(require(find_postgres(), "PostgreSQL's server programs")) as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'triage.db'}"
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture
def database(database_url):
    with open_database(database_url) as opened:
        yield opened
