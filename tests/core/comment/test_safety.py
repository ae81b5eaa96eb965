"""Whatever a report holds, the comment only shows it. A real Markdown parser is the judge."""

import re
from itertools import cycle

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.core.comment import code, render_comment, render_evidence, render_no_failure
from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.invocation import Invocation
from bot.core.labels import Labeller
from bot.core.pipeline import Verdict, read
from bot.core.reproduce.gaps import Gaps
from bot.core.reproducer import Contrast, Reproducer
from bot.core.rules import Rules
from bot.core.runs import Build, Run
from bot.core.runs.reproduction import Reproduction, Status
from bot.core.runs.results import Outcome
from bot.core.text.thread import Thread
from bot.core.verdict import Component, Label, Match, Relation
from tests.core.comment.verdicts import verdict
from tests.support.hostile import hostile_text

GITHUB_LIMIT = 65_536
OWN_MATCH = 999
ACTIVE = re.compile(rf"@|#(?!{OWN_MATCH}\b)\d|GH-\d|://|www\.|:\w+:|\b[0-9a-f]{{7,}}\b", re.IGNORECASE)
PRIVATE = re.compile(r"/home/alice|Users\\alice|ghp_(a1){18}|//build\.corp|\b10\.1\.2\.3\b|\bsomeone@mail\.example\b")


def assert_inert(comment):
    assert len(comment) < GITHUB_LIMIT
    assert not any(re.match(r"\s*/[A-Za-z]", line) for line in comment.splitlines())
    assert not re.search(r"(?i)duplicate\s+of\s+\S*#\d", comment)
    assert not PRIVATE.search(comment)
    assert "<!--" not in comment
    comment.encode()
    for block in MarkdownIt("commonmark").parse(comment):
        assert block.type != "html_block"
        for token in block.children or ():
            assert token.type not in ("link_open", "image")
            assert token.type != "html_inline" or token.content in ("<sub>", "</sub>")
            assert token.type != "text" or not ACTIVE.search(token.content)


SHOWN_KINDS = [kind for kind in Kind if kind is not Kind.CLAIM]


def verdict_full_of(texts, kind=Kind.ASSERTION, status=Status.CONFIRMED, count=1):
    supply = cycle(texts)

    def text():
        return next(supply)

    failure = Failure(
        kind,
        text(),
        text(),
        file=text(),
        tool=text(),
        frames=(Frame(text(), text(), 1), Frame(text())) * count,
        diagnostic=text(),
        op=text(),
        passes=(text(),),
        version=text(),
    )
    reproducer = Reproducer(
        (Invocation("opt", (text(),) * count, (("XLA_FLAGS", text()),)),),
        {text(): text()},
        (text(),) * count,
        contrast=Contrast((text(),) * count, (text(),) * count),
    )
    build = Build("key", "llvm", text())
    outcomes = {build: Outcome.FAILS, Build("other", "llvm", "1"): Outcome.PASSES}
    return verdict(
        failure,
        reproducer,
        components=(Component(text(), (text(),) * count, 2.0),) * count,
        labels=(Label(text(), 0.9, True, text()), Label(text(), 0.5, False, text(), suggest=True)) * count,
        matches=(Match(OWN_MATCH, 0.9, Relation.LIKELY, (text(),) * count, True),) * count,
        gaps=Gaps(True, True, True, (text(),) * count, True),
        others=(failure,) * count,
        assessed=Reproduction(reproducer, status, Run(reproducer, "", build, 1), (), outcomes, failure),
    )


@settings(max_examples=150)
@given(st.lists(hostile_text, min_size=1, max_size=7), st.sampled_from(SHOWN_KINDS), st.sampled_from(Status))
def test_no_field_of_a_verdict_acts(texts, kind, status):
    subject = verdict_full_of(texts, kind, status)
    for render in (render_comment, render_evidence, render_no_failure):
        assert_inert(render(subject))


@given(st.lists(hostile_text, min_size=6, max_size=6))
def test_no_report_acts(texts):
    title, source, flag, message, function, name = texts
    body = (
        f"````mlir\nfunc.func @f() {{ {source} }}\n````\n"
        f"mlir-opt: lib/Dialect/{name}/A.cpp:1: void f(): Assertion `x {message}' failed.\nStack dump:\n"
        f"0.\tProgram arguments: mlir-opt --cse={flag} {name}.mlir\n #0 0x000055550001 mlir::{function}() A.cpp:0:0\n"
    )
    reading = read(Thread(title, body), Rules())
    subject = Verdict(reading, Labeller(Rules()).rank(reading.evidence))
    assert_inert(render_comment(subject) or "")
    assert_inert(render_evidence(subject))


def test_a_huge_verdict_stays_within_the_limit():
    for filler in ("x", "@ ", "`@", "'"):
        subject = verdict_full_of([filler * 100_000], count=50)
        for render in (render_comment, render_evidence, render_no_failure):
            assert_inert(render(subject))


@settings(max_examples=300)
@given(hostile_text)
def test_code_is_exactly_one_code_span(text):
    [_, paragraph, _] = MarkdownIt("commonmark").parse(f"a {code(text)} b")
    assert [token.type for token in paragraph.children] == ["text", "code_inline", "text"]
    assert_inert(code(text))
