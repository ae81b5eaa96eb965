"""Every process here stays far below its own limit, so only the bound on all runs can end one."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from bot.sandbox import Process, ResourceLimits, Sandbox, memory
from bot.sandbox.memory import MemoryBudget
from bot.sandbox.process import MIB
from tests.sandbox.probes import python

PATIENT = ResourceLimits(seconds=120)
# One that is not ended goes on to print.
WAIT = "\ntime.sleep(20); print('survived', flush=True)"
HOARDS = {
    "one process": "kept = b'x' * 120 * 2**20",
    "children": "os.fork(); os.fork(); kept = b'x' * 30 * 2**20",
    "orphans": "if not os.fork():\n os.setsid()\n if os.fork(): os._exit(0)\n kept = b'x' * 120 * 2**20",
    "files": "for name in range(12): open(str(name), 'wb').write(b'x' * 9 * 2**20)",
    "empty files": "for name in range(110_000): open(str(name), 'w').close()",
    "sockets": "os.fork(); os.fork(); kept = [socket.socketpair() for _ in range(100)]",
    "a thread that outlives the first": f"""
def hoard():
    time.sleep(0.2); kept = b'x' * 120 * 2**20; {WAIT.strip()}; os._exit(0)
threading.Thread(target=hoard).start()
ctypes.CDLL(None).pthread_exit(0)""",
}


@pytest.fixture
def bounded(sandbox):
    return Sandbox(MemoryBudget(100 * MIB))


@pytest.mark.parametrize("hoard", HOARDS.values(), ids=HOARDS)
def test_a_run_past_the_bound_hits_a_limit(bounded, hoard):
    result = bounded.run(python(hoard + WAIT, limits=PATIENT))
    assert (result.cut_short, result.hit_limit, result.stdout) == (True, True, b"")


def test_files_count_where_root_may_not_look_at_them(bounded, monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(memory.os, "statvfs", refuse)
    assert bounded.run(python(HOARDS["files"] + WAIT, limits=PATIENT)).cut_short


def test_a_run_within_the_bound_is_left_alone(bounded):
    assert bounded.run(python("kept = b'x' * 60 * 2**20; time.sleep(0.5)", limits=PATIENT)).succeeded


def test_of_runs_that_fit_only_alone_the_largest_ends(bounded):
    stop = threading.Event()
    small = python("kept = b'x' * 35 * 2**20; time.sleep(100)", limits=PATIENT)
    with ThreadPoolExecutor() as pool:
        spared = pool.submit(bounded.run, small, stop)
        try:
            ended = bounded.run(python("kept = b'x' * 70 * 2**20" + WAIT, limits=PATIENT))
            assert (ended.hit_limit, ended.stdout) == (True, b"")
            assert bounded.run(Process(["sleep", "0.3"])).succeeded
            assert not spared.done()
        finally:
            stop.set()


def test_by_default_all_sandboxes_share_at_most_half_of_the_machine():
    assert Sandbox().memory is Sandbox().memory
    assert 0 < Sandbox().memory.limit <= psutil.virtual_memory().total / 2


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/system.slice/bot", {"system.slice/bot/memory.max": "max", "system.slice/memory.max": MIB}),
        ("0::/", {"memory.max": MIB}),
        ("4:memory:/docker/unmounted", {"memory/memory.limit_in_bytes": MIB}),
    ],
)
def test_a_containers_or_services_limit_stands_for_the_machine(tmp_path, monkeypatch, line, files):
    for name, text in {"self/cgroup": line, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "PROC", tmp_path)
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    assert memory.machine_memory() == MIB


def test_the_kernel_would_kill_a_run_before_the_bot(sandbox):
    script = "echo 0 > /proc/self/oom_score_adj; cat /proc/self/oom_score_adj"
    assert sandbox.run(Process(["sh", "-c", script])).stdout == b"1000\n"
