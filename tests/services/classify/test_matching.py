from contextlib import closing
from dataclasses import replace

import pytest

from bot.core.duplicates import Resolution
from bot.core.verdict import Relation
from bot.index import Index
from bot.services.classify.matching import find_matches
from tests.support.entries import FOLD, GENERIC, INPUT, OTHER_SPECIFIC, SPECIFIC, TILE, crash_log, entry, with_input

LOG = crash_log(SPECIFIC, FOLD)
NAMELESS = (None, None, None)
OTHER_INPUTS = (
    "affine.for %k = 0 to 10 step 2 {\n  affine.store %c, %m[%k + 1] : memref<10xi8>\n}",
    'gpu.module @kernels attributes {target = "sm"} {\n  gpu.func @empty() kernel { gpu.return }\n}',
    'memref.global constant @table : memref<4xi64> = dense<[1, 2, 3, 4]>\nemitc.include <"math.h">',
)
ACCESSOR = ("Decl.h", 'i < count && "parameter index is out of range"')


def search(query, *earlier, **options):
    with closing(Index(None)) as index:
        index.update([*earlier, query], (), 1)
        return find_matches(index, query, **options)


def verdicts(query, *earlier, **options):
    return [(match.number, match.relation) for match in search(query, *earlier, **options)]


SAME_BUG = {
    "another build": (LOG, crash_log(SPECIFIC, FOLD, offset=0x9000)),
    "generic assertion, same frames": (crash_log(GENERIC, FOLD), crash_log(GENERIC, FOLD, "--inline", 0x9000)),
    "a segfault where assertions are off": (crash_log(GENERIC, FOLD), crash_log(None, FOLD, offset=0x9000)),
    "an inlined top frame": (crash_log(None, ("mlir::vector::laneAt", *FOLD)), crash_log(None, FOLD, offset=0x9000)),
    "no names, same offsets": (crash_log(None, NAMELESS), crash_log(None, NAMELESS, "--inline")),
    "no names, same input and command": (
        with_input(crash_log(None, NAMELESS)),
        with_input(crash_log(None, NAMELESS, offset=0x9000)),
    ),
}
OTHER_BUG = {
    "a chain of accessors, two callers": tuple(
        crash_log(None, ("clang::Type::getBits", "clang::Type::getSize", "clang::Type::getLayout", caller), offset=at)
        for caller, at in ((FOLD[0], 0x1000), (TILE[0], 0x9000))
    ),
    "one error about two things": tuple(
        crash_log(None, FOLD).replace("Stack dump", f"LLVM ERROR: Cannot select: intrinsic %llvm.{name}\nStack dump")
        for name in ("x86.aesni.aesenc", "x86.sse42.crc32")
    ),
    "generic assertion, other frames": (crash_log(GENERIC, FOLD), crash_log(GENERIC, TILE)),
    "generic assertion alone": (crash_log(GENERIC), crash_log(GENERIC, flag="--inline")),
    "no names, other offsets": (crash_log(None, NAMELESS), crash_log(None, NAMELESS, offset=0x9000)),
    "another assertion in one function": (LOG, crash_log(OTHER_SPECIFIC, FOLD)),
    "one input, two failures": (with_input(LOG), with_input(crash_log(OTHER_SPECIFIC, TILE))),
    "one caller, two culprits": (crash_log(None, (TILE[0], *FOLD)), crash_log(None, (TILE[1], *FOLD))),
    "one check, reached by two paths from unlike inputs": (
        with_input(LOG),
        with_input(crash_log(SPECIFIC, (FOLD[0], *TILE), "--inline", 0x9000), OTHER_INPUTS[0]),
    ),
    "one pass, two culprits, like inputs": (
        with_input(crash_log(None, (TILE[0], *FOLD, "mlir::vector::runLanes"))),
        with_input(
            crash_log(None, (TILE[1], *FOLD, "mlir::vector::runLanes"), offset=0x9000),
            INPUT.replace("shape_cast", "bitcast").replace("extract", "extractelement").replace("index", "i32"),
        ),
    ),
    "one check, unlike inputs and no trace": (
        with_input(crash_log(SPECIFIC)),
        with_input(crash_log(SPECIFIC), OTHER_INPUTS[0]),
    ),
    "one accessor, two callers": (
        crash_log(ACCESSOR, ("clang::Decl::getParam", *FOLD)),
        crash_log(ACCESSOR, ("clang::Decl::getParam", *TILE)),
    ),
}


