"""Releases of a tiny stand-in for TensorFlow, on the system's Python, for tests that need many runs."""

import pytest

from bot.sandbox import toolchains
from bot.sandbox.toolchains import Identity, Record
from tests.support.crashes import working_sandbox
from tests.support.needs import program

WRAPPER = '#!/bin/sh\nPYTHONPATH="${0%/bin/*}/lib/python3/site-packages" exec /usr/bin/python3 "$@"\n'
PACKAGE = """\
import os
from tensorflow.python.ops.gen_array_ops import *
imported_in = os.getpid()
uses_onednn = os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "1"
"""
OPS = """\
import os, sys
class InvalidArgumentError(Exception): pass
def _check(condition, values):
    if {is_fixed}:
        raise InvalidArgumentError("out of range")
    print("F tensorflow/core/framework/tensor_shape.cc:356] Check failed:", condition, values, file=sys.stderr)
    os.abort()
def constant(value, dtype=None): return value
def transpose(x, perm, name=None):
    if min(perm) < 0: _check("d >= 0", f"(0 vs. {{min(perm)}})")
def matrix_solve(x):
    _check("d < dims()", "(1 vs. 1)")
def avg_pool(x):
    if sys.modules["tensorflow"].uses_onednn: _check("d >= 0", "(0 vs. -1)")
def gather_v2(x):
    if {is_fixed} and x is None: raise ValueError("no value")
    if not {is_fixed}: os.kill(os.getpid(), 11)
"""
SCRIPT = "import tensorflow as tf\nx = tf.constant([[1.5, 2.5]])\ntf.transpose(x, perm=[-1, 0])\n"
CHECK = "F tensorflow/core/framework/tensor_shape.cc:356] Check failed: d >= 0 (0 vs. -7)\nAborted (core dumped)"


def form(script=SCRIPT, log=CHECK, version="2.16.1"):
    return (
        f"### TensorFlow version\n\n{version}\n\n"
        f"### Standalone code to reproduce the issue\n\n```shell\n{script}```\n\n"
        f"### Relevant log output\n\n```shell\n{log}\n```\n"
    )


@pytest.fixture
def only_added_toolchains(public_folder, monkeypatch):
    working_sandbox()
    monkeypatch.setenv("TOOLCHAINS_DIR", str(public_folder))
    monkeypatch.setattr(toolchains, "SYSTEM_LIBRARIES", public_folder)
    return public_folder


@pytest.fixture
def frameworks(only_added_toolchains):
    """2.16 has the bugs, and 2.19 has none."""
    program("/usr/bin/python3")
    for version, is_fixed in (("2.16.2", False), ("2.19.1", True)):
        home = only_added_toolchains / f"tensorflow@{version[:4]}"
        package = home / "lib/python3/site-packages/tensorflow"
        ops = OPS.format(is_fixed=is_fixed)
        files = {
            home / "bin/python": WRAPPER,
            package / "__init__.py": PACKAGE,
            package / "python/ops/gen_array_ops.py": ops,
        }
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o755)
        Record(package_version=version, identity=Identity("tensorflow", version), programs=["python"]).write(home)
    return only_added_toolchains
