"""Runs in the sandbox, on a toolchain's Python: imports a framework once, then forks for each script that it is sent.

Standard input is a socket. Each request and each reply is a line of JSON.
"""

import contextlib
import gc
import json
import os
import runpy
import select
import shutil
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from typing import IO, NoReturn

LONGEST_OUTPUT = 60_000


def serve() -> None:
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(0), "wb", buffering=0) as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for statement in json.loads(requests.readline()):
            with contextlib.suppress(Exception):
                exec(statement, {})
        gc.freeze()  # Or each child's collections would copy every page.
        replies.write(b"{}\n")
        for line in requests:
            reply = run(**json.loads(line), private=(requests.fileno(), replies.fileno()))
            replies.write(json.dumps(reply).encode() + b"\n")
    os._exit(0)


def run(name: str, files: dict[str, str], seconds: float, private: tuple[int, ...]) -> dict[str, object]:
    folder = tempfile.mkdtemp()
    for each, text in files.items():
        Path(folder, each).write_text(text, encoding="utf-8", errors="replace")
    ended, alive = os.pipe()
    with tempfile.TemporaryFile() as errors:
        if not (child := os.fork()):
            for descriptor in private:
                os.close(descriptor)
            become(Path(folder, name), errors)
        os.close(alive)
        is_late = not select.select([ended], [], [], seconds)[0]
        os.close(ended)
        # A dying process closes its files only once its status is fixed, so this changes no status.
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError):
                kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        errors.seek(max(os.fstat(errors.fileno()).st_size - LONGEST_OUTPUT, 0))
        printed = errors.read(LONGEST_OUTPUT).decode(errors="replace")
    shutil.rmtree(folder, ignore_errors=True)
    return {"status": status, "stderr": printed, "is_late": is_late}


def become(script: Path, errors: IO[bytes]) -> NoReturn:
    """As `python SCRIPT`, but without the slow shutdown."""
    status = 1
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(errors.fileno(), 2)
        os.chdir(script.parent)
        sys.argv, sys.path[0] = [script.name], str(script.parent)
        runpy.run_path(script.name, run_name="__main__")
        status = 0
    except SystemExit as ending:
        status = int(bool(ending.code))
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        os._exit(status)


if __name__ == "__main__":
    serve()
