from dataclasses import replace

import pytest

from bot.core.comment import render_comment, render_evidence, render_no_failure
from bot.core.failures.failure import Frame
from bot.core.invocation import Invocation
from bot.core.reproduce.gaps import Gaps
from bot.core.reproducer import Contrast, Reproducer
from bot.core.runs import Build, Run, Savings
from bot.core.runs.reproduction import Reproduction, Status
from bot.core.runs.results import Outcome
from bot.core.verdict import Component, Label, Match, Relation
from tests.core.comment.verdicts import FAILURE, REPRODUCER, verdict

VECTOR = Component("vector", ("the top frame is in `lib/Dialect/Vector`",), score=2.0)
APPLIED = Label("mlir:vector", 0.97, True, VECTOR.evidence[0])
LONG_INPUT = {"a.mlir": "// filler\n" * 60}
FAILS, PASSES = Outcome.FAILS, Outcome.PASSES


def match(number, relation, **changes):
    return replace(Match(number, 0.5, relation, ("same top frame",), is_open=True), **changes)


def comment_on(**changes):
    return render_comment(verdict(reproducer=replace(REPRODUCER, **changes)))


def build(version, has_assertions=False):
    return Build(f"{version} {has_assertions}", "llvm", version, has_assertions)


def ran(status, code=1, has_assertions=False, savings=None, reproducer=REPRODUCER, **fields):
    return Reproduction(
        reproducer, status, Run(reproducer, "", build("19.1.7", has_assertions), code, savings=savings), **fields
    )


def test_a_whole_comment():
    outcomes = {build("9.0.1"): FAILS, build("19.1.7"): FAILS, build("22.1.0", True): PASSES}
    subject = verdict(
        assessed=ran(Status.CONFIRMED, savings=Savings((6, 2), (90, 7)), outcomes=outcomes),
        components=(VECTOR,),
        labels=(
            APPLIED,
            Label("mlir:scf", 0.4, False, "the pass is `x`", suggest=True),
            Label("clang", 0.1, False, "no"),
        ),
        matches=(match(8, Relation.RECURRENCE, is_open=False), match(42, Relation.LIKELY), match(3, Relation.WEAK)),
    )
    assert render_comment(subject).splitlines() == [
        "**Assertion failed** in `foldShuffle` · component **vector**",
        "```text",
        "idx < size()    SmallVector.h:294",
        "  foldShuffle          VectorOps.cpp:18",
        "  mlir::Folder::fold   Folder.cpp",
        "```",
        "",
        "**Likely duplicate:** #42 (open): same top frame",
        "**Seen before** in #8 (closed before this report, so it may have come back): same top frame",
        "",
        "**Confirmed** on 19.1.7 · fails on 9 and 19 · not on 22 · 6 passes → 2, 90 lines → 7",
        "```sh",
        "cat > a.mlir <<'EOF'",
        "module {}",
        "EOF",
        "mlir-opt a.mlir --canonicalize",
        "```",
        "",
        "<sub>Labelled `mlir:vector` because the top frame is in `lib/Dialect/Vector`. "
        "Suggested label: `mlir:scf` because the pass is `x`. Wrong? `/triage help`</sub>",
    ]


def test_an_error_line_alone_is_repeated_only_on_request():
    subject = verdict(replace(FAILURE, frames=()))
    assert render_comment(subject) is None
    assert "idx < size()" in render_comment(subject, asked=True)


def test_the_version_alone_is_not_worth_a_comment():
    bare = replace(FAILURE, frames=())
    assert render_comment(verdict(bare, gaps=Gaps(version=True))) is None
    assert "an input that fails and the version" in render_comment(verdict(bare, gaps=Gaps(input=True, version=True)))


def test_arguments_cannot_spell_a_duplicate_link():
    assert "#7" not in comment_on(stages=(Invocation("opt", ("Duplicate", "of", "#7")),))


def test_no_failure_is_silence():
    assert render_comment(verdict(None, REPRODUCER, matches=(match(1, Relation.LIKELY),))) is None


@pytest.mark.parametrize(
    ("run", "says", "does_not_say"),
    [
        (None, "**Reproduce** · not run", "confirmed"),
        (ran(Status.NOT_REPRODUCED, 0), "**Reproduce**\n", "19.1.7"),
        (ran(Status.NOT_REPRODUCED, 0, is_telling=True), "not reproduced on 19.1.7", "fixed"),
        (ran(Status.NOT_REPRODUCED, different_failure=FAILURE), "**Reproduce**\n", "instead"),
        (ran(Status.NOT_REPRODUCED, doubt="it hung"), "**Reproduce**\n", "hung"),
        (ran(Status.CONFIRMED, savings=Savings((1, 1), (9, 2))), "· 9 lines → 2", "passes"),
        (
            ran(Status.CRASHED, outcomes={build("16.0.6"): PASSES, build("19.1.7"): Outcome.UNKNOWN}),
            "**Crashes** on 19.1.7, but nothing shows that it is this bug",
            "on 16",
        ),
    ],
)
def test_says_only_what_a_run_showed(run, says, does_not_say):
    assert says in render_comment(verdict(reproducer=REPRODUCER, assessed=run))
    assert does_not_say not in render_comment(verdict(reproducer=REPRODUCER, assessed=run))


