"""The other tools that reports use, and reproducers of several steps, on real releases."""

import base64
import subprocess

import pytest

from bot.core.invocation import Invocation
from bot.core.pipeline import read
from bot.core.reproduce import script
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.runs.reproduction import Status
from bot.core.text.thread import Thread
from bot.execution import Verifier
from bot.sandbox import Toolchains
from tests.support.crashes import FOREIGN_BUILTIN, FOREIGN_INTRINSIC, RELEASE_19, prove, working_sandbox
from tests.support.needs import release

CANNOT_SELECT = f"```\n{FOREIGN_INTRINSIC.output}```\n"


@pytest.fixture
def installed(public_folder, monkeypatch):
    def installed(name):
        (public_folder / name).symlink_to(release(name))
        monkeypatch.setenv("TOOLCHAINS_DIR", str(public_folder))
        return Verifier(working_sandbox(), [each for each in Toolchains(()) if each.name == name])

    return installed


def proved(verifier, body, **options):
    reading = read(Thread("It crashes", body), Rules())
    return prove(verifier, reading.reported_failure, *reading.candidates, **options)


def in_a_shell(found, folder):
    path = {"PATH": f"{found.run.build.folder}:/usr/bin:/bin"}
    return subprocess.run(["sh", "-c", script(found.reproducer)], cwd=folder, env=path, capture_output=True, text=True)


def test_a_precompiled_header_is_made_first_and_the_posted_block_does_the_same(verifier, tmp_path):
    header, _, source = FOREIGN_BUILTIN.text.partition("static")
    commands = "$ clang -x c-header lock.h -o lock.pch\n$ clang -c -include-pch lock.pch lock.c"
    body = (
        f"`lock.h`\n```c\n{header}```\n`lock.c`\n```c\nstatic{source}```\n```\n{commands}\n{FOREIGN_BUILTIN.output}```"
    )
    found = proved(verifier, body, minimise=True)
    assert (found.status, len(found.reproducer.steps)) == (Status.CONFIRMED, 1)
    assert "twice" not in found.reproducer.files["lock.c"]
    assert "Cannot select" in in_a_shell(found, tmp_path).stderr


def test_bitcode_is_run_as_it_is(verifier):
    made = subprocess.run([RELEASE_19 / "llvm-as"], input=FOREIGN_INTRINSIC.text.encode(), capture_output=True)
    command = Invocation("llc", ("-mtriple=x86_64", "-O1", "lock.bc"))
    reproducer = Reproducer((command,), binaries={"lock.bc": base64.b64encode(made.stdout).decode()})
    found = prove(verifier, FOREIGN_INTRINSIC.failure, reproducer, minimise=True)
    assert (found.status, found.reproducer.binaries) == (Status.CONFIRMED, reproducer.binaries)
    assert found.reproducer.stages[0].arguments == ("-mtriple=x86_64", "lock.bc")


def test_the_linker_runs_on_what_the_compiler_made(installed, tmp_path):
    commands = "$ clang -flto -c lock.c\n$ ld.lld -shared lock.o"
    found = proved(
        installed("llvm@21"), f"```c\n{FOREIGN_BUILTIN.text}```\n```\n{commands}\n{FOREIGN_INTRINSIC.output}```"
    )
    assert (found.status, found.reproducer.stages[0].tool) == (Status.CONFIRMED, "ld.lld")
    assert "Cannot select" in in_a_shell(found, tmp_path).stderr


def test_clang_cl_takes_its_slashes(installed):
    body = f"```c\n{FOREIGN_BUILTIN.text}```\n```\n> clang-cl /O2 /W4 /c lock.c\n{FOREIGN_BUILTIN.output}```"
    found = proved(installed("llvm@21"), body)
    assert (found.status, found.run.doubt) == (Status.CONFIRMED, None)
    assert found.reproducer.stages[0].arguments == ("-O2", "-W4", "-c", "lock.c")


@pytest.mark.parametrize(
    ("name", "command", "valid", "invalid"),
    [
        ("llvm@21", "llvm-mc -triple=x86_64 -filetype=obj a.s", ".text\nnop\n", ".text\nnoop\n"),
        ("llvm@21", "clang-tidy --checks=misc-* a.cpp -- -std=c++20", "consteval int f() { return 1; }\n", "int f(;\n"),
        (
            "llvm@22",
            "flang -fopenmp -c a.f90",
            "program a\nend program\n",
            "program a\ninteger :: i = 'x' +\nend program\n",
        ),
        (
            "iree@3.14",
            "iree-compile --compile-to=input a.mlir",
            "func.func @f() {\n  return\n}\n",
            "func.func @f() {\n  return %a : i1\n}\n",
        ),
    ],
)
def test_each_tool_runs_whole_and_tells_valid_from_invalid(installed, name, command, valid, invalid):
    verifier = installed(name)
    for text, validity in ((valid, "valid"), (invalid, "invalid")):
        found = proved(verifier, f"```{command.split('a.')[-1].split()[0]}\n{text}```\n```\n$ {command}\n```")
        assert (found.status, found.run.exit_code == 0) == (Status.NOT_REPRODUCED, validity == "valid")
        # An assembler without assertions reads too much, and IR that no release reads may have been pasted badly.
        is_unsaid = (command.split()[0], validity) in (("llvm-mc", "valid"), ("iree-compile", "invalid"))
        assert found.validity == (None if is_unsaid else validity)
        assert sorted(found.run.reproducer.stages[0].arguments) == sorted(command.split()[1:])
