"""Running many variants of a script without importing its framework for each. A server never outlives its session."""

from __future__ import annotations

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from typing import TYPE_CHECKING

from bot.core.invocation.case import Case
from bot.core.invocation.options import matches
from bot.core.invocation.tools import VARIABLES
from bot.core.runs.results import SIGNAL_BASE
from bot.core.scripts import preamble
from bot.sandbox import Process, ProcessResult
from bot.sandbox.process import KILLED, MIB

if TYPE_CHECKING:
    from bot.execution.builds import InstalledBuild
    from bot.execution.session import Session

SERVER = "fork_server.py"
GRACE_SECONDS = 5.0  # For the server to say that a script is late.


class ForkServer:
    """One sandbox. A script can take it over, so its replies only guide the search: no run is recorded from them."""

    def __init__(self, session: Session, build: InstalledBuild, process: Process, imports: list[str]) -> None:
        self._socket, theirs = socket.socketpair()
        self._replies = self._socket.makefile("rb")
        self._stop = threading.Event()

        def serve() -> None:
            with theirs:
                build.runner.run(replace(process, stdin=theirs), self._stop)

        self._thread = threading.Thread(target=serve, name="fork server")
        self._thread.start()
        self._ask(imports, session.seconds_left)

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        self._replies.close()
        self._socket.close()

    def kill(self) -> None:
        """From any thread."""
        self._stop.set()

    def run(self, case: Case, seconds: float) -> ProcessResult | None:
        """None if the server is of no more use."""
        start = time.monotonic()
        request = {"name": case.name, "files": case.reproducer.files, "seconds": seconds}
        match self._ask(request, seconds + GRACE_SECONDS):
            case {"status": int(status), "stderr": str(printed), "is_late": bool(is_late)}:
                code = status if status >= 0 else SIGNAL_BASE - status
                return ProcessResult(code, b"", printed, is_late, time.monotonic() - start)
        return None

    def _ask(self, request: object, seconds: float) -> object:
        with suppress(OSError, ValueError, RecursionError):
            self._socket.settimeout(seconds)
            self._socket.sendall(json.dumps(request).encode() + b"\n")
            return json.loads(self._replies.readline(MIB))
        return None


class Forks:
    """A session's servers: one for each thread that asks at once, and for each set of variables."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._idle: list[tuple[object, ForkServer]] = []
        self._busy: set[ForkServer] = set()
        self._lock = threading.Lock()

    def run(self, build: InstalledBuild, case: Case, seconds: float) -> ProcessResult:
        session = self._session
        if not session.seconds_left:
            return KILLED
        variables, imports = preamble(case.text)
        environment = {**dict(case.first.environment), **{n: v for n, v in variables.items() if _can_be_set(n, v)}}
        key = build, environment
        server = self._take(key) or ForkServer(session, build, self._process(build, environment), imports)
        session.report(calls=1)
        with self._lock:
            self._busy.add(server)
        result = server.run(case, min(seconds, session.seconds_left))
        with self._lock:
            self._busy.discard(server)
            is_kept = result is not None and not session.stop.is_set()
            self._idle += [(key, server)] * is_kept
            surplus = [self._idle.pop(0)[1]] if len(self._idle) > 2 * session.workers else []
        for each in surplus + [server] * (not is_kept):
            each.close()
        return result or KILLED

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
            for server in self._busy:
                server.kill()
        for _, server in idle:
            server.close()

    def _take(self, key: object) -> ForkServer | None:
        with self._lock:
            index = next((index for index, (own, _) in enumerate(self._idle) if own == key), None)
            return None if index is None else self._idle.pop(index)[1]

    def _process(self, build: InstalledBuild, environment: dict[str, str]) -> Process:
        process = build.process([build.path("python"), SERVER])
        return replace(
            process,
            files={SERVER: files(__package__).joinpath(SERVER).read_text(encoding="utf-8")},
            environment=environment | dict(process.environment),
            limits=replace(process.limits, seconds=self._session.seconds_left),
        )


def _can_be_set(name: str, value: str) -> bool:
    """A script's other variables are left to the script, so that none reaches the programs that confine it."""
    return (
        matches(name, (*VARIABLES["allowed"], *VARIABLES["read_on_import"]))
        and (name + value).isprintable()
        and "=" not in name
    )
