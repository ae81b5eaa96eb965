"""Running a long command so that it ends when this process does, however that ends."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from bot.core.errors import UserError

POLL_SECONDS = 0.05
# It leads the command's process group, and its input closes even at a SIGKILL. Ninja needs the SIGTERM, to end the
# compilers that it has put in groups of their own.
_WATCHDOG = "trap '' TERM; echo; read _; kill -TERM 0; sleep 1; kill -KILL 0"


class StoppedError(UserError):
    def __init__(self) -> None:
        super().__init__("Stopped.")


def run_tied(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    output: IO[bytes],
    *,
    seconds: float,
    stop: threading.Event,
    locks: Sequence[int] = (),
) -> int | None:
    """Its exit code, or None if its time ran out. The descriptors in `locks` stay open for as long as it may run."""
    with subprocess.Popen(
        ["sh", "-c", _WATCHDOG],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        pass_fds=locks,
        process_group=0,
    ) as watchdog:
        assert watchdog.stdout
        watchdog.stdout.readline()
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=watchdog.pid,
            umask=0o022,  # The sandbox may run as another user.
        )
        waiter = threading.Thread(target=child.wait, daemon=True)
        waiter.start()
        deadline = time.monotonic() + seconds
        while waiter.is_alive() and time.monotonic() < deadline:
            if stop.is_set():
                raise StoppedError
            waiter.join(POLL_SECONDS)
        if waiter.is_alive():
            return None
        with suppress(ProcessLookupError):
            os.killpg(watchdog.pid, signal.SIGKILL)  # With whatever it left running.
        return child.returncode
