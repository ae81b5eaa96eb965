"""Rechecking real trackers on the installed releases: what it costs, what it finds, and whether maintainers agree."""

import gzip
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice
from pathlib import Path

from benchmarks.figures import Figure, Options
from bot.app import open_database
from bot.core.runs.footprint import refutation, same_place_on
from bot.services.backlog.answers import WORDING
from bot.services.backlog.findings import unanswered
from bot.store import footprints, repositories

TRACKERS = {"llvm-project": "llvm/llvm-project", "tensorflow": "tensorflow/tensorflow"}
QUICK_ISSUES = 20


def run(options: Options) -> Iterator[Figure]:
    for tracker, name in TRACKERS.items():
        with gzip.open(options.data / "corpus" / f"{tracker}.jsonl.gz", "rt") as file:
            issues = list(map(json.loads, islice(file, QUICK_ISSUES if options.quick else None)))
        folder, export = options.scratch / tracker, options.scratch / f"{tracker}.jsonl"
        # Without their links, since a known duplicate is not run.
        export.write_text("".join(json.dumps(issue | {"duplicate_of": None}) + "\n" for issue in issues))
        _seconds(folder, "import", str(export))
        yield Figure(f"{tracker}: the open issues", _seconds(folder, "recheck", name), "s", at_most=600)
        yield Figure(f"{tracker}: a second time", _seconds(folder, "recheck", name), "s")
        yield Figure(f"{tracker}: then the closed ones", _seconds(folder, "recheck", name, "--closed"), "s")
        yield from findings(folder, name, issues)


def findings(folder: Path, name: str, issues: list[dict]) -> Iterator[Figure]:
    with open_database(f"sqlite:///{folder / 'triage.db'}") as database, database.reading() as connection:
        repository = repositories.named(connection, name)
        found = Counter(each.finding for each in unanswered(connection, repository.id).values())
        crashed = {each.number: each.footprint for each in footprints.of_repository(connection, repository.id)}
    yield from (Figure(f"{name}: {wording}", found[finding]) for finding, wording in WORDING.items())
    fixes = {issue["number"]: issue["fix_commit"] for issue in issues if issue.get("fix_commit")}
    pairs = {
        "duplicate links": [(issue["number"], issue.get("duplicate_of")) for issue in issues],
        "pairs with different fixes": [(a, b) for a, b in combinations(fixes, 2) if fixes[a] != fixes[b]],
    }
    for kind, numbers in pairs.items():
        both = [(crashed[a], crashed[b]) for a, b in numbers if a in crashed and b in crashed]
        yield Figure(f"{name}: {kind} where both inputs crash", len(both))
        yield Figure("  proved one bug", sum(bool(same_place_on(*pair)) for pair in both))
        yield Figure("  refuted", sum(bool(refutation(*pair)) for pair in both))


def _seconds(folder: Path, *arguments: str) -> float:
    environment = os.environ | {"DATA_DIR": str(folder), "DATABASE_URL": ""}
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "bot", *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start