@pytest.mark.parametrize("case", SAME_BUG)
def test_one_bug_is_a_likely_duplicate(case):
    first, second = SAME_BUG[case]
    assert verdicts(entry(2, second), entry(1, first)) == [(1, Relation.LIKELY)]


@pytest.mark.parametrize("case", OTHER_BUG)
def test_another_bug_is_at_most_related(case):
    first, second = OTHER_BUG[case]
    [match] = search(entry(2, second), entry(1, first))
    assert match.relation in (Relation.RELATED, Relation.WEAK)


@pytest.mark.parametrize(("closed", "relation"), [(5, Relation.RECURRENCE), (15, Relation.LIKELY)])
def test_an_issue_closed_before_the_report_is_a_recurrence(closed, relation):
    [match] = search(entry(10, with_input(LOG)), entry(1, with_input(LOG), closed=closed))
    assert (match.relation, match.is_open) == (relation, False)


def test_a_generic_assertion_in_another_place_is_not_even_related():
    assert verdicts(entry(2, crash_log(GENERIC, TILE)), entry(1, crash_log(GENERIC, FOLD))) == [(1, Relation.WEAK)]


@pytest.mark.parametrize(("closed", "relation"), [(None, Relation.RELATED), (5, Relation.WEAK)])
def test_a_message_and_nothing_else_is_no_duplicate(closed, relation):
    error = "\n```\nLLVM ERROR: Incomplete scavenging\n```"
    first = entry(1, f"Passing huge structs by value breaks firmware.{error}", "Huge structs", closed=closed)
    second = entry(10, f"Interrupt handlers stopped linking yesterday.{error}", "Interrupt handlers")
    assert verdicts(second, first) == [(1, relation)]


THIN = {
    "one check, two callers, one input": (
        crash_log(SPECIFIC, (FOLD[0], TILE[0], *FOLD[1:])),
        with_input(crash_log(SPECIFIC, FOLD, offset=0x9000)),
    ),
    "paths that part after two frames": (LOG, crash_log(SPECIFIC, (*FOLD[:2], TILE[0]), offset=0x9000)),
    "similar frames and no message": (crash_log(None, ("mlir::laneAt", *FOLD)), crash_log(None, FOLD, offset=0x9000)),
    "an accessor with two callers in one pass": tuple(
        crash_log(ACCESSOR, ("clang::Decl::getParam", caller, *FOLD), offset=at)
        for caller, at in ((TILE[0], 0x1000), (TILE[1], 0x9000))
    ),
}


@pytest.mark.parametrize("case", THIN)
def test_a_place_alone_is_in_doubt_after_months(case):
    first, second = THIN[case]
    earlier = entry(1, first, "Firmware stopped building")
    assert verdicts(entry(9, second, "Nightly is red"), earlier) == [(1, Relation.LIKELY)]
    assert verdicts(entry(200, second, "Nightly is red"), earlier) == [(1, Relation.RELATED)]
    assert verdicts(entry(200, f"As in #1.\n{second}", "Nightly is red"), earlier) == [(1, Relation.LIKELY)]


def test_a_whole_path_or_a_like_input_holds_after_months():
    assert verdicts(entry(200, LOG, "Nightly is red"), entry(1, LOG)) == [(1, Relation.LIKELY)]
    short = with_input(crash_log(SPECIFIC, FOLD[:1]))
    assert verdicts(entry(200, with_input(LOG), "Nightly is red"), entry(1, short)) == [(1, Relation.LIKELY)]


@pytest.mark.parametrize(
    "error", ["Broken module found, compilation aborted!", "IO failure on output stream: Broken pipe"]
)
def test_a_symptom_needs_a_like_input_though_the_traces_are_equal(error):
    log = crash_log(None, FOLD).replace("Stack dump", f"LLVM ERROR: {error}\nStack dump")
    first = entry(1, with_input(log))
    assert verdicts(entry(3, with_input(log)), first) == [(1, Relation.LIKELY)]
    other = entry(3, with_input(log, OTHER_INPUTS[0]))
    assert verdicts(other, first) == [(1, Relation.RELATED)]
    assert verdicts(other, first, entry(2, log, closed=2, duplicate_of=1)) == [(1, Relation.RELATED)]


