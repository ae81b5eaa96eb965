"""Every command-line interface from a cold start, on a usual input and on one ten times as large."""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import Figure, Options
from benchmarks.synthetic import REPOSITORY, generate
from bot.services.history.exports import ExportedIssue
from tests.support.crashes import WIDE_INTEGER, chain_module
from tests.support.github.server import GitHub
from tests.support.reports import crash
from tests.support.running import QUIET
from tests.support.workflow import Workflow

BOT = [str(Path(sys.executable).with_name("crash-triage"))]
STARTS = 11
MOST_GROWTH = 12  # For ten times the input; the rest is for noise.
EXAMPLE_SETTINGS = Path(__file__).parents[1] / "examples/settings/llvm.yml"
# A child's peak memory starts from its parent's, so the parent must be small.
LAUNCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
TRAIN = "import sys; from bot.services.classify.training import train_repository; train_repository(sys.argv[1], 1)"
# An empty export leaves `import` nothing to do but bring the search cache up to date.
REBUILD_INDEX = [*BOT, "import", os.devnull]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost_of(command: list, environment: dict[str, str] | None = None, status: int | None = 0) -> Cost:
    settings = {"PATH": os.environ["PATH"], **QUIET, **(environment or {})}
    ending, seconds, kilobytes = subprocess.check_output([sys.executable, "-c", LAUNCH, *command], env=settings).split()
    assert status in (None, int(ending)), f"{command} exited with {int(ending)}"
    return Cost(float(seconds), int(kilobytes) / 1024)


def write_export(path: Path, issues: list[ExportedIssue] | Iterator[ExportedIssue]) -> Path:
    with path.open("w") as file:
        file.writelines(f"{issue.model_dump_json()}\n" for issue in issues)
    return path


def run(options: Options) -> Iterator[Figure]:
    yield from _cold_starts(options)
    usual = 100 if options.quick else 1_000
    small, large = (_costs(options, scale, usual * scale) for scale in (1, 10))
    for name in small:
        yield Figure(f"{name}, usual", small[name].seconds, f"s, {small[name].megabytes:.0f} MB")
        yield Figure(f"{name}, ten times as large", large[name].seconds, f"s, {large[name].megabytes:.0f} MB")
        yield Figure(f"{name}, growth", large[name].seconds / small[name].seconds, "x", at_most=MOST_GROWTH)


def _cold_starts(options: Options) -> Iterator[Figure]:
    report = options.scratch / "report.md"
    report.write_text(crash())
    commands = {
        "import aiohttp, pydantic": [sys.executable, "-c", "import aiohttp, pydantic"],
        "explain": [*BOT, "explain", report],
        "--help": [*BOT, "--help"],
        "config check": [*BOT, "config", "check", EXAMPLE_SETTINGS],
    }
    rounds = [{name: cost_of(command) for name, command in commands.items()} for _ in range(STARTS)]
    medians = {name: statistics.median(each[name].seconds for each in rounds) for name in commands}
    for name, seconds in medians.items():
        yield Figure(f"Cold {name}", seconds, f"s, {rounds[0][name].megabytes:.0f} MB")
    yield Figure(
        "Cold explain, over the imports", medians["explain"] / medians["import aiohttp, pydantic"], "x", at_most=1.5
    )


def _costs(options: Options, scale: int, count: int) -> dict[str, Cost]:
    folder = options.scratch / str(scale)
    folder.mkdir()
    issues = list(generate(options.data / "corpus/llvm-project.jsonl.gz", count, seed=scale))
    export = write_export(folder / "export.jsonl", issues)
    (folder / "log.md").write_text("warning: this operation is old\n" * (scale * 30_000) + crash())
    command = f"mlir-opt {WIDE_INTEGER.flag} {WIDE_INTEGER.name}"
    (folder / "module.md").write_text(
        f"```mlir\n{chain_module(100 * scale)}```\n```\n$ {command}\n{WIDE_INTEGER.output}```"
    )
    stored = {"DATA_DIR": str(folder / "data")}
    costs = {
        "explain (1 MB log)": cost_of([*BOT, "explain", folder / "log.md"]),
        "reduce (100 ops)": cost_of([*BOT, "reduce", folder / "module.md"]),
        "replay (1,000 issues)": cost_of([*BOT, "replay", export]),
        "import": cost_of([*BOT, "import", export], stored),
        "training": cost_of([sys.executable, "-c", TRAIN, f"sqlite:///{folder}/data/triage.db"]),
        "db migrate": cost_of([*BOT, "db", "migrate"], stored),
        "db backup": cost_of([*BOT, "db", "backup", folder / "backup.db"], stored),
        "doctor": cost_of([*BOT, "doctor"], stored, status=None),
    }
    cost_of(REBUILD_INDEX, stored, status=1)  # Finishes the work that training queued.
    shutil.rmtree(folder / "data/index")
    costs["index rebuild"] = cost_of(REBUILD_INDEX, stored, status=1)
    return costs | asyncio.run(_github_costs(folder, issues))


async def _github_costs(folder: Path, issues: list[ExportedIssue]) -> dict[str, Cost]:
    """The test server's own time is part of these."""
    async with GitHub(validate=False, hourly_quota=10**9) as github:
        with github.quietly():
            repo = github.add_repository(REPOSITORY, install=False)
            for issue in issues:
                with github.at(issue.created_at):
                    repo.open_issue(issue.title, issue.body, labels=issue.labels)
        workflow = Workflow(github, repo, folder)

        def in_workflow(event: str, payload: bytes, *arguments: str) -> asyncio.Future[Cost]:
            return asyncio.to_thread(cost_of, [*BOT, *arguments], workflow.environment(event, payload))

        costs = {
            "backfill": await in_workflow("schedule", b"{}", "backfill", REPOSITORY),
            "action, scheduled": await in_workflow("schedule", b"{}", "action"),
        }
        repo.install()
        repo.open_issue("mlir-opt crashes", crash())
        return costs | {"action, new issue": await in_workflow("issues", github.outbox.take()[-1].body, "action")}
