"""Minimising MLIR, side by side with mlir-reduce and C-Vise, and how the work grows with the input.

The peers get the report's command and a test that looks for the expected text. They run outside the sandbox, on one
worker; the product's time includes the sandbox, confirming, and trying the other releases.
"""

import json
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, Options
from bot.cli.reports import read_report
from bot.core.failures.failure import Failure
from bot.core.pipeline import read
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.runs.reproduction import Status
from bot.execution import Progress, Session, Verifier, open_verifier
from tests.support.crashes import WIDE_INTEGER, chain_module, prove

PEER_SECONDS = 90
CVISE_CASES = 3  # The first, the middle and the last by name: each takes the whole time.
CHAIN_LINES = (500, 5_000)


@dataclass(frozen=True)
class Case:
    folder: Path
    tools: Path
    arguments: list[str]
    expected: str

    @property
    def input(self) -> Path:
        return self.folder / "input.mlir"


@dataclass(frozen=True)
class Result:
    size: int
    seconds: float
    calls: int = 0


def run(options: Options) -> Iterator[Figure]:
    verifier = open_verifier()
    cases = list(_mlir_cases(options.data))[: 2 if options.quick else None]
    ours, theirs = [], []
    for case in cases:
        reading = read(read_report(str(case.folder / "report.md")), Rules())
        ours.append(_reduce(verifier, reading.failure, reading.reproducer))
        theirs.append(_mlir_reduce(case, options.scratch))
    finished = [(own, peer) for own, peer in zip(ours, theirs, strict=True) if peer]
    yield Figure("MLIR cases", len(cases))
    yield Figure("crash-triage: median runs of the compiler", median(result.calls for result in ours))
    yield Figure("mlir-reduce: cases that it finished, which are the ones compared", len(finished))
    yield from _compare("mlir-reduce", finished, size=0.5, seconds=1.0)

    chosen = sorted({step * (len(cases) - 1) // (CVISE_CASES - 1) for step in range(CVISE_CASES)})
    limit = 3 if options.quick else PEER_SECONDS
    pairs = [(ours[index], _cvise(cases[index], options.scratch, limit)) for index in chosen]
    yield Figure(f"C-Vise: cases {', '.join(cases[index].folder.name[:2] for index in chosen)}", limit, "s each")
    yield from _compare("C-Vise", pairs, size=0.999, seconds=None if options.quick else 0.1)
    yield from _growth(verifier)


def _compare(peer: str, pairs: Sequence[tuple[Result, Result]], size: float, seconds: float | None) -> Iterator[Figure]:
    for measure, unit, target in (("size", "bytes", size), ("seconds", "s", seconds)):
        own, other = (median(getattr(result, measure) for result in side) for side in zip(*pairs, strict=True))
        yield Figure(f"  median {measure}, crash-triage", own, unit)
        yield Figure(f"  median {measure}, {peer}", other, unit)
        yield Figure(f"  {measure}, crash-triage / {peer}", own / other, "x", at_most=target)


def _growth(verifier: Verifier) -> Iterator[Figure]:
    results = []
    for lines in CHAIN_LINES:
        results.append(
            result := _reduce(verifier, WIDE_INTEGER.failure, WIDE_INTEGER.reproducer(text=chain_module(lines)))
        )
        yield Figure(f"One function of {lines:,} dependent ops: result", result.size, "bytes", at_most=300)
        yield Figure("  runs of the compiler", result.calls)
        yield Figure("  time", result.seconds, "s", at_most=40)
    yield Figure("Growth in runs for ten times the input", results[1].calls / results[0].calls, "x", at_most=2)


def _mlir_cases(data: Path) -> Iterator[Case]:
    for path in sorted(data.glob("reduce/*/case.json")):
        case = json.loads(path.read_text())
        tools = Path(f"/usr/lib/llvm-{case['version']}/bin")
        if case["tool"] == "mlir-opt" and (tools / "mlir-opt").exists():
            yield Case(path.parent, tools, case["args"], case["expect"])


def _reduce(verifier: Verifier, failure: Failure, reproducer: Reproducer) -> Result:
    steps: list[Progress] = []
    start = time.perf_counter()
    reduced = prove(verifier, failure, reproducer, minimise=True, session=Session(40, steps.append))
    seconds = time.perf_counter() - start
    assert reduced.status is Status.CONFIRMED, reduced.run
    return Result(sum(len(text.encode()) for text in reduced.reproducer.files.values()), seconds, steps[-1].calls)


def _prepare(case: Case, scratch: Path, peer: str, *, negate: bool) -> Path:
    """A folder with the input and a test for it."""
    folder = scratch / peer / case.folder.name
    folder.mkdir(parents=True)
    shutil.copyfile(case.input, folder / "input.mlir")
    command = shlex.join([str(case.tools / "mlir-opt"), *case.arguments])
    # Names need no symbolizer, but offsets do.
    setting = "" if "+0x" in case.expected else "LLVM_DISABLE_SYMBOLIZATION=1"
    test = f'{setting} {command} "${{1:-input.mlir}}" 2>&1 >/dev/null | grep -qF -e {shlex.quote(case.expected)}'
    (folder / "test.sh").write_text(f"#!/bin/sh\n{'! ' * negate}{test}\n")
    (folder / "test.sh").chmod(0o755)
    return folder


def _timed(case: Case, folder: Path, limit: int, command: list[str]) -> tuple[int, float]:
    environment = {"PATH": f"{case.tools}:{os.defpath}", "TMPDIR": str(folder)}
    start = time.perf_counter()
    done = subprocess.run(["timeout", "-k1", str(limit), *command], cwd=folder, env=environment, capture_output=True)
    return done.returncode, time.perf_counter() - start


def _mlir_reduce(case: Case, scratch: Path) -> Result | None:
    """None if it crashes, or leaves a result that does not fail."""
    folder = _prepare(case, scratch, "mlir-reduce", negate=True)  # Its test exits 1 on what is interesting.
    tree = f"-reduction-tree=traversal-mode=0 test={folder / 'test.sh'}"
    code, seconds = _timed(case, folder, PEER_SECONDS, ["mlir-reduce", "input.mlir", tree, "-o", "reduced.mlir"])
    if code != 0 or _timed(case, folder, PEER_SECONDS, ["./test.sh", "reduced.mlir"])[0] == 0:
        return None
    return Result((folder / "reduced.mlir").stat().st_size, seconds)


def _cvise(case: Case, scratch: Path, limit: int) -> Result:
    folder = _prepare(case, scratch, "cvise", negate=False)
    _, seconds = _timed(case, folder, limit, ["cvise", "--n=1", "--not-c", "--skip-key-off", "./test.sh", "input.mlir"])
    return Result((folder / "input.mlir").stat().st_size, seconds)
