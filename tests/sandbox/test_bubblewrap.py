"""Each guard is tried on a file, secret or listener that the test makes, and shown to be reachable without it."""

import socket
import threading
import uuid

import psutil
import pytest

from bot.sandbox import Process, ResourceLimits, Sandbox, SandboxError, Unconfined, bubblewrap
from bot.sandbox.process import MIB
from tests.support.needs import require


def shell(script, **settings):
    return Process(["bash", "-c", script], **settings)


def is_running(marker):
    return any(marker in " ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"]))


@pytest.mark.parametrize("confined", [True, False])
def test_a_job_gets_its_files_scripts_and_input(sandbox, confined):
    scripts = {"show": "#!/bin/sh\ncat note -; echo $WORD >&2; kill -SEGV $$"}
    job = Process(["./show"], {"note": "é "}, scripts, stdin=b"piped", environment={"WORD": "given"})
    execution = (sandbox if confined else Unconfined()).run(job)
    assert (execution.stdout.decode(), execution.stderr, execution.code) == ("é piped", "given\n", 139)
    assert not execution.cut_short


@pytest.mark.parametrize("name", ["../up", "/etc/name", "..", ""])
def test_a_file_stays_in_the_working_folder(name):
    with pytest.raises(ValueError, match="plain file name"):
        Process(["true"], {name: ""})


def test_files_outside_are_hidden(sandbox, public_folder):
    (public_folder / "key.pem").write_text("private")
    job = Process(["cat", str(public_folder / "key.pem")])
    assert Unconfined().run(job).stdout == b"private"
    assert sandbox.run(job).stdout == b""
    assert sandbox.run(Process(["test", "-e", __file__])).code == 1


def test_a_mount_is_read_only(sandbox, public_folder):
    (public_folder / "note").write_text("shown")
    public_folder.chmod(0o777)
    execution = sandbox.run(shell(f"cat {public_folder}/note; touch {public_folder}/new", mounts=[public_folder]))
    assert execution.stdout == b"shown"
    assert "Read-only" in execution.stderr


def test_the_environment_is_hidden(sandbox, monkeypatch):
    monkeypatch.setenv("MADE_UP_SECRET", "swordfish")
    seen = sandbox.run(shell("env; cat /proc/[0-9]*/environ")).stdout
    assert b"PATH=" in seen
    assert b"swordfish" not in seen


def test_a_listener_cannot_be_reached(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        job = shell(f"echo hello > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}")
        assert sandbox.run(job).code != 0
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert Unconfined().run(job).code == 0


def test_it_has_no_privileges(sandbox):
    status = sandbox.run(shell("id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status")).stdout.split()
    assert status[0] != b"0"
    assert status[1:] == [b"CapEff:", b"0" * 16, b"NoNewPrivs:", b"1"]


@pytest.mark.parametrize(("ending", "cut_short"), [("sleep 600", True), ("sleep 0.1", False)])
def test_no_process_outlives_the_job(sandbox, ending, cut_short):
    marker = f"marker-{uuid.uuid4()}"
    script = f"setsid bash -c 'echo started; exec -a {marker} sleep 600' & trap '' TERM; {ending}"
    execution = sandbox.run(shell(script, limits=ResourceLimits(seconds=2 if cut_short else 30)))
    assert execution.cut_short is cut_short
    assert not all(is_running(marker) for _ in range(100))


def test_a_job_can_be_stopped(sandbox):
    stop = threading.Event()
    threading.Timer(0.1, stop.set).start()
    assert sandbox.run(Process(["sleep", "600"], limits=ResourceLimits(seconds=600)), stop).cut_short


def test_output_is_bounded(sandbox):
    execution = sandbox.run(Process(["yes"], limits=ResourceLimits(output=MIB)))
    assert execution.cut_short
    assert len(execution.stdout) == MIB


@pytest.mark.parametrize(
    ("script", "tight"),
    [
        ("dd if=/dev/zero of=/dev/null bs=100M count=1", ResourceLimits(memory=64 * MIB)),
        ("for name in a b c; do head -c 1M /dev/zero > $name || exit; done", ResourceLimits(disk=2 * MIB)),
        (f"for _ in $(seq {psutil.cpu_count() + 20}); do sleep 60 & done", ResourceLimits(processes=8)),
    ],
    ids=["memory", "disk", "processes"],
)
def test_resources_are_limited(sandbox, script, tight):
    assert sandbox.run(Process(["sh", "-c", script])).code == 0
    refused = sandbox.run(Process(["sh", "-c", script], limits=tight))
    assert refused.code != 0
    assert not refused.cut_short


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (None, "Install the package bubblewrap"),
        ("echo 'bwrap: Unknown option --disable-userns' >&2; exit 1", "0.8 or later"),
        ("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "Permission denied.*user namespaces"),
        ('while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "does not hide"),
    ],
)
def test_the_self_test_names_the_cure(sandbox, public_folder, monkeypatch, body, advice):
    for program in ("choom", "prlimit", "setpriv"):
        (public_folder / program).symlink_to(f"/usr/bin/{program}")
    if body:
        (public_folder / "bwrap").write_text(f"#!/bin/sh\n{body}\n")
        (public_folder / "bwrap").chmod(0o755)
    monkeypatch.setattr(bubblewrap, "SEARCH_PATH", str(public_folder))
    with pytest.raises(SandboxError, match=advice):
        Sandbox().self_test()


def test_a_mount_may_lie_in_a_private_folder_of_which_nothing_else_shows(sandbox, tmp_path):
    require(Unconfined().run(Process(["bwrap", "--dev-bind", "/", "/", "true"])).succeeded, "root to be able to mount")
    tmp_path.chmod(0o700)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/note").write_text("shown")
    (tmp_path / "key.pem").write_text("private")
    result = sandbox.run(shell(f"cat {tmp_path}/build/note {tmp_path}/key.pem", mounts=[tmp_path / "build"]))
    assert result.stdout == b"shown"
    assert sandbox.run(Process(["id", "-u"], mounts=[tmp_path / "build"])).stdout != b"0\n"
