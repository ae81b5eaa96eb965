"""Runs on a row of releases, written as a letter for each."""

from bot.core.rules import Rules
from bot.core.runs import Build, Doubt, Run
from bot.core.text.thread import Thread

LLVM = Rules("llvm/llvm-project")
FRAMES = (
    " #0 0x000055aa00001000 clang::Sema::checkPack() a.cpp:1:1\n #1 0x000055aa00002000 clang::Sema::build() a.cpp:2:1\n"
)
CRASH = f"Stack dump:\n0.\tProgram arguments: clang++ -c a.cpp\n{FRAMES}Segmentation fault\n"
ASSERTION = f'clang++: Sema.cpp:9: void clang::Sema::checkPack(): Assertion `size > 0 && "no pack"\' failed.\n{CRASH}'
ERROR = "a.cpp:1:5: error: expected ';'\n"
# What a build does, in one letter.
ENDINGS = {
    ".": (0, "", None),
    "r": (1, ERROR, Doubt.REJECTED),
    "h": (1, "a.cpp:1:10: fatal error: 'gsl' file not found\n", Doubt.REJECTED),
    "u": (1, "error: unknown argument\n", Doubt.UNKNOWN_OPTION),
    "X": (139, CRASH, None),
    "x": (139, CRASH, Doubt.CURSORY),
    "!": (139, ERROR + CRASH, None),
    "A": (134, ASSERTION, None),
    "O": (139, CRASH.replace("checkPack", "unroll").replace("build", "tile"), None),
}


def thread_of(log=CRASH, words=""):
    return Thread("Crash in a pack", f"{words}\n```cpp\nint a;\n```\n```\n{log}```\n")


def build_of(version, has_assertions=False):
    return Build(f"{version} {has_assertions}", "llvm", version, has_assertions, ("clang++",), "/bin")


def runs_of(reading, row, first=16, has_assertions=False):
    """A letter for each release, or a space for one that is not installed."""
    reproducer = reading.candidates[0]
    return [
        Run(reproducer, reproducer.digest, build_of(f"{release}.1.0", has_assertions), *ENDINGS[letter])
        for release, letter in enumerate(row, first)
        if letter != " "
    ]
