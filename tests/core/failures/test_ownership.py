"""Anybody can comment, so the author's failure and input stand."""

from dataclasses import replace

import pytest

from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.core.text.thread import Attachment, Thread
from tests.support.reports import FEATURE_REQUEST, TOSA_CRASH, crash

SEGFAULT = """```
$ mlir-opt --inline case.mlir
 #0 0x000055d0c0b02c44 mlir::inlineRegion() /src/mlir/lib/Transforms/Inliner.cpp:9:3
 #1 0x000055d0c0b03e90 mlir::Inliner::run() /src/mlir/lib/Transforms/Inliner.cpp:90:9
Segmentation fault
```"""
BARE = "```\n$ mlir-opt --inline case.mlir\nSegmentation fault (core dumped)\n```"
INPUT = "```mlir\nfunc.func @mine() {\n  return\n}\n```\n"
ONLY_TRACE = "```\n" + TOSA_CRASH.rpartition("```\n\n```\n")[2]


def reading(body, *comments, **fields):
    """Each comment is who wrote it, with 0 for the author, and its text."""
    commenters, texts = zip(*comments, strict=True) if comments else ((), ())
    return read(Thread("", body, texts, commenters=commenters, **fields), Rules("llvm/llvm-project"))


@pytest.mark.parametrize("body", [SEGFAULT, INPUT + SEGFAULT, BARE, crash(), FEATURE_REQUEST])
def test_somebody_elses_other_failure_changes_nothing(body):
    assert reading(body, (1, f"Mine is different:\n\n{TOSA_CRASH}")) == reading(body)


def test_nor_does_their_trace_alone_or_what_they_post_next():
    assert reading(SEGFAULT, (1, ONLY_TRACE), (1, f"The input is:\n{INPUT}")) == reading(SEGFAULT)


def test_nor_does_a_file_that_they_attach():
    url = "https://github.com/user-attachments/files/1/log.txt"
    attached = reading(SEGFAULT, (1, f"Mine: {url}"), attachments=(Attachment(url, "log.txt", ONLY_TRACE),))
    assert attached == reading(SEGFAULT)


def test_the_authors_own_later_trace_counts():
    assert reading(SEGFAULT, (0, TOSA_CRASH)).failure.message == "pads.size() == 2 * rank"


@pytest.mark.parametrize("body", [INPUT + BARE, f"mlir-opt crashes on this:\n{INPUT}"])
def test_somebody_may_add_the_trace_that_the_author_lacked(body):
    assert reading(body, (1, ONLY_TRACE)).failure.message == "pads.size() == 2 * rank"


def test_only_the_first_such_trace_counts():
    body = f"mlir-opt crashes on this:\n{INPUT}"
    assert reading(body, (1, SEGFAULT), (2, TOSA_CRASH)) == reading(body, (1, SEGFAULT))


def test_the_same_failure_from_somebody_else_counts():
    assert reading(crash(), (1, crash(root="/other").replace("0x0000", "0x0001"))).failure.sightings == 2


def test_somebody_elses_input_is_tried_but_the_authors_is_shown():
    theirs = f"Reduced `case.mlir`:\n{INPUT.replace('mine', 'theirs')}\n`mlir-opt --cse case.mlir` crashes"
    first, *others = reading(INPUT + SEGFAULT, (1, theirs)).candidates
    assert replace(first, contrast=None) == reading(INPUT + SEGFAULT).reproducer
    assert any("@theirs" in text for other in others for text in other.files.values())


@pytest.mark.parametrize("body", [f"mlir-opt crashes on this:\n{INPUT}", "mlir-opt crashes on my project."])
def test_a_trace_of_another_input_is_not_the_one_that_the_author_lacked(body):
    assert reading(body, (1, f"Mine is different:\n\n{TOSA_CRASH}")) == reading(body)


@pytest.mark.parametrize("body", [INPUT + BARE, f"mlir-opt crashes on this:\n{INPUT}"])
def test_whoever_adds_the_trace_may_repeat_the_authors_input(body):
    assert reading(body, (1, f"Confirmed:\n{INPUT}{ONLY_TRACE}")).failure.message == "pads.size() == 2 * rank"


@pytest.mark.parametrize(
    "wish", ["Could the error for an unknown flag name the nearest?", "Please change the default."]
)
def test_a_trace_makes_no_crash_of_a_wish(wish):
    assert reading(wish, (1, ONLY_TRACE)) == reading(wish)


@pytest.mark.parametrize("body", [SEGFAULT, BARE, "mlir-opt crashes on my project."])
def test_an_input_that_was_posted_ahead_of_its_other_failure_goes_with_it(body):
    assert reading(body, (1, f"Mine is different:\n{INPUT}"), (1, ONLY_TRACE)) == reading(body)
