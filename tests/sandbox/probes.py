from pathlib import Path

from bot.sandbox import Process
from tests.support.needs import require

PYTHON = "/usr/bin/python3"


def python(script, **settings):
    require(Path(PYTHON).exists(), PYTHON)
    return Process([PYTHON, "-c", f"import ctypes, mmap, os, socket, threading, time\n{script}"], **settings)
