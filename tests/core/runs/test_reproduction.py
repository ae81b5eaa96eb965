"""From runs to what is claimed and posted."""

from dataclasses import replace

import pytest

from bot.core.comment import render_comment, render_evidence
from bot.core.comment.output import as_json
from bot.core.pipeline import Verdict, read
from bot.core.reproduce import script
from bot.core.rules import Rules
from bot.core.runs import Build, Run, Savings
from bot.core.text.thread import Thread

ERROR = "LLVM ERROR: Cannot select: intrinsic %llvm.aarch64.clrex\n"
ASSERTION = """\
llc: Lower.cpp:10: void lowerSplat(Node): Assertion `lanes > 0' failed.
 #0 0x000055aa00001000 lowerSplat(Node) Lower.cpp:10:3
 #1 0x000055aa00002000 llvm::Lowering::lower(Node) Lower.cpp:80:3
"""
SOURCE = "define void @f() {\n  ret void\n}\n"
OLD, NEW, NIGHTLY = (Build(version, "llvm", version) for version in ("16.0.6", "19.1.7", "19.0.0git"))


def reading_of(source=SOURCE, log=ERROR, flags="-O2"):
    return read(Thread("llc crashes", f"```llvm\n{source}```\n```\n$ llc {flags} a.ll\n{log}```\n"), Rules())


def run_of(reading, build=NEW, output=ERROR, minimised_to=None):
    reproducer = reading.reproducer
    run = Run(reproducer, reproducer.digest, build, 134 if output else 0, output)
    smaller = replace(reproducer, files={"a.ll": minimised_to})
    return replace(run, reproducer=smaller, savings=Savings((1, 1), (3, 1))) if minimised_to else run


def said(reading, *runs):
    verdict = Verdict(reading.with_runs(runs), ())
    return as_json(verdict)["reproduce"], render_comment(verdict, asked=True)


def segfault(*functions):
    frames = (f" #{n} 0x000055bb0000{n}000 {name} (llc+0x{n + 7}00{len(name)})\n" for n, name in enumerate(functions))
    return f"Stack dump:\n{''.join(frames)}Segmentation fault\n"


def test_a_nameless_crash_is_only_a_crash_and_dates_nothing():
    reading = reading_of(log=ASSERTION)
    answer, comment = said(reading, run_of(reading, OLD, segfault("", "")), run_of(reading, NEW, ""))
    assert (answer["status"], answer["build"]["version"]) == ("crashed", "16.0.6")
    assert answer["versions"] == {"16": "unknown", "19": "unknown"}
    assert "**Crashes** on 16.0.6, but nothing shows that it is this bug · valid input\n" in comment


def test_a_migrated_run_gives_way_to_a_real_one():
    reading = reading_of()
    migrated = replace(run_of(reading, minimised_to=SOURCE), candidate="")
    assert said(reading, migrated)[0]["status"] == "confirmed"
    assert said(reading, migrated, run_of(reading, output=""))[0]["status"] == "not_reproduced"


def test_explain_says_where_the_run_agrees():
    reading = reading_of(log=ASSERTION)
    evidence = render_evidence(Verdict(reading.with_runs([run_of(reading, output=ASSERTION)]), ()))
    assert "- Against the run: `same message, same place`" in evidence


def test_a_build_with_names_shows_what_a_nameless_crash_is():
    reading = reading_of(log=ASSERTION)
    runs = run_of(reading, OLD, segfault("", "")), run_of(reading, NEW, segfault("unroll()", "tile()"))
    answer, comment = said(reading, *runs)
    assert (answer["status"], answer["build"]) == ("not_reproduced", None)
    assert "It failed with `Segmentation fault` in `unroll` instead." in comment


def test_two_builds_of_one_release_keep_their_own_results():
    reading = reading_of()
    answer, comment = said(reading, run_of(reading, NIGHTLY), run_of(reading, NEW, ""))
    assert answer["versions"] == {"19": "fails"}
    assert [(b["version"], b["outcome"]) for b in answer["builds"]] == [("19.0.0git", "fails"), ("19.1.7", "passes")]
    assert "**Confirmed** on `19.0.0git`" in comment


@pytest.mark.parametrize("line", ['!0 = !{!"llvm.type.test"}', '!0 = !{!"clang version 19.1.7.2", !"19.0.0.0"}'])
def test_the_posted_block_is_the_one_that_was_run(line):
    reading = reading_of()
    last = run_of(reading, minimised_to=f"{line}\n")
    answer, comment = said(reading, run_of(reading), last)
    assert answer["status"] == "confirmed"
    assert script(last.reproducer) in comment


UNSHOWABLE = ['; "/home/alice/a.c"\n', "; \x1b[2J\n", "; <!-- x -->\n", "/close\n", "; no final newline", ";\n" * 5_000]


@pytest.mark.parametrize("text", UNSHOWABLE, ids=range(len(UNSHOWABLE)))
def test_a_minimised_input_that_cannot_be_shown_gives_way_to_the_reporters(text):
    reading = reading_of()
    answer, comment = said(reading, run_of(reading), run_of(reading, minimised_to=text))
    assert (answer["status"], answer["files"]) == ("confirmed", {"a.ll": SOURCE})
    assert script(reading.reproducer) in comment
    assert "lines" not in comment


@pytest.mark.parametrize("changes", [{"source": f'{SOURCE}; "/home/alice/a.c"\n'}, {"flags": "-x86-host=192.0.2.7"}])
def test_what_cannot_be_shown_unchanged_is_not_called_confirmed(changes):
    reading = reading_of(**changes)
    answer, comment = said(reading, run_of(reading))
    assert answer["status"] == "crashed"
    assert "cannot be repeated here unchanged" in comment
    assert not any(text in comment for text in ("Confirmed", "alice", "192.0.2.7"))


def test_a_reproducers_digest_never_changes():
    assert reading_of().reproducer.digest == "d0b696a7939f8e9002bde7bdfffbb49c"
    assert replace(reading_of().reproducer, assembled=True).digest == reading_of().reproducer.digest
