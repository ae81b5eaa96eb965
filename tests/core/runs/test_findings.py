"""What runs on a row of releases say of the input and of the bug's age, in JSON, in the comment and in labels."""

from dataclasses import replace

import pytest

from bot.core.comment import render_comment
from bot.core.comment.output import as_json
from bot.core.labels import KnownLabels, Labeller
from bot.core.pipeline import Verdict, read
from bot.core.plan import plan_new_issue
from bot.core.runs import REMOTE, TRUNK, Run
from bot.core.runs.agenda import agenda
from bot.core.runs.remote import remote_runs_wanted
from bot.core.text.thread import Thread
from tests.core.runs.rows import ASSERTION, CRASH, ENDINGS, FRAMES, LLVM, build_of, runs_of, thread_of


def judged(row, thread=None, labels=None, **options):
    thread = thread or thread_of()
    reading = read(thread, LLVM, runs_of(read(thread, LLVM), row, **options))
    labeller = Labeller(LLVM, labels and KnownLabels(frozenset(labels)))
    return plan_new_issue(Verdict(reading, labeller.rank(reading.evidence, reading.assessed)), labeller).verdict


def answer(row, thread=None, **options):
    return as_json(judged(row, thread, **options))["reproduce"]


def line(verdict):
    return next(
        each
        for each in render_comment(verdict).splitlines()
        if each.startswith(("**Conf", "**Cra", "**Rep")) and "in `" not in each
    )


@pytest.mark.parametrize(
    ("row", "validity", "since"),
    [
        ("..XX", "valid", "18"),
        ("..xX", "valid", "18"),
        ("rr!!", "invalid", "18"),  # For invalid input, an ordinary error is a pass.
        ("rrXX.", "valid", None),  # For valid input it is not: that release lacked a feature.
        (".X.X", "valid", None),  # Scattered.
        (". XX", "valid", None),  # 17 was not run.
        (".uXX", "valid", None),
        (".OXX", "valid", None),
        ("XXXX", None, None),
        ("hhXX", None, None),
        ("....", "valid", None),
        ("..rr", "invalid", None),
        ("hhhh", None, None),
    ],
)
def test_input_and_since(row, validity, since):
    found = answer(row)
    assert (found["input"], found["since"], found["fixed_in"]) == (validity, since, None)


@pytest.mark.parametrize(
    "sign", ["1.\tCode generation\n", "1.\tRunning pass 'AArch64 Instruction Selection' on function '@f'\n"]
)
def test_an_input_that_the_reporters_compiler_accepted_is_not_called_invalid(sign):
    assert answer("rrrr", thread_of(CRASH.replace(FRAMES, sign + FRAMES)))["input"] is None


def test_ir_that_later_releases_cannot_read_is_valid():
    thread = Thread("", "```llvm\ndeclare void @f()\n```\n```\n$ opt -O2 a.ll\nSegmentation fault\n```")
    assert answer("..rr", thread)["input"] == "valid"


def test_an_error_under_a_standard_that_nobody_named_gives_no_label():
    verdict = judged("!!!!", CLAIM, labels=TRACKER)
    assert (labels_of(verdict)[0], "invalid input" in render_comment(verdict)) == ({"crash"}, False)


@pytest.mark.parametrize(("flags", "status"), [("", "crashed"), ("-mtriple=amdgcn", "confirmed")])
def test_a_back_end_that_gives_up_confirms_a_claim_only_for_a_named_target(flags, status):
    reading = read(Thread("llc asserts", f"```llvm\ndeclare void @f()\n```\n`llc {flags} a.ll`"), LLVM)
    [run] = runs_of(reading, "X")
    run = replace(run, output="LLVM ERROR: Cannot select: intrinsic %llvm.amdgcn.x\nStack dump:\n")
    assert reading.with_runs([run]).assessed.status == status


def test_only_a_pass_with_assertions_means_fixed():
    assert answer("XX..")["fixed_in"] is None
    assert answer("XX..", has_assertions=True)["fixed_in"] == "18"
    assert answer("XX..", thread_of(words="clang version 20.0.0git"), has_assertions=True)["fixed_in"] is None


def test_a_bug_is_not_dated_later_than_the_reporters_own_build():
    assert answer("..XX", thread_of(words="clang version 17.0.6"))["since"] is None
    assert answer("..XX", thread_of(words="clang version 18.1.0"))["since"] == "18"


def test_a_pass_without_assertions_does_not_date_an_assertion():
    thread = thread_of(ASSERTION)
    reading = read(thread, LLVM)
    runs = [*runs_of(reading, ".."), *runs_of(reading, "A", first=18, has_assertions=True)]
    assert reading.with_runs(runs).assessed.dating.since is None
    assert reading.with_runs([*runs, *runs_of(reading, " .", has_assertions=True)]).assessed.dating.since == "18"


def test_a_crash_that_is_not_confirmed_dates_nothing():
    found = answer("..XX", thread_of('clang++ -c a.cpp\nAssertion `rank == 2 && "needs a matrix"\' failed.\n'))
    assert (found["status"], found["since"], found["input"]) == ("crashed", None, "valid")


def test_a_crash_that_was_not_run_again_is_not_claimed():
    assert answer("..x")["status"] == "not_reproduced"


