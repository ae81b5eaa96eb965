"""The (command, input) pairs that a thread offers to be run, and their order."""

import pytest

from bot.core.invocation.case import read_case
from bot.core.pipeline import read
from bot.core.reproduce import MAX_ALTERNATIVE_CHARACTERS, command_line
from bot.core.rules import Rules
from bot.core.text.thread import Attachment, Thread
from tests.core.reproduce.test_find import IR, MLIR, C, block, candidates_of, log

SMALL_IR = IR.replace("@f", "@g")


def pairs_of(body, **rest):
    return [(command_line(each), *each.files.values()) for each in candidates_of(body, **rest)]


PAIRS = {
    "each command with each input, by the sum of their ranks": (
        f"{block(IR)}Reduced:{block(SMALL_IR)}{block('llc -O1 a.ll')}{log('llc', 'llc -O3 a.ll')}",
        [
            ("llc -O1 a.ll", SMALL_IR),
            ("llc -O1 a.ll", IR),
            ("llc -O3 a.ll", SMALL_IR),
            ("llc -O3 a.ll", IR),
            ("llc repro.ll", SMALL_IR),
            ("llc repro.ll", IR),
        ],
    ),
    "one command, typed and printed": (
        block(IR) + block("b/opt -O2 /t/a.ll") + log("opt", "opt -O2 a.ll"),
        [("opt -O2 a.ll", IR)],
    ),
    "the named input before a likelier one": (
        f"Reduced:{block(SMALL_IR)}a.ll:{block(IR)}{log('opt', 'opt -O2 a.ll')}",
        [("opt -O2 a.ll", IR), ("opt -O2 a.ll", SMALL_IR)],
    ),
    "not a command that works": (
        block(IR) + block("llc -O2 a.ll\nllc a.ll # works") + log("llc"),
        [("llc -O2 a.ll", IR)],
    ),
    "nor where it is quoted again": (
        block(IR) + block("opt -O1 a.ll # works\nopt -O1 a.ll\nopt -O2 a.ll") + log("opt"),
        [("opt -O2 a.ll", IR)],
    ),
    "only the first may lack its input": (
        block(IR) + block("opt -O1 a.ll b.ll\nopt -O2 a.ll\nopt -O3 c.ll d.ll") + log("opt"),
        [("opt -O3 c.ll d.ll",), ("opt -O2 a.ll", IR)],
    ),
    "only the first may be of a tool that is never run": (
        block(IR) + block("lli -O1 a.ll\nlli -O2 a.ll") + log("lli"),
        [("lli -O2 a.ll", IR)],
    ),
    "the step that makes its input": (
        block(C) + block(IR) + block("clang -S -emit-llvm a.c -o a.ll\nopt -O2 a.ll") + log("opt"),
        [("opt -O2 a.ll", IR), ("clang -S -emit-llvm a.c -o - | opt -O2", C)],
    ),
    "the flags that the text blames": (
        f"It needs `--inline`.{block(MLIR)}{log('mlir-opt', 'mlir-opt --cse a.mlir')}",
        [("mlir-opt --cse a.mlir", MLIR), ("mlir-opt --inline repro.mlir", MLIR)],
    ),
    "no failure to confirm": (block(IR) + block("opt -O1 a.ll\nopt -O2 a.ll"), [("opt -O1 a.ll", IR)]),
}


@pytest.mark.parametrize(("body", "expected"), PAIRS.values(), ids=PAIRS)
def test_ranks_the_pairs(body, expected):
    assert pairs_of(body) == expected


def test_there_are_at_most_six():
    inputs = "".join(block(IR.replace("@f", f"@f{number}")) for number in range(9))
    found = candidates_of(inputs + block("opt -O1 a.ll\nopt -O2 a.ll") + log("opt"))
    assert len(found) == len({each.digest for each in found}) == 6


@pytest.mark.parametrize(("share", "count"), [(0.1, 4), (0.4, 3), (1.1, 1)])
def test_a_large_input_is_not_held_once_for_each_command(share, count):
    text = IR * int(share * MAX_ALTERNATIVE_CHARACTERS / len(IR))
    body = block("\n".join(f"opt -O{level} a.ll" for level in range(4))) + log("opt")
    found = candidates_of(body, attachments=(Attachment("u", "a.ll", text),))
    assert [each.files for each in found] == [{"a.ll": text}] * count


@pytest.mark.parametrize(
    "report",
    [
        block("llc-16 -O2 a.ll") + log("llc"),
        block('"/usr/bin/llc-16" -O2 a.ll') + log("llc"),
        block("Command '['llc-16', '-O2', 'a.ll']' died") + log("llc"),
        block("opt -O1 a.ll | llc-16 -O2") + log("llc"),
        log("llc", "/usr/bin/llc-16 -O2 a.ll"),
    ],
    ids=["typed", "quoted", "in a list", "in a pipe", "printed"],
)
def test_a_tool_keeps_its_release(report):
    stage = read(Thread("Crash", block(IR) + report), Rules()).candidates[0].stages[-1]
    assert (stage.tool, stage.release) == ("llc", "16")


def test_nothing_is_redacted_before_it_is_run():
    flags = ("-DVER=10.1.2.3", "-DHOST=build.corp.example.com", "-DAPI_KEY=abcdef123456")
    source = f'const char *a = "me@example.com 10.1.2.3 /home/me";\n{C}'
    body = block(source) + block("\n".join(f"clang -O{level} {' '.join(flags)} a.c" for level in (1, 2))) + log("clang")
    cases = map(read_case, read(Thread("Crash", body), Rules()).candidates[:2])
    assert [(case.first.arguments, case.text) for case in cases] == [
        (("-O2", *flags), source),
        (("-O1", *flags), source),
    ]