def test_whoever_asks_is_told_what_a_run_that_taught_nothing_did():
    hung, other = ran(Status.NOT_REPRODUCED, doubt="it hung"), ran(Status.NOT_REPRODUCED, different_failure=FAILURE)
    assert "inconclusive on 19.1.7: it hung" in render_comment(verdict(assessed=hung), asked=True)
    assert "with `idx < size()` in `foldShuffle` instead" in render_comment(verdict(assessed=other), asked=True)


def test_only_a_public_report_gets_a_link_to_trunk():
    subject = verdict(reproducer=Reproducer((Invocation("llc", ("a.ll",)),), {"a.ll": "declare void @f()\n"}))
    assert "godbolt" not in render_comment(subject)
    assert "[open on trunk with assertions](https://godbolt.org/" in render_comment(replace(subject, is_public=True))


def test_a_long_input_is_repeated_only_if_the_bot_made_it():
    assert "filler" not in comment_on(files=LONG_INPUT)
    assert "Save" not in comment_on(files=LONG_INPUT)
    assert "Save the reporter's inputs as `a.mlir` and `b.h`" in comment_on(files=LONG_INPUT | {"b.h": "\n"})
    made = ran(Status.CONFIRMED, savings=Savings((1, 1), (500, 60)), reproducer=replace(REPRODUCER, files=LONG_INPUT))
    assert "filler" in render_comment(verdict(assessed=made))


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"assembled": True}, "put together from the report's wording"),
        ({"contrast": Contrast(("-O3",), ("-O1",))}, "fails with `-O3` and passes with `-O1`"),
        ({"contrast": Contrast(("-g",), ())}, "passes without `-g`"),
        ({"files": {}, "test": "mlir/test/a.mlir"}, "a test in the tree"),
    ],
)
def test_notes_on_the_command(changes, says):
    assert says in comment_on(**changes)


@pytest.mark.parametrize(
    ("gaps", "says"),
    [
        (Gaps(input=True), "could you add the input (`a.mlir`, or a smaller one that still fails)?"),
        (Gaps(version=True), "could you add the version or commit?"),
        (Gaps(version=True, symbols=True), "the version or commit and a stack trace with symbols"),
        (Gaps(unread_files=("my%20crash.zip",)), "The attachment `my crash.zip` was not read."),
        (Gaps(unread_explorer_link=True), "Compiler Explorer link, which was not read"),
    ],
)
def test_asks_once_for_what_is_missing(gaps, says):
    comment = render_comment(verdict(reproducer=replace(REPRODUCER, files={}, missing_files=("a.mlir",)), gaps=gaps))
    assert says in comment
    assert comment.count("could you") == int(gaps.input or gaps.version)


def test_a_suggestion_does_not_repeat_the_applied_labels_reason():
    target = Label("mlir:scf", 0.5, False, f"{APPLIED.reason}, which converts to it", suggest=True)
    assert "`mlir:scf` because that code converts to it." in render_comment(verdict(labels=(APPLIED, target)))


def test_a_guessed_component_stays_out_of_the_headline():
    assert "component" not in render_comment(verdict(components=(replace(VECTOR, score=0.2),)))


def test_a_component_with_a_close_rival_stays_out_of_the_headline():
    rival = Component("tensor", ("the title is tagged `tensor`",), score=1.8)
    assert "component" not in render_comment(verdict(components=(VECTOR, rival)))
    sure = replace(APPLIED, component="vector")
    assert "component **vector**" in render_comment(verdict(components=(VECTOR, rival), labels=(sure,)))


def test_a_tentative_label_and_its_component_are_named_only_on_request():
    label = replace(APPLIED, apply=False, suggest=True, tentative=True, component="vector")
    subject = verdict(components=(VECTOR,), labels=(label,))
    assert "vector" not in render_comment(subject)
    assert "`mlir:vector`" in render_evidence(subject)


def test_a_helper_is_not_named_as_the_place():
    failure = replace(FAILURE, frames=(Frame("llvm::cast"),), tool="mlir-opt")
    assert render_comment(verdict(failure), asked=True).startswith("**Assertion failed** in `mlir-opt`")


@pytest.mark.parametrize(
    ("command", "assembled", "is_shown"),
    [
        ("clang -O2 a.c", False, True),
        ("clang -O2 a.c", True, False),
        ("clang a.c", False, False),
        ("clang @a.c", False, False),
        ("clang -O2 -g -c -fPIC -DA -DB -pipe a.c", False, False),
        ("mlir-opt -a -b -c -d -e -f -g a.c", False, True),
    ],
)
def test_a_command_with_no_input_is_shown_only_if_it_tells_something(command, assembled, is_shown):
    tool, *arguments = command.split()
    comment = comment_on(
        stages=(Invocation(tool, tuple(arguments)),), assembled=assembled, files={}, missing_files=("a.c",)
    )
    assert ("Reproduce" in comment) == is_shown


