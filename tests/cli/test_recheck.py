"""`recheck`, on an import and real releases."""

import json

import pytest
from click.testing import CliRunner

from bot.cli import main, recheck
from tests.support.backlog import OTHER_LOCK, releases, report
from tests.support.crashes import EXTERNAL_FUNCTION, FOREIGN_INTRINSIC


@pytest.fixture
def run(tmp_path, database_url, monkeypatch):
    monkeypatch.setattr(recheck, "open_verifier", lambda _: releases(19, 21, 22))
    environment = {"DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": database_url}
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), env=environment)


def test_it_gives_a_line_an_issue_and_runs_nothing_the_second_time(run, tmp_path):
    assert "acme/cc is not stored" in run("recheck", "acme/cc").stderr
    bodies = [report(EXTERNAL_FUNCTION), report(FOREIGN_INTRINSIC), report(FOREIGN_INTRINSIC, OTHER_LOCK), "A wish"]
    common = {"title": "Crash \x1b[2J", "created_at": "2024-12-01T00:00:00Z"}
    issues = [common | {"number": n, "body": body} for n, body in enumerate(bodies, 1)]
    issues.append(issues[1] | {"number": 5, "state": "closed", "closed_at": "2025-01-20T00:00:00Z"})
    (tmp_path / "issues.jsonl").write_text("\n".join(map(json.dumps, issues)))
    run("import", tmp_path / "issues.jsonl", "--repo", "acme/cc")

    first = run("recheck", "acme/cc", "--json")
    lines = list(map(json.loads, first.stdout.splitlines()))
    assert [(each["number"], each["finding"], each["same_crash_as"]) for each in lines] == [
        (1, "gone", []),
        (2, "still", [3]),
        (3, "same", [2]),
    ]
    assert lines[0]["reproduce"]["versions"] == {"19": "fails", "21": "passes", "22": "passes"}
    assert "runs of 3 issues" in first.stderr

    again = run("recheck", "acme/cc")
    assert "Made 0 runs" in again.stderr
    assert "Same bug as #2: both inputs crash 22.1" in again.stdout
    assert "\x1b" not in again.stdout
    assert "of 1 issue. No longer fails: 1, same bug: 1, fails again: 1" in run("recheck", "acme/cc", "--closed").stderr
