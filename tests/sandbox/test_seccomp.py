"""Each probe is harmless, and is shown to work without the filter."""

import pytest

from bot.sandbox import Process, Sandbox, SandboxError, Unconfined, seccomp
from tests.sandbox.probes import python

CALL = "libc = ctypes.CDLL(None, use_errno=True)\nif libc.{} < 0: raise OSError(os.strerror(ctypes.get_errno()))"
REFUSED = {
    "tracing": CALL.format("ptrace(0, 0, 0, 0)"),
    "unshare": CALL.format("unshare(0)"),
    "personality": CALL.format("personality(0)"),
    "inotify": CALL.format("inotify_init1(0)"),
    "disk past a file's end": CALL.format("fallocate(1, 1, ctypes.c_long(0), ctypes.c_long(4096))"),
    "internet socket": "socket.socket()",
    "netlink socket": "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)",
    "larger buffer": "socket.socketpair()[0].setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)",
    "file system's ioctl": "import fcntl; fcntl.ioctl(1, 2, bytes(8))",  # FIGETBSZ
    "memory file": "os.memfd_create('probe')",
    "shared memory": "mmap.mmap(-1, 4096)",
}


@pytest.mark.parametrize("script", REFUSED.values(), ids=REFUSED)
def test_a_call_that_no_compiler_needs_is_refused_and_is_no_crash(sandbox, script):
    assert Unconfined().run(python(script)).succeeded
    refused = sandbox.run(python(script))
    assert "Function not implemented" in refused.stderr
    assert refused.hit_limit


def test_the_zero_device_gives_no_shared_memory(sandbox):
    probe = python("mmap.mmap(os.open('/dev/zero', os.O_RDWR), 4096)")
    assert Unconfined().run(probe).succeeded
    assert "No such device" in sandbox.run(probe).stderr
    assert sandbox.run(Process(["head", "-c2", "/dev/zero"])).stdout == b"\0\0"


def test_threads_children_and_pools_work(sandbox):
    script = """
import asyncio, multiprocessing, subprocess
asyncio.run(asyncio.to_thread(subprocess.run, ["true"], check=True))
with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as pool:
    print(manager.list(pool.map(abs, [-1, -2])))
"""
    assert sandbox.run(python(script)).stdout == b"[1, 2]\n"


def test_nothing_runs_without_the_filter(sandbox, monkeypatch):
    monkeypatch.setattr(seccomp, "LIBRARY", "libabsent.so")
    seccomp.compiled_filter.cache_clear()
    with pytest.raises(SandboxError, match="Install the package libseccomp2"):
        Sandbox().self_test()