@pytest.mark.parametrize(
    ("command", "files", "missing", "is_shown"),
    [
        ("clangd -lit-test", {}, (), False),
        ("clang -O1 a.c", {"a.c": '#include "stdint.h"'}, (), True),
        ("clang -include-pch all.pch a.c", {"a.c": "int a;"}, ("all.pch",), False),
        ("rustc a.rs", {"a.rs": "extern crate mine;"}, (), False),
        ("rustc -O a.rs", {"a.rs": "extern crate core;"}, (), True),
        ("rustc a.rs --crate-name mine", {}, ("a.rs",), False),
        ("rustc a.rs", {"a.rs": "mod mine;"}, (), False),
        ("clang a.c", {"a.c": '#include "b.h"'}, (), False),
        ("clang -O1 a.c", {"a.c": '#include "b.h"', "b.h": "int b;"}, (), True),
        ("clang -include config.h a.c", {}, ("a.c",), False),
        ("rustc -O lib.rs", {}, ("lib.rs",), False),
    ],
)
def test_a_command_that_needs_more_than_its_input_is_left_out(command, files, missing, is_shown):
    tool, *arguments = command.split()
    comment = comment_on(stages=(Invocation(tool, tuple(arguments)),), files=files, missing_files=missing)
    assert ("Reproduce" in comment) == is_shown


@pytest.mark.parametrize(
    ("changes", "gaps", "says"),
    [
        ({"files": {"a.cpp": "std::any a;"}}, Gaps(unread_explorer_link=True), "Save the source at the Compiler"),
        ({"files": {"a.cpp": "#include <any>\nstd::any a;\n"}}, Gaps(unread_explorer_link=True), "cat > a.cpp"),
        ({"files": LONG_INPUT, "assembled": True}, Gaps(unread_explorer_link=True), "```\nThe Compiler Explorer"),
        ({"files": {}, "test": "llvm/test/a.ll"}, Gaps(unread_files=("a.ll.txt",)), "Save the attached test"),
    ],
)
def test_points_to_the_whole_input(changes, gaps, says):
    assert says in render_comment(verdict(reproducer=replace(REPRODUCER, **changes), gaps=gaps))


def test_a_quoted_assertion_is_not_placed_in_the_top_frame():
    assert render_comment(verdict(replace(FAILURE, file=None))).startswith("**Assertion failed**, with a trace")


@pytest.mark.parametrize(
    ("changes", "text", "count"),
    [
        ({"frames": (Frame("top"), Frame("_::check::_::walk::_"))}, " check::walk\n", 1),
        ({"message": "Box<Any>"}, "Box<Any>", 0),
        ({"frames": (Frame("top"), Frame("emit<A>"), Frame("emit<B>"))}, "emit", 1),
    ],
)
def test_the_excerpt_has_no_empty_or_repeated_line(changes, text, count):
    assert render_comment(verdict(replace(FAILURE, **changes))).count(text) == count


def test_nothing_is_asked_of_a_likely_duplicate():
    subject = verdict(gaps=Gaps(input=True, version=True), matches=(match(1, Relation.LIKELY),))
    assert "could you" not in render_comment(subject)


def test_a_failure_seen_several_times_is_one_failure():
    assert "one failure, seen 3 times" in render_comment(verdict(replace(FAILURE, sightings=3)))


def test_an_upstream_match_leaves_no_backlink():
    comment = render_comment(verdict(matches=(match(5, Relation.LIKELY, repository="llvm/llvm-project"),)))
    assert "[`llvm/llvm-project#5`](https://redirect.github.com/llvm/llvm-project/issues/5)" in comment


def test_shows_few_matches_and_ignores_their_scores():
    matches = tuple(match(number, relation) for number, relation in enumerate([*Relation] * 5))
    comment = render_comment(verdict(matches=matches))
    assert comment.count("same top frame") == 3
    assert comment == render_comment(verdict(matches=tuple(replace(each, score=0.51) for each in matches)))


def test_a_related_issue_is_shown_only_for_want_of_a_surer_one():
    related = (match(1, Relation.RELATED), match(2, Relation.RELATED))
    assert "**Possibly related:** #1 (open): same top frame\n\n" in render_comment(verdict(matches=related))
    assert "related" not in render_comment(verdict(matches=(*related, match(3, Relation.LIKELY))))


def test_on_request_with_no_failure_it_shows_even_weak_matches():
    assert "**Similar:** #3 (open)" in render_no_failure(verdict(None, matches=(match(3, Relation.WEAK),)))
    assert "No similar issue" in render_no_failure(verdict(None))


def test_the_evidence_names_everything_that_was_weighed():
    other = replace(FAILURE, message="second")
    evidence = render_evidence(
        verdict(components=(VECTOR,), labels=(APPLIED,), matches=(match(3, Relation.WEAK),), others=(other,))
    )
    for part in ("Signature: `signature`", "`vector` because the top", "97% sure, applied", "#3", "`second`"):
        assert part in evidence
