"""Confirming, dating and minimising scripts, and the guards round them, in the real sandbox."""

import socket
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.core.runs import Doubt
from bot.core.runs.reproduction import Status
from bot.core.text.thread import Thread
from bot.execution import Session, open_verifier
from bot.execution.builds import RunMode
from tests.support.frameworks import CHECK, SCRIPT, form

IMPORT = "import tensorflow as tf\n"
STOPS = "assert '2.16' in tf.__file__"
GONE = "(tf.transpose if '2.16' in tf.__file__ else tf.gone)(1, [-1])"
SEGFAULT = "Segmentation fault (core dumped)"


@pytest.fixture
def verifier(frameworks):
    return open_verifier()


@pytest.fixture
def triage(verifier):
    def triage(body, title="It aborts", *, minimise=False):
        thread, rules = Thread(title, body), Rules("tensorflow/tensorflow")
        reading = read(thread, rules)
        given = reading.reported_failure, reading.candidates
        with closing(Session(300)) as session:
            runs = verifier.confirm(session, *given, allow_scripts=True)
            runs += verifier.minimise(session, *given, runs, allow_scripts=True) if minimise else []
        return read(thread, rules, runs)

    return triage


def test_nothing_runs_unless_scripts_are_allowed(verifier):
    reading = read(Thread("", form()), Rules())
    with closing(Session(300)) as session:
        assert not verifier.confirm(session, reading.failure, reading.candidates)


def test_a_check_is_the_same_whatever_its_values_and_an_exception_is_its_fix(triage):
    shown = triage(form()).reproduction
    assert (shown.status, shown.run.build.series, shown.validity) == (Status.CONFIRMED, "2.16", None)
    assert (shown.dating.fixed_in, shown.raised) == ("2.19", "InvalidArgumentError")


@pytest.mark.parametrize(
    ("script", "version"),
    [
        (SCRIPT, "2.20.0"),
        (SCRIPT.replace("x =", "assert '2.16' in tf.__file__\nx ="), "2.16.1"),
        (f"{IMPORT}{GONE}\n", "2.16.1"),
        (SCRIPT, "2.19"),
        (SCRIPT, "2.19.0"),
        (SCRIPT, "v1.12.1-120000-g0123456789a 2.20.0-dev20250301"),
        (f"{IMPORT}def main():\n    {STOPS}\n    tf.transpose(1, [-1])\nmain()\n", "2.16.1"),
        (f"import atexit\n{IMPORT}{STOPS}\natexit.register(tf.transpose, 1, [-1])\n", "2.16.1"),
        (f"{IMPORT}try:\n    {GONE}\nexcept Exception as e:\n    print('Error:', e)\n", "2.16.1"),
        (f"{IMPORT}try:\n    {GONE}\nexcept:\n    pass\n", "2.16.1"),
    ],
    ids=[
        *("reported later", "stops earlier", "interface is gone", "reported on it", "reported on its first patch"),
        *("reported on a nightly", "stops earlier in a function", "stops before the exit", "caught", "swallowed"),
    ],
)
def test_these_show_no_fix(triage, script, version):
    shown = triage(form(script, version=version)).reproduction
    assert (shown.status, shown.dating.fixed_in, shown.footprint.standing) == (Status.CONFIRMED, None, None)


def test_a_release_that_fails_only_for_the_reporter_puts_later_passes_in_doubt(verifier):
    reading = read(Thread("", form(version="2.20.0")), Rules())
    with closing(Session(300)) as session:
        runs = verifier.confirm(session, reading.failure, reading.candidates, allow_scripts=True)
    passing = next(run for run in runs if run.build.series == "2.19")
    later = replace(passing, build=replace(passing.build, key="later", version="2.22.0"))
    assert reading.with_runs([*runs, later]).reproduction.dating.fixed_in is None
    assert reading.with_runs([*(run for run in runs if run != passing), later]).reproduction.dating.fixed_in == "2.22"


@pytest.mark.parametrize(
    ("script", "raised"),
    [
        ("tf.transpose(1, [-1])  # F tensor_shape.cc:356] Check failed: d >= 0 (0 vs. -1)", "InvalidArgumentError"),
        ("def main():\n    tf.transpose(1, [-1])\nmain()", "InvalidArgumentError"),
        ("tf.transpose(1, [-1] if '2.16' in tf.__file__ else [1])\n1 / 0", None),
    ],
    ids=["the crash in a comment", "in a function", "an exception further on"],
)
def test_these_show_a_fix(triage, script, raised):
    shown = triage(form(f"{IMPORT}{script}\n")).reproduction
    assert (shown.dating.fixed_in, shown.raised) == ("2.19", raised)


