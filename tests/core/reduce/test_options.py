import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.core.reduce import pass_pipelines
from bot.execution.command_reduction import REDUCTIONS

fewer_parts, fewer_settings = REDUCTIONS


def variants(reduction, tool, *words):
    case = Case((Invocation(tool, words),), "in", "")
    return {" ".join(draft().first.arguments) for draft in reduction(case)}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("builtin.module(func.func(cse,tile{sizes=0,4 map={a(b)}}),inline)", ["cse", "tile", "inline"]),
        ("function<eager-inv>(loop-mssa(licm<a;b>),gvn),default<O2>", ["licm", "gvn", "default"]),
        ('pass{name="a,b)"},cse', ["pass", "cse"]),
    ],
)
def test_pipelines_are_read_and_written_back(text, names):
    parsed = pass_pipelines.parse(text)
    assert [leaf.name for leaf in pass_pipelines.leaves(parsed)] == names
    assert pass_pipelines.render(parsed) == text


@given(st.text('ab(){}<>,;= "', max_size=30) | st.just("a(" * 2_000 + ")" * 2_000))
def test_any_text_is_a_pipeline(text):
    assert isinstance(variants(fewer_settings, "opt", f"-passes={text}"), set)
    assert variants(fewer_parts, "opt", f"-passes={text}", "-S") >= {""}


def test_passes_leave_with_their_empty_adaptors():
    assert variants(fewer_parts, "opt", "-mtriple=arm", "-passes=function(loop(licm)),dce") == {
        "-mtriple=arm",
        "-mtriple=arm -passes=dce",
        "-mtriple=arm -passes=function(loop(licm))",
    }


def test_a_repeated_flag_is_removed_once():
    assert variants(fewer_parts, "mlir-opt", "--cse", "--cse") == {"", "--cse"}


def test_clang_is_not_left_to_link():
    assert variants(fewer_parts, "clang", "-fsyntax-only") == {"-c"}


@pytest.mark.parametrize(
    ("tool", "word", "simpler"),
    [
        ("mlir-opt", "--tile=sizes=0,4 full", {"--tile", "--tile=full", "--tile=sizes=0,4"}),
        ("mlir-opt", "-p=any(tile{a=1 b})", {"-p=any(tile)", "-p=any(tile{b})", "-p=any(tile{a=1})"}),
        ("opt", "-passes=gvn<a;b>", {"-passes=gvn", "-passes=gvn<a>", "-passes=gvn<b>"}),
        ("opt", "-passes=function(loop(licm))", {"-passes=loop(licm)", "-passes=function(licm)"}),
        ("llc", "-mattr=+v,+m", {"-mattr=+v", "-mattr=+m"}),
    ],
)
def test_settings_are_dropped(tool, word, simpler):
    assert variants(fewer_settings, tool, word) == simpler
