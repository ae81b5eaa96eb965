"""llvm-reduce and C-Vise, run in the sandbox. The oracle checks whatever they find."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import TYPE_CHECKING

from bot.core.reduce.text.forms import without_llvm_comments
from bot.core.reduce.text.tokens import tidy
from bot.sandbox import ResourceLimits
from bot.sandbox.process import SEARCH_PATH

if TYPE_CHECKING:
    from bot.execution.search import Search

DRIVER, TEST = "reduce.sh", "interesting.sh"
# Only the passes that understand the language: deleting lines and tokens is quicker outside C-Vise.
CVISE_PASSES = "cvise.json"
SHARE_OF_TIME_LEFT = 0.6
SHORTEST_USEFUL_SECONDS = 2.0
WIND_DOWN_SECONDS = 1.5
# These run LLVM's own passes inside llvm-reduce, which then dies of the very bug that is being reduced.
FRAGILE_DELTA_PASSES = "ir-passes,simplify-instructions,simplify-conditionals-true,simplify-conditionals-false"


def run_llvm_reduce(search: Search) -> None:
    build = search.oracle.build
    if "llvm-reduce" not in build.toolchain.helpers:
        return
    command = [build.path("llvm-reduce"), f"--test=./{TEST}", f"-j={search.session.workers}", search.best.name]
    for extra in ((), (f"--skip-delta-passes={FRAGILE_DELTA_PASSES}",)):
        found, finished = _run(search, [*command, *extra])
        search.try_inputs(*map(without_llvm_comments, found))
        if finished:
            return


def run_cvise(search: Search, forbidden: str) -> None:
    """`forbidden` is a pattern that no candidate's output may hold."""
    if cvise := shutil.which("cvise", path=SEARCH_PATH):
        settings = [
            f"--n={search.session.workers}",
            f"--pass-group-file={CVISE_PASSES}",
            "--clang-delta-std=c++20",
            "--skip-key-off",
        ]
        found, _ = _run(search, [cvise, *settings, f"./{TEST}", search.best.name], forbidden)
        search.try_inputs(*(text for text in map(tidy, found) if len(text) < len(search.best.text)))


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _run(search: Search, reducer: Sequence[str], forbidden: str = "") -> tuple[list[str], bool]:
    """The best candidates, smallest first, and whether the reducer came to its end."""
    oracle, case = search.oracle, search.best
    seconds = search.session.seconds_left * SHARE_OF_TIME_LEFT - WIND_DOWN_SECONDS
    is_one_command = len(case.commands) == 1 and not (case.others or case.steps or case.binaries)
    if seconds < SHORTEST_USEFUL_SECONDS or not is_one_command or not oracle.symptom.signs:
        return [], True
    validator, checked = oracle.validator, oracle.validity_check(case)
    check = validator.command_line(checked.reproducer.stages[0]) if validator and checked else []
    process = oracle.build.process([f"./{DRIVER}", f"{seconds:.1f}", *reducer])
    process = replace(
        process,
        files={
            case.name: case.text,
            CVISE_PASSES: _resource(CVISE_PASSES),
            ".command": "\0".join(oracle.build.command_line(case.reproducer.stages[0])),
            ".check": "\0".join(check),
            ".signs": "".join(f"{sign}\n" for sign in oracle.symptom.signs),
            ".marks": "".join(f"{mark}\n" for mark in oracle.marks or () if mark in case.text),
        },
        scripts={name: _resource(name) for name in (DRIVER, TEST)},
        environment={
            **dict(case.first.environment),
            **process.environment,
            "INPUT": case.name,
            "PATIENCE": f"{oracle.patience:.1f}",
            "FORBIDDEN": forbidden,
        },
        mounts=tuple(dict.fromkeys((*process.mounts, *(validator.toolchain.mounts if validator else ())))),
        limits=ResourceLimits(seconds + WIND_DOWN_SECONDS),
    )
    result = search.session.start(oracle.build, process)
    return result.stdout.decode(errors="replace").split("\0")[:-1], result.code == 0