@pytest.mark.parametrize(
    ("script", "fixed_in"),
    [
        ("tf.gather_v2(1)", None),
        ("tf.gather_v2(1)\n1 / 0", None),
        ("tf.gather_v2(None)", "2.19"),
        ("try:\n    tf.gather_v2(None)\nexcept Exception as e:\n    print('Error:', e)", "2.19"),
    ],
)
def test_a_bad_access_is_fixed_only_where_it_raises(triage, script, fixed_in):
    shown = triage(form(f"{IMPORT}{script}\n", SEGFAULT)).reproduction
    assert (shown.status, shown.dating.fixed_in) == (Status.CONFIRMED, fixed_in)


@pytest.mark.parametrize(
    ("script", "log", "title", "status", "doubt"),
    [
        ("tf.matrix_solve(1)", CHECK, "", Status.NOT_REPRODUCED, None),
        ("tf.matrix_solve(1)", SEGFAULT, "", Status.NOT_REPRODUCED, None),
        ("tf.matrix_solve(1)", "Aborted (core dumped)", "", Status.CONFIRMED, None),
        ("tf.transpose(1, [-1])", CHECK, "tf.raw_ops.LRNGrad aborts", Status.CRASHED, None),
        ("tf.matrix_solve(1)", "", "It aborts", Status.CONFIRMED, None),
        ("int('a')", "", "It aborts", Status.NOT_REPRODUCED, None),
        ("int('a')  # Check failed: d >= 0 (0 vs. -1)", CHECK, "", Status.NOT_REPRODUCED, None),
        ("print('Check failed: d >= 0 (0 vs. -1)')\nint('a')", CHECK, "", Status.NOT_REPRODUCED, None),
        ("open('model.pb')", CHECK, "", Status.NOT_REPRODUCED, Doubt.UNMET),
        ("raise RuntimeError('No GPU found')", CHECK, "", Status.NOT_REPRODUCED, Doubt.UNMET),
        ("import os\nos.kill(os.getpid(), 11)", SEGFAULT, "", Status.NOT_REPRODUCED, Doubt.ASKS_TO_CRASH),
        ("import sys\nsys.exit(139)", SEGFAULT, "", Status.NOT_REPRODUCED, Doubt.ASKS_TO_CRASH),
    ],
)
def test_what_a_run_counts_as(triage, script, log, title, status, doubt):
    shown = triage(form(f"{IMPORT}{script}\n", log), title).reproduction
    assert (shown.status, shown.run.doubt) == (status, doubt)


def test_the_op_of_a_run_stands_in_where_the_report_names_none(triage):
    reading = triage(form(f"{IMPORT}tf.matrix_solve(1)\n", "Check failed: d < dims() (1 vs. 1)"))
    assert reading.failure.op == "tf.raw_ops.MatrixSolve"
    assert "MatrixSolve" in reading.components[0].evidence[0]


def test_a_mended_script_is_shown_only_if_it_fails(triage):
    shown = triage(form("tf.transpose(1, perm=[-1])\n")).reproduction
    assert (shown.status, shown.reproducer.mended) == (Status.CONFIRMED, True)
    assert shown.reproducer.files == {"repro.py": f"{IMPORT}tf.transpose(1, perm=[-1])\n"}
    assert triage(form("tf.transpose(1, perm=[1])\n")).reproduction.reproducer.guessed


def test_a_script_that_is_unsafe_to_repeat_is_confirmed_all_the_same(triage):
    assert triage(form(SCRIPT.replace("0])", "0], name='db://a/b')"))).reproduction.status is Status.CONFIRMED


def test_minimising_leaves_what_a_person_would_write(triage):
    script = (
        f"import os, sys\n{IMPORT}def main(order, size=300):\n    x = tf.constant([[1.5] * size], dtype='f')\n"
        "    try:\n        out = tf.transpose(x, perm=order, name='t')\n        print(out)\n    except KeyError:\n"
        "        tf.matrix_solve(x)\nif __name__ == '__main__':\n    main([2, -4096, 0])\n"
    )
    shown = triage(form(script), minimise=True).reproduction
    assert shown.reproducer.files == {"repro.py": f"{IMPORT}tf.transpose(0, perm=[-1])\n"}