@pytest.mark.parametrize(
    ("row", "options", "says"),
    [
        ("..XXX", {}, "**Confirmed** on 20.1.0 · valid input · since 18 (17 passes)"),
        ("..Xxx", {}, "**Confirmed** on 18.1.0 · valid input · since 18 (17 passes) · still fails on 20"),
        ("XXXX..", {}, "**Confirmed** on 19.1.0 · valid input · fails on 16 to 19 · not on 20 and 21 (no assertions)"),
        ("X.X", {}, "**Confirmed** on 18.1.0 · valid input · fails on 16 and 18"),
        ("X.", {"has_assertions": True}, "**Confirmed** on 16.1.0 with assertions · valid input · fixed in 17"),
        ("rrrr", {}, "**Reproduce** · invalid input"),
        ("uhuh", {}, "**Reproduce**"),
        ("OOOO", {}, "**Reproduce**"),
    ],
)
def test_the_line(row, options, says):
    assert line(judged(row, **options)) == says


def test_a_pass_is_mentioned_only_on_a_build_that_should_have_failed():
    assert "not reproduced on 17.1.0" in line(judged("...", thread_of(words="clang version 17.1.0")))
    assert "not reproduced" not in line(judged("...", thread_of(words="clang version 19.1.0")))
    assert "not reproduced" not in line(judged("...", thread_of(ASSERTION, "clang version 17.1.0")))
    assert "not reproduced on 18.1.0" in render_comment(judged("..."), asked=True)


def labels_of(verdict):
    own = [label for label in verdict.labels if not label.component]
    return {label.name for label in own if label.apply}, {label.name for label in own if label.suggest}


TRACKER = ["crash", "crash-on-valid", "crash-on-invalid", "regression:18", "confirmed"]


@pytest.mark.parametrize(
    ("row", "tracker", "applied", "suggested"),
    [
        ("..XX", TRACKER, {"crash-on-valid", "regression:18"}, {"confirmed"}),
        ("rrr!", TRACKER, {"crash-on-invalid"}, {"confirmed"}),  # It has no `regression:19`.
        ("....", TRACKER, {"crash-on-valid"}, set()),
        ("hhhh", TRACKER, {"crash"}, set()),
        ("", TRACKER, {"crash"}, set()),
        ("..XX", ["crash"], {"crash"}, set()),
    ],
)
def test_labels_follow_a_runs_evidence_where_the_tracker_has_them(row, tracker, applied, suggested):
    assert labels_of(judged(row, labels=tracker)) == (applied, suggested)


CLAIM = Thread("Clang crashes on a pack", "With `clang++ -c a.cpp`:\n```cpp\nint a;\n```\n")


def test_a_report_without_a_trace_gets_its_failure_from_a_run():
    assert render_comment(judged("", CLAIM)) is None
    assert render_comment(judged("....", CLAIM)) is None
    verdict = judged("..XX", CLAIM)
    assert render_comment(verdict).startswith("**Crash** (`Segmentation fault`) in `clang::Sema::checkPack`")
    assert "trace from the run" in render_comment(verdict)
    assert verdict.reading.fingerprint != judged("", CLAIM).reading.fingerprint
    assert {"clang:frontend", "crash-on-valid"} <= {label.name for label in verdict.labels}


def test_a_crash_of_only_much_older_releases_is_not_that_reports():
    thread = replace(CLAIM, body=f"clang version 20.0.0git\n\n{CLAIM.body}")
    assert render_comment(judged("XX..", thread)) is None
    assert answer("XXXX", thread)["status"] == "confirmed"


@pytest.mark.parametrize(
    "title", ["Could packs be faster?", "Miscompilation makes my program crash", "Slow, but doesn't crash"]
)
def test_a_report_that_claims_no_crash_of_the_compiler_is_not_run(title):
    assert read(replace(CLAIM, title=title), LLVM).reported_failure is None


def test_the_reporters_release_is_tried_first_and_each_release_once():
    reading = read(thread_of(words="clang version 18.1.8"), LLVM)
    own = replace(build_of("18.1.7"), revision="abc1234")
    builds = [*map(build_of, ("16.0.6", "19.1.7", "18.1.8", "18.1.3", "21.1.8")), own]
    [(_, wanted)] = agenda(reading.failure, reading.candidates[:1], [], builds).to_confirm
    assert [build.version for build in wanted] == ["18.1.8", "18.1.7", "19.1.7", "16.0.6", "21.1.8"]


@pytest.mark.parametrize(("broken", "since", "fixed_in"), [(range(13, 99), "13", None), (range(9, 20), "9", "20")])
def test_remote_releases_are_bisected(broken, since, fixed_in):
    reading = read(thread_of(ASSERTION, "clang version 15.0.0"), LLVM)
    versions = [*(f"{release}.1.0" for release in range(4, 23)), TRUNK]
    builds = [replace(build_of(version, True), key=REMOTE + version, folder=None) for version in versions]
    runs = []
    while pair := next(remote_runs_wanted(reading.failure, reading.candidates, runs, builds), None):
        candidate, build = pair
        runs.append(Run(candidate, candidate.digest, build, *ENDINGS["A" if min(build.release, 98) in broken else "."]))
    dating = reading.with_runs(runs).assessed.dating
    assert (dating.since, dating.fixed_in, runs[0].build.version) == (since, fixed_in, TRUNK)
    assert len(runs) <= 9