def test_titles_stand_in_for_a_message_that_one_build_did_not_print():
    def report(number, assertion, caller, code, title):
        log = crash_log(assertion, (FOLD[0], caller, f"{caller}Impl", FOLD[2]), offset=number * 0x1000)
        return entry(number, with_input(log, code), title)

    title = "Scalable masks break gather hoisting under predicated epilogue peeling"
    first = report(1, SPECIFIC, TILE[0], INPUT, title)
    assert verdicts(report(2, None, TILE[1], OTHER_INPUTS[0], title), first) == [(1, Relation.LIKELY)]
    assert verdicts(report(2, None, TILE[1], OTHER_INPUTS[0], "Nightly is red"), first) != [(1, Relation.LIKELY)]


def test_links_show_that_the_reports_of_one_message_are_one_bug():
    first, second, query = (with_input(crash_log(SPECIFIC, FOLD[:1]), code) for code in OTHER_INPUTS)
    original, linked = entry(3, first), entry(4, second, closed=5, duplicate_of=3)
    assert verdicts(entry(90, query), original) == [(3, Relation.RELATED)]
    assert verdicts(entry(90, query), original, linked) == [(3, Relation.LIKELY)]
    fixed_here = entry(1, LOG, closed=2)
    assert (3, Relation.LIKELY) not in verdicts(entry(90, query), original, linked, fixed_here)
    assert verdicts(entry(90, query), entry(3, first, closed=6), linked) != [(3, Relation.LIKELY)]
    linked_from_elsewhere = entry(4, crash_log(OTHER_SPECIFIC, TILE), closed=5, duplicate_of=3)
    assert verdicts(entry(90, query), original, linked_from_elsewhere) == [(3, Relation.RELATED)]


def test_links_do_not_make_a_generic_message_one_bug():
    earlier = entry(1, crash_log(GENERIC)), entry(2, crash_log(GENERIC), closed=3, duplicate_of=1)
    assert verdicts(entry(9, crash_log(GENERIC, flag="--inline")), *earlier) != [(1, Relation.LIKELY)]


def test_a_place_that_has_held_another_bug_needs_a_similar_input():
    fixed = entry(1, LOG, closed=2)
    assert verdicts(entry(9, LOG), fixed, entry(5, LOG))[0] == (5, Relation.RELATED)
    assert verdicts(entry(9, with_input(LOG)), fixed, entry(5, with_input(LOG)))[0] == (5, Relation.LIKELY)


@pytest.mark.parametrize("resolution", [Resolution.DUPLICATE, Resolution.DISMISSED])
def test_an_issue_that_was_never_fixed_is_not_another_bug(resolution):
    closed = replace(entry(1, LOG, closed=2), resolution=resolution)
    assert verdicts(entry(9, LOG), closed, entry(5, LOG))[0] == (5, Relation.LIKELY)


def test_open_issues_with_unlike_inputs_count_against_their_place():
    first, *others = (entry(n, with_input(LOG, code)) for n, code in enumerate(OTHER_INPUTS, 1))
    query = entry(9, with_input(crash_log(SPECIFIC, FOLD, offset=0x9000)), "Folding fails")
    assert verdicts(query, first) == [(1, Relation.LIKELY)]
    assert Relation.LIKELY not in dict(verdicts(query, first, *others)).values()


def test_a_failure_that_was_fixed_again_and_again_has_not_come_back():
    fixed = [entry(number, LOG, closed=8) for number in (1, 2, 3, 4)]
    assert set(dict(verdicts(entry(9, LOG), *fixed[:2])).values()) == {Relation.RELATED}
    assert set(dict(verdicts(entry(9, LOG), *fixed)).values()) == {Relation.WEAK}
    same_input = entry(5, with_input(LOG), closed=8)
    assert (5, Relation.RECURRENCE) in verdicts(entry(9, with_input(LOG)), same_input, *fixed)


def test_another_input_in_a_fixed_place_has_not_come_back():
    query = entry(9, with_input(crash_log(SPECIFIC, FOLD, offset=0x9000), OTHER_INPUTS[0]))
    assert verdicts(query, entry(1, with_input(LOG), closed=2)) == [(1, Relation.RELATED)]


