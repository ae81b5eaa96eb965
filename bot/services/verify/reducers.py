"""llvm-reduce and C-Vise, run in the sandbox. Their test is a loose one, so the oracle checks what they find."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from bot.core.reduce.text.forms import without_llvm_comments
from bot.core.reduce.text.tokens import tidy
from bot.sandbox import Limits
from bot.sandbox.process import SEARCH_PATH
from bot.services.verify.search import Search
from bot.services.verify.trials import WORKERS
from bot.services.verify.validity import SOURCE_ERROR

DRIVER, TEST = "reduce.sh", "interesting.sh"
SHARE_OF_TIME_LEFT = 0.7
SHORTEST_USEFUL_SECONDS = 2.0
WIND_DOWN_SECONDS = 1.5
# These run LLVM's own passes inside llvm-reduce, which then dies of the very bug that is being reduced.
FRAGILE_DELTA_PASSES = "ir-passes,simplify-instructions,simplify-conditionals-true,simplify-conditionals-false"


def run_llvm_reduce(search: Search) -> None:
    build = search.oracle.build
    if "llvm-reduce" not in build.toolchain.helpers:
        return
    command = [build.path("llvm-reduce"), f"--test=./{TEST}", f"-j={WORKERS}", search.best.name]
    for extra in ((), (f"--skip-delta-passes={FRAGILE_DELTA_PASSES}",)):
        found, finished = _run(search, [*command, *extra])
        search.try_inputs(*map(without_llvm_comments, found))
        if finished:
            return


def run_cvise(search: Search) -> None:
    if cvise := shutil.which("cvise", path=SEARCH_PATH):
        found, _ = _run(search, [cvise, f"--n={WORKERS}", "--tidy", "--skip-key-off", f"./{TEST}", search.best.name])
        search.try_inputs(*(text for text in map(tidy, found) if len(text) < len(search.best.text)))


def _run(search: Search, reducer: Sequence[str]) -> tuple[list[str], bool]:
    """The best candidates, smallest first, and whether the reducer came to its end."""
    oracle, case = search.oracle, search.best
    seconds = search.trials.seconds_left * SHARE_OF_TIME_LEFT - WIND_DOWN_SECONDS
    if seconds < SHORTEST_USEFUL_SECONDS or len(case.commands) > 1 or case.others or not oracle.symptom.signs:
        return [], True
    witness = oracle.witness
    check = witness.build.command_lines(witness.check(case), quick=True)[0] if witness else []
    job = oracle.build.job([f"./{DRIVER}", f"{seconds:.1f}", *reducer])
    job = replace(
        job,
        files={
            case.name: case.text,
            ".command": "\0".join(oracle.build.command_lines(case, quick=True)[0]),
            ".witness": "\0".join(check),
            ".signs": "".join(f"{sign}\n" for sign in oracle.symptom.signs),
        },
        scripts={name: files(__package__).joinpath(name).read_text(encoding="utf-8") for name in (DRIVER, TEST)},
        environment={
            **job.environment,
            "INPUT": case.name,
            "PATIENCE": f"{oracle.patience:.1f}",
            "FORBIDDEN": SOURCE_ERROR.pattern if oracle.forbids_errors(case) else "",
        },
        mounts=tuple(dict.fromkeys((*job.mounts, *(witness.build.toolchain.mounts if witness else ())))),
        limits=Limits(seconds + WIND_DOWN_SECONDS),
    )
    execution = search.trials.run_job(oracle.build, job)
    return execution.stdout.decode(errors="replace").split("\0")[:-1], execution.code == 0
