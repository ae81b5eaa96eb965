"""A release as `toolchains add` really installs it."""

import re
from dataclasses import replace

import pytest

from bot.execution.builds import InstalledBuilds, RunMode
from bot.sandbox import ResourceLimits, Toolchains
from tests.support import needs
from tests.support.crashes import working_sandbox


@pytest.fixture
def run(folder):
    folder.mkdir()
    (folder / "llvm@21").symlink_to(needs.release("llvm@21"))
    [build] = InstalledBuilds(working_sandbox(), Toolchains()).working().values()

    def run(command, text=""):
        tool, *arguments = command.split()
        process = build.process([build.path(tool), *arguments], RunMode.EXACT)
        return build.runner.run(replace(process, stdin=text.encode(), limits=ResourceLimits(120)))

    return run


@pytest.mark.parametrize(
    "tool", ["clang-cl", "clang-tidy", "ld.lld", "llc", "llvm-mc", "llvm-reduce", "mlir-opt", "opt"]
)
def test_its_tools_start_in_the_sandbox(run, tool):
    assert b" 21." in run(f"{tool} --version").stdout


def test_its_clang_reads_its_own_headers(run):
    assert run("clang++ -std=c++23 -xc++ -c -", "#include <ranges>\n#include <thread>\n").succeeded


def test_its_traces_are_symbolized(run):
    assert re.search(r"#\d+ 0x\w+ clang::", run("clang -xc -c -", "#pragma clang __debug crash\n").stderr)