@pytest.mark.parametrize(
    ("resolution", "relation"),
    [
        (Resolution.FIXED, Relation.RECURRENCE),
        (Resolution.DISMISSED, Relation.RELATED),
        (Resolution.DUPLICATE, Relation.WEAK),
    ],
)
def test_only_what_was_fixed_comes_back(resolution, relation):
    closed = replace(entry(1, with_input(LOG), closed=2), resolution=resolution)
    assert verdicts(entry(9, with_input(LOG)), closed) == [(1, relation)]


def test_a_closed_duplicate_names_an_original_that_is_not_stored():
    [match] = search(entry(9, with_input(LOG)), entry(5, with_input(LOG), closed=6, duplicate_of=2))
    assert (match.relation, match.reasons[0]) == (Relation.RELATED, "its original is #2")


@pytest.mark.parametrize("named", [1, 2], ids=["the original", "its duplicate"])
def test_a_reporter_who_sets_an_issue_apart_is_believed(named):
    earlier = entry(1, LOG), entry(2, LOG, closed=3, duplicate_of=1)
    assert verdicts(entry(9, f"Much like #{named}.\n{LOG}"), *earlier) == [(1, Relation.LIKELY)]
    [match] = search(entry(9, f"Unlike #{named}, this needs no flag.\n{LOG}"), *earlier)
    assert match.relation is Relation.WEAK
    assert "this report says that it differs" in match.reasons[-1]


def test_an_issue_far_ahead_of_the_rest_is_shown_though_its_frames_differ():
    title = "Extracting a lane of a reshaped vector"
    query = entry(9, with_input(crash_log(GENERIC, FOLD)), title)
    renamed = with_input(crash_log(GENERIC, TILE, offset=0x9000), OTHER_INPUTS[0])
    assert verdicts(query, entry(1, renamed, title)) == [(1, Relation.RELATED)]
    assert set(dict(verdicts(query, entry(1, renamed, title), entry(2, renamed, title))).values()) == {Relation.WEAK}


def test_reasons_name_the_evidence():
    [match] = search(entry(2, with_input(LOG)), entry(1, with_input(LOG)))
    assert match.reasons[:3] == ("same assertion", "same top 3 frames", "nearly the same input")


def test_a_report_without_a_failure_is_only_ranked():
    earlier = [entry(1, "Please fold splats.", "Fold a splat"), entry(2, "It is slow.", "Speed up a splat")]
    assert verdicts(entry(3, "Please fold splats.", "Fold a splat"), *earlier) == [
        (1, Relation.WEAK),
        (2, Relation.WEAK),
    ]


def test_a_mentioned_issue_is_found_without_a_word_in_common():
    [match] = search(entry(2, "See #1 and #3.", "Slow"), entry(1, title="Hang"), entry(3, title="Hang"))
    assert (match.number, match.reasons[-1]) == (1, "mentioned in this report")


def test_only_ten_earlier_issues_are_named():
    found = verdicts(entry(20, LOG), *(entry(number, LOG) for number in range(1, 30) if number != 20))
    assert len(found) == 10
    assert all(number < 20 for number, _ in found)


@pytest.mark.parametrize(
    ("links", "rejected", "expected"),
    [
        ({3: 2, 2: 1}, (), [1]),
        ({3: 2, 2: 3}, (), [2]),
        ({3: 9}, (), [3]),
        ({3: 5}, (), [3]),
        ({3: 4}, (), [3]),
        ({3: 2}, (2,), []),
        ({3: 2}, (3,), []),
    ],
    ids=["chain", "cycle", "to a later issue", "to the query", "to an unknown issue", "rejected", "member rejected"],
)
def test_a_cluster_is_named_by_its_canonical_issue(links, rejected, expected):
    stored = [entry(n, LOG if n == 3 else "", "Report", duplicate_of=links.get(n)) for n in (1, 2, 3, 9)]
    assert [number for number, _ in verdicts(entry(5, LOG), *stored, rejected=rejected)] == expected


def test_another_repository_is_searched_only_as_an_upstream():
    query, theirs = entry(2, LOG), entry(70, LOG, repository_id=2)
    assert search(query, theirs) == ()
    [match] = search(query, theirs, upstreams={2: "llvm/llvm-project"})
    assert (match.repository, match.number, match.relation) == ("llvm/llvm-project", 70, Relation.LIKELY)


def test_another_repositorys_text_changes_no_score():
    theirs = [entry(number, LOG, repository_id=2) for number in range(1, 30)]
    assert search(entry(2, LOG), entry(1, LOG), *theirs) == search(entry(2, LOG), entry(1, LOG))
