"""Minimising TensorFlow's scripts: what a candidate costs, and the result beside C-Vise's.

The scripts are strangers' programs, so C-Vise runs in the sandbox too. It has as many workers as the product, and is
stopped at ten times the product's time. Both start from a script that is known to fail.
"""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from statistics import median

from benchmarks.figures import Figure, Options
from benchmarks.synthetic import read_corpus
from bot.core.errors import UserError
from bot.core.failures.compare import SAME
from bot.core.failures.failure import Failure, Kind
from bot.core.failures.shapes.checks import condition_of
from bot.core.invocation.case import obstacle, read_case
from bot.core.pipeline import read
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.runs.results import Result, result_of
from bot.execution import Session, open_verifier
from bot.execution.builds import InstalledBuild, RunMode
from bot.execution.confirming import run_reproducer
from bot.execution.minimising import minimise
from bot.execution.session import WORKERS

RELEASE = "2.16"
SCRIPTS = 10
PEERS_TIME = 10
BUDGET_SECONDS = 120
FORKS = 9
TEST = """#!/bin/sh
"$PYTHON" repro.py 2>&1 >/dev/null | grep -F 'Check failed' | grep -qF -e "$CONDITION"
"""


def run(options: Options) -> Iterator[Figure]:
    build = _release()
    scripts = list(islice(_confirmed(options, build), 1 if options.quick else SCRIPTS))
    costs = [_costs(build, confirmed.run.reproducer) for _, _, confirmed in scripts]
    yield Figure("Median cold run", median(cold for cold, _ in costs), "s")
    yield Figure("Median candidate", median(forked for _, forked in costs), "s")
    yield Figure("Candidate / cold run, median", median(forked / cold for cold, forked in costs), "x", at_most=0.05)
    sizes = []
    for number, reported, confirmed in scripts:
        reproducer = confirmed.run.reproducer
        start = time.perf_counter()
        with closing(Session(BUDGET_SECONDS)) as session:
            size = minimise(session, reported, confirmed, build, []).reproducer.size
        seconds = time.perf_counter() - start
        limit = 3 if options.quick else PEERS_TIME * seconds
        peers_size, peers_seconds = _cvise(build, reproducer, condition_of(confirmed.failure.message), limit)
        sizes.append(size / peers_size)
        yield Figure(
            f"#{number}: {reproducer.size} to {size} bytes in {seconds:.1f} s; C-Vise",
            peers_size,
            f"bytes in {peers_seconds:.0f} s",
        )
    yield Figure("Size, crash-triage / C-Vise, median", median(sizes), "x")
    yield Figure("Size, crash-triage / C-Vise, worst", max(sizes), "x", at_most=1)


def _release() -> InstalledBuild:
    for build, installed in open_verifier().builds().items():
        if (build.project, build.series) == ("tensorflow", RELEASE):
            return installed
    raise UserError(f"This needs `crash-triage toolchains add tensorflow@{RELEASE}`.")


def _confirmed(options: Options, build: InstalledBuild) -> Iterator[tuple[int, Failure, Result]]:
    """In order of number, the reports of a failed check whose script fails it on this release."""
    for issue in read_corpus(options.data / "corpus" / "tensorflow.jsonl.gz"):
        reading = read(issue.thread, Rules("tensorflow/tensorflow"))
        failure, script = reading.failure, reading.reproducer
        if failure and failure.kind is Kind.CHECK_FAILED and script and script.is_script and not obstacle(script):
            with closing(Session(BUDGET_SECONDS)) as session:
                result = result_of(run_reproducer(session, build, script, script.digest), failure)
            if result.likeness is SAME:
                yield issue.number, failure, result


def _costs(build: InstalledBuild, reproducer: Reproducer) -> tuple[float, float]:
    """Of the whole script, which is the dearest candidate: from a cold start, and forked."""

    def seconds(mode: RunMode) -> float:
        start = time.perf_counter()
        session.run(build, read_case(reproducer), mode)
        return time.perf_counter() - start

    with closing(Session(BUDGET_SECONDS)) as session:
        return seconds(RunMode.EXACT), median(seconds(RunMode.QUICK) for _ in range(FORKS))


def _cvise(build: InstalledBuild, reproducer: Reproducer, condition: str, limit: float) -> tuple[int, float]:
    command = f"timeout -k1 {limit:.1f} cvise --n={WORKERS} --not-c --skip-key-off ./test.sh repro.py >&2; cat repro.py"
    process = build.process(["sh", "-c", command])
    [text], variables = reproducer.files.values(), {"PYTHON": build.path("python"), "CONDITION": condition}
    result = build.runner.run(
        replace(
            process,
            files={"repro.py": text},
            scripts={"test.sh": TEST},
            environment={**dict(reproducer.stages[0].environment), **process.environment, **variables},
            limits=replace(
                process.limits, seconds=limit + BUDGET_SECONDS, processes=WORKERS * process.limits.processes
            ),
        )
    )
    assert "INITIAL PASSES" in result.stderr or limit < 10, result.stderr
    return len(result.stdout), result.seconds