@pytest.mark.parametrize(
    ("before", "setting"),
    [
        ("", "import os\nos.environ['TF_ENABLE_ONEDNN_OPTS'] = '1'\n"),
        ("```\nexport TF_ENABLE_ONEDNN_OPTS=1\nexport TF_CPP_VMODULE=a\n```\n", ""),
        ("", ""),
    ],
    ids=["in the script", "exported", "guessed"],
)
def test_minimising_keeps_only_the_variables_that_matter(triage, before, setting):
    shown = triage(before + form(f"{setting}{IMPORT}x = 5\ntf.avg_pool(x)\n"), minimise=True).reproduction.reproducer
    assert shown.files == {"repro.py": f"{setting}{IMPORT}tf.avg_pool(5)\n"}
    assert shown.stages[0].environment == (() if setting else (("TF_ENABLE_ONEDNN_OPTS", "1"),))


def test_a_crash_at_shutdown_is_confirmed_and_minimised_from_cold_starts(triage):
    script = f"import atexit\n{IMPORT}print(1)\natexit.register(tf.gather_v2, 1)\n"
    shown = triage(form(script, SEGFAULT), minimise=True).reproduction
    assert shown.reproducer.files == {"repro.py": script.replace("print(1)\n", "")}


@pytest.fixture
def run(verifier):
    build = next(iter(verifier.builds().values()))

    def run(session, text, mode=RunMode.QUICK, seconds=20):
        return session.run(build, Case((Invocation("python"),), "repro.py", IMPORT + text), mode, seconds)

    return run


@pytest.fixture
def session():
    with closing(Session(300)) as session:
        yield session


def test_candidates_share_one_import_but_no_state(run, session):
    probe = "import os, sys\nprint(tf.imported_in != os.getpid(), hasattr(tf, 'a'), os.listdir(), file=sys.stderr)\n"
    run(session, "tf.a = 1\nopen('left', 'w')\n")
    assert run(session, probe).stderr == "True False ['repro.py']\n"


@pytest.mark.parametrize("mishap", ["while True: pass", "import os\nos.kill(os.getppid(), 9)"])
def test_the_search_outlives_a_candidate_that_hangs_or_ends_the_server(run, session, mishap):
    assert run(session, mishap, seconds=0.5).hit_limit
    assert run(session, "").succeeded


def test_no_server_outlives_its_session(run, session):
    run(session, "")
    session.close()
    assert "fork server" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("mode", RunMode)
class TestGuards:
    def test_a_canary_is_hidden(self, run, session, mode, frameworks, monkeypatch):
        (canary := frameworks / "canary").write_text("")
        monkeypatch.setenv("GITHUB_PRIVATE_KEY", "canary")
        probe = f"import os\nassert 'canary' not in str(os.environ)\nopen({str(canary)!r})"
        assert "FileNotFoundError" in run(session, probe, mode).stderr

    def test_a_listener_is_out_of_reach(self, run, session, mode):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setblocking(False)
            assert (
                "OSError"
                in run(session, f"import socket\nsocket.create_connection({listener.getsockname()})", mode).stderr
            )
            with pytest.raises(BlockingIOError):
                listener.accept()

    def test_a_fork_loop_is_stopped(self, run, session, mode):
        result = run(
            session, "import os, time\nfor _ in range(2000):\n    os.fork() or (time.sleep(5), os._exit(0))", mode
        )
        assert result.hit_limit

    def test_a_large_allocation_is_refused(self, run, session, mode):
        assert "MemoryError" in run(session, "bytes(9 * 2**30)", mode).stderr

    def test_nothing_reaches_the_next_report(self, run, session, mode):
        places = "('/tmp/mark', '/dev/shm/mark', tf.__path__[0] + '/mark')"
        marking = f"for place in {places}:\n    open(place, 'w')"
        assert "Read-only file system" in run(session, marking, mode).stderr
        with closing(Session(300)) as following:
            assert run(following, f"import os\nassert not any(map(os.path.exists, {places}))", mode).succeeded
