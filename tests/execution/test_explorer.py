"""Compiler Explorer's builds, against a server on loopback that runs real compilers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate

import pytest

from bot.core.errors import UserError
from bot.core.failures import read_output
from bot.core.failures.compare import SAME
from bot.core.invocation import Invocation
from bot.core.reproducer import Reproducer
from bot.core.runs import Doubt
from bot.core.runs.results import result_of
from bot.execution.explorer import MAX_REQUESTS, Explorer, client
from bot.proxies import open_http
from tests.support.crashes import FOREIGN_BUILTIN, FOREIGN_INTRINSIC, SIZED_COROUTINE, ZERO_UNROLL
from tests.support.explorer import reply_of, serving_explorer

DAY = 24 * 60 * 60
ASSERTION = (
    "clang++: /root/llvm-project/clang/lib/Sema/Sema.cpp:7: void clang::Sema::f(): Assertion `isValid()' failed."
)


def compiling(text="int a;\n", *flags, name="a.c", tool="clang", **others):
    return Reproducer((Invocation(tool, (*flags, name)),), {name: text, **others})


class Rig:
    def __init__(self, server):
        self.server, self.now = server, 1_800_000_000.0
        self.explorer = Explorer(server.url, open_http, lambda: self.now)

    def build(self, version="trunk"):
        return next(build for build in self.explorer.builds() if build.version == version)

    def run(self, reproducer, version="trunk", report=1, **options):
        return self.explorer.for_report(report).run(self.build(version), reproducer, "candidate", **options)


@pytest.fixture
def rig():
    with serving_explorer() as server:
        yield Rig(server)


def test_lists_only_builds_with_assertions_and_only_once(rig):
    builds = rig.explorer.builds()
    assert [(build.version, build.tools, build.has_assertions, build.folder) for build in builds] == [
        ("trunk", ("clang", "clang++", "llc", "opt"), True, None),
        ("19.1.0", ("clang", "clang++", "llc"), True, None),
    ]
    assert rig.explorer.builds() == builds
    assert len(rig.server.requests) == 3


def test_only_trunk_is_another_build_the_next_day(rig):
    trunk, release = rig.explorer.builds()
    rig.now += DAY
    assert rig.build().key != trunk.key
    assert rig.build("19.1.0") == release


@pytest.mark.parametrize(
    ("crash", "version"),
    [
        (FOREIGN_BUILTIN, "trunk"),
        (FOREIGN_BUILTIN, "19.1.0"),
        (FOREIGN_INTRINSIC, "19.1.0"),
        (SIZED_COROUTINE, "trunk"),
    ],
    ids=lambda value: getattr(value, "tool", value),
)
def test_a_real_crash_is_read_as_the_reported_one(rig, crash, version):
    run = rig.run(crash.reproducer(), version)
    assert (run.doubt, run.candidate, run.build.version) == (None, "candidate", version)
    assert result_of(run, crash.failure).likeness is SAME
    assert run.reproducer.files == {crash.name: crash.text}


def test_nothing_is_stored_and_no_credentials_are_sent(rig):
    rig.run(compiling())
    assert [request.body["allowStoreCodeDebug"] for request in rig.server.compilations] == [False]
    assert not any({"Authorization", "Cookie"} & set(request.headers) for request in rig.server.requests)


def test_diagnostics_are_plain_and_name_the_input(rig):
    run = rig.run(compiling("int a = b;\n"))
    assert run.output.startswith("a.c:1:9: error: use of undeclared identifier 'b'")
    assert (run.exit_code, run.doubt) == (1, Doubt.REJECTED)


@pytest.mark.parametrize("version", ["trunk", "19.1.0"])
@pytest.mark.parametrize(
    "reproducer",
    [
        compiling("int class;\n", "-c", "-Werror", "-o", "a.o"),
        compiling("class A {};\n", "-fsyntax-only", name="a.cpp"),
        compiling("class A {};\n", "-S", "-w", tool="clang++"),
        compiling('#include "b.h"\nB b;\n', "-c", **{"b.h": "typedef int B;\n"}),
        compiling("int a = TWO;\n", "-DTWO=1 + 1"),
        compiling("define void @f() {\n  ret void\n}\n", "-c", "-w", name="a.ll"),
    ],
)
def test_what_passes_in_a_shell_passes_there(rig, reproducer, version):
    run = rig.run(reproducer, version)
    assert (run.exit_code, run.doubt, run.output) == (0, None, "")


def test_an_object_file_is_made_where_the_command_makes_one(rig):
    assembled_late = '__asm__(".long a - b");\n'
    assert rig.run(compiling(assembled_late, "-S")).exit_code == 0
    assert rig.run(compiling(assembled_late, "-c")).exit_code == 1


def test_a_front_end_line_goes_through_the_driver_and_its_pass_proves_nothing(rig):
    crash = FOREIGN_BUILTIN
    run = rig.run(crash.reproducer("-cc1", "-triple", "x86_64", "-emit-obj"))
    assert result_of(run, crash.failure).likeness is SAME
    assert "-cc1" not in run.reproducer.stages[0].arguments
    assert rig.run(compiling("int a;\n", "-cc1", "-emit-obj")).doubt is Doubt.PARTIAL


@pytest.mark.parametrize(
    ("reproducer", "doubt"),
    [
        (compiling("#pragma clang __debug crash\n"), Doubt.ASKS_TO_CRASH),
        (compiling("int a;\n", "-fno-such-thing"), Doubt.UNKNOWN_OPTION),
        (FOREIGN_INTRINSIC.reproducer("-mattr=+nothing"), Doubt.IGNORED),
    ],
)
def test_doubts_are_noted(rig, reproducer, doubt):
    assert rig.run(reproducer).doubt is doubt


@pytest.mark.parametrize("code", [132, 70, -1, 139])
def test_each_code_of_a_crash_lets_an_assertion_count(rig, code):
    rig.server.reply = reply_of(code, ASSERTION)
    assert result_of(rig.run(compiling()), read_output(ASSERTION)[0]).likeness is SAME


@pytest.mark.parametrize(
    "reply",
    [
        reply_of(132, ASSERTION, timedOut=True),
        reply_of(0, "", truncated=True),
        reply_of(70, "Killed - processing time exceeded"),
        reply_of(-1, "Program terminated with signal: SIGKILL"),
        reply_of(143, ""),
        reply_of(-1, "Internal Compiler Explorer error"),
    ],
)
def test_a_run_that_was_cut_short_hit_a_limit(rig, reply):
    rig.server.reply = reply
    assert rig.run(compiling()).doubt is Doubt.LIMIT


def test_a_compiler_that_runs_out_of_time_hit_a_limit(rig):
    rig.server.seconds = 0
    assert rig.run(compiling()).doubt is Doubt.LIMIT


@pytest.mark.parametrize(
    "reproducer",
    [
        ZERO_UNROLL.reproducer(),
        compiling("int a;\n", "-fplugin=a.so"),
        compiling("int a;\n", "@flags"),
        compiling('char *api_key = "9f8e7d6c5b4a3928";\n'),
        compiling("int a;\n" * 100_000),
        replace(compiling(), stages=(Invocation("clang", ("a.c",)), Invocation("llc"))),
        replace(compiling(), stages=(Invocation("clang", ("a.c",), (("LLVM_X", "1"),)),)),
    ],
    ids=["tool", "plugin", "response file", "credential", "large", "pipe", "variable"],
)
def test_what_it_cannot_or_may_not_take_is_not_sent(rig, reproducer):
    assert rig.run(reproducer) is None
    assert rig.server.compilations == []


def test_a_release_takes_only_its_own_tools(rig):
    assert rig.run(SIZED_COROUTINE.reproducer(), "19.1.0") is None


def test_a_report_makes_twelve_requests_however_many_threads_and_jobs_ask(rig):
    rig.server.reply = reply_of(0, "")
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(rig.run, (compiling(f"int a{number};\n") for number in range(20))))
    assert len(rig.server.requests) == MAX_REQUESTS == 12
    assert len(list(filter(None, runs))) == len(rig.server.compilations)
    assert rig.explorer.for_report(1).requests_left == 0
    assert rig.run(compiling("int other;\n"), report=2)


def test_a_run_is_asked_for_once(rig):
    first = rig.run(compiling())
    assert rig.explorer.for_report(2).run(rig.build(), compiling(), "other") == replace(first, candidate="other")
    assert len(rig.server.compilations) == 1


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_kept_without_waiting(rig, as_date):
    build, report = rig.build("19.1.0"), rig.explorer.for_report(1)
    rig.server.status, rig.server.retry_after = 429, formatdate(rig.now + 900, usegmt=True) if as_date else 900
    assert report.run(build, compiling(), "") is None
    rig.server.status = 200
    rig.now += 899
    assert (report.run(build, compiling(), ""), rig.explorer.builds()) == (None, ())
    assert len(rig.server.compilations) == 1
    rig.now += 2
    assert report.run(build, compiling(), "").exit_code == 0


@pytest.mark.parametrize("status", [302, 403, 503])
def test_a_failing_service_is_asked_once_and_again_after_a_pause(rig, status):
    rig.server.status = status
    assert rig.explorer.builds() == rig.explorer.builds() == ()
    assert len(rig.server.requests) == 1
    rig.server.status = 200
    rig.now += client.PAUSE_SECONDS
    assert len(rig.explorer.builds()) == 2


def test_a_service_that_goes_down_leaves_the_pool(rig):
    build = rig.build()
    rig.server.stop()
    assert rig.explorer.for_report(1).run(build, compiling(), "") is None
    assert rig.explorer.builds() == ()


def test_a_service_that_hangs_is_given_up_on(rig, monkeypatch):
    monkeypatch.setattr(client, "LISTING_SECONDS", 0.05)
    rig.server.awake.clear()
    assert rig.explorer.builds() == ()
    assert len(rig.server.requests) <= 1


def test_a_caller_out_of_time_or_a_refused_request_does_not_stop_the_others(rig):
    rig.build()
    rig.server.awake.clear()
    assert rig.run(compiling(), seconds=0.05) is None
    rig.server.awake.set()
    rig.server.status = 404
    assert rig.run(compiling()) is None
    rig.server.status, rig.server.reply = 200, reply_of(0, "x" * 9_000_000)
    assert rig.run(compiling()) is None
    rig.server.reply = None
    assert rig.run(compiling()).exit_code == 0


@pytest.mark.parametrize("url", ["", "localhost", "ftp://127.0.0.1", "http://me:secret@127.0.0.1", "http://["])
def test_a_bad_address_is_refused(url):
    with pytest.raises(UserError, match="must look like"):
        Explorer(url, open_http)
