"""Reproducers of several commands, of binary files, and of commands that the thread leaves out."""

import pytest

from bot.core.invocation.case import obstacle
from bot.core.pipeline import read
from bot.core.reproduce import command_line
from bot.core.rules import Rules
from bot.core.text.thread import Attachment, Thread

FAILURE = '```\n{}: /src/lib/Widget.cpp:7: void run(): Assertion `size > 0 && "empty widget"\' failed.\n```\n'
HEADER, MAIN = "`a.h`:\n```cpp\nint f();\n```\n", "`b.cpp`:\n```cpp\nint g() { return f(); }\n```\n"
SPLIT = "```cpp\n//--- m.cppm\nexport module m;\n//--- use.cpp\nimport m;\n```\n"
IR = "```llvm\ndefine void @f() {\n  ret void\n}\n```\n"


def reading(body, tool="clang++", title="", attachments=()):
    return read(Thread(title, body + (FAILURE.format(tool) if tool else ""), attachments=attachments), Rules())


def session(*lines):
    return "```console\n" + "".join(f"$ {line}\n" for line in lines) + "```\n"


@pytest.mark.parametrize(
    ("body", "tool", "command", "files"),
    [
        (
            HEADER
            + MAIN
            + session("clang++ -x c++-header src/a.h -o out/a.pch", "clang++ -c b.cpp -include-pch out/a.pch"),
            "clang++",
            "clang++ -x c++-header a.h -o a.pch && clang++ -c b.cpp -include-pch a.pch",
            {"a.h", "b.cpp"},
        ),
        (
            SPLIT + session("clang++ --precompile m.cppm", "clang++ -fmodule-file=m=build/m.pcm -c use.cpp"),
            "clang++",
            "clang++ --precompile m.cppm -o m.pcm && clang++ -fmodule-file=m=m.pcm -c use.cpp",
            {"m.cppm", "use.cpp"},
        ),
        (
            SPLIT
            + session("clang++ --precompile m.cppm -o /tmp/m.pcm", "clang++ -fprebuilt-module-path=/tmp -c use.cpp"),
            "clang++",
            "clang++ --precompile m.cppm -o m.pcm && clang++ -c use.cpp -fprebuilt-module-path=.",
            {"m.cppm", "use.cpp"},
        ),
        (
            MAIN + session("clang++ -c b.cpp -O0", "clang++ -c b.cpp -flto", "ld.lld -shared b.o"),
            "ld.lld",
            "clang++ -c b.cpp -flto -o b.o && ld.lld -shared b.o",
            {"b.cpp"},
        ),
        (IR + session("opt -O2 a.ll -o b.bc", "llc b.bc"), "llc", "opt -O2 a.ll -o - | llc", {"a.ll"}),
    ],
)
def test_earlier_commands_make_what_the_failing_one_reads(body, tool, command, files):
    joined = next(each for each in reading(body, tool).candidates if each.steps or each.stages[1:])
    assert (command_line(joined), set(joined.files), obstacle(joined)) == (command, files, None)


def test_a_step_whose_input_is_missing_is_no_reproducer():
    body = session("clang++ -c a.cpp", "clang++ -c b.cpp", "ld.lld a.o b.o")
    assert not any(each.steps for each in reading(body, "ld.lld").candidates)


@pytest.mark.parametrize(
    ("command", "name"),
    [("llc -O2 out/x.bc", "x.bc"), ("mlir-opt --cse x.mlirbc", "x.mlirbc"), ("onnx-mlir m.onnx", "x.onnx")],
)
def test_an_attached_binary_is_the_input(command, name):
    attached = Attachment("https://example.invalid/x.zip", name, "QkPA3g==", is_binary=True)
    reproducer = reading(session(command), command.split()[0], attachments=(attached,)).reproducer
    assert (reproducer.binaries, reproducer.files, obstacle(reproducer)) == ({name: "QkPA3g=="}, {}, None)
    assert command_line(reproducer).endswith(f" {name}")


def test_clangs_own_script_and_source_are_a_reproducer():
    script = (
        '# Crash reproducer for clang version 19.1.7\n# Driver args: "-O2" "-c" "src/a.cpp"\n'
        '# Original command:  "clang"\n "/usr/bin/clang-19" "-cc1" "-triple" "aarch64-linux-gnu" "-emit-obj" '
        '"-main-file-name" "a.cpp" "-O2" "-x" "c++" "a-1f2e3d.cpp"\n'
    )
    pair = (Attachment("u", "a-1f2e3d.sh.txt", script), Attachment("v", "a-1f2e3d.cpp.txt", "int f();\n"))
    commands = {command_line(each): each.files for each in reading("", "clang", attachments=pair).candidates}
    assert commands["clang -cc1 -triple aarch64-linux-gnu -emit-obj -O2 -x c++ a-1f2e3d.cpp"] == {
        "a-1f2e3d.cpp": "int f();\n"
    }


@pytest.mark.parametrize(
    ("title", "body", "tool", "command"),
    [
        ("Crash", "```c\n#pragma omp simd\nint f();\n```\n", "clang", "clang -fopenmp -c repro.c"),
        ("[SLP] Crash", IR, None, "opt -passes=slp-vectorizer -S repro.ll"),
        ("Crash", IR, None, "llc repro.ll"),
        ("ICE on a pack", "```cpp\ntemplate <class> int a;\n```\n", None, "clang -c repro.cpp -std=c++2c"),
        (
            "Crash",
            "```c\n#include <arm_neon.h>\n```\n" + session("clang -c a.c"),
            "clang",
            "clang -c a.c --target=aarch64-linux-gnu",
        ),
    ],
)
def test_a_guess_is_a_candidate_but_is_not_shown_before_a_run(title, body, tool, command):
    found = reading(body, tool, title)
    assert command in [command_line(each) for each in found.candidates if each.guessed]
    assert found.reproducer is None or not found.reproducer.guessed
