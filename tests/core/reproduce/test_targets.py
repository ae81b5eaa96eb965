"""A command gets the target that its failure needs."""

import pytest

from bot.core.reproduce import command_line
from tests.core.reproduce.test_find import IR, C, block, candidates_of, log, reproducer_of

RISCV_IR = f'target triple = "riscv64-unknown-elf"\n{IR}'
ON_ARM = block("clang version 21.1.0\nTarget: aarch64-unknown-linux-gnu")
IN_PASS = "\n1.\tRunning pass 'Machine Sinking' on function '@f'"

SHOWN = {
    "the module's, which clang would override": (
        "Crash",
        block(RISCV_IR) + log("clang", "clang -c a.ll"),
        "clang -c a.ll --target=riscv64-unknown-elf",
    ),
    "not for llc, which obeys it": ("[RISCV] Crash", block(RISCV_IR) + log("llc", "llc a.ll"), "llc a.ll"),
    "the triple of the family that the title names": (
        "Crash for MinGW",
        "Fine on `x86_64-pc-linux-gnu`, but not on `i686-w64-windows-gnu`." + block(C) + log("clang", "clang -c a.c"),
        "clang -c a.c --target=i686-w64-windows-gnu",
    ),
    "in llc's spelling": (
        "[AArch64] Crash",
        block(IR) + log("llc", "llc a.ll") + ON_ARM,
        "llc a.ll -mtriple=aarch64-unknown-linux-gnu",
    ),
    "the reporter's, for a failure in a pass": (
        "Crash",
        block(C) + log("clang", f"clang -c -O2 a.c{IN_PASS}") + ON_ARM,
        "clang -c -O2 a.c --target=aarch64-unknown-linux-gnu",
    ),
    "not for a failure in the parser": ("Crash", block(C) + log("clang", "clang -c a.c") + ON_ARM, "clang -c a.c"),
    "not where this machine's headers are needed": (
        "Crash",
        block(f"#include <stdio.h>\n{C}") + log("clang", f"clang -c -O2 a.c{IN_PASS}") + ON_ARM,
        "clang -c -O2 a.c",
    ),
    "not a device's": (
        "Crash",
        block(C) + log("clang", f"clang -c --offload-arch=gfx90a a.c{IN_PASS}") + block("Target: amdgcn-amd-amdhsa"),
        "clang -c --offload-arch=gfx90a a.c",
    ),
    "no guess in the reporter's own command": ("[AArch64] Crash", block(IR) + log("llc", "llc a.ll"), "llc a.ll"),
}


@pytest.mark.parametrize(("title", "body", "expected"), SHOWN.values(), ids=SHOWN)
def test_the_target_is(title, body, expected):
    assert command_line(reproducer_of(body, title)) == expected


def test_a_composed_command_for_a_family_without_a_triple_is_only_a_guess():
    first, second = candidates_of(block(IR) + log("llc"), "[AArch64] Crash")
    assert (command_line(first), first.guessed) == ("llc repro.ll -mtriple=aarch64-linux-gnu", True)
    assert command_line(second) == "llc repro.ll"
