"""`python -m benchmarks.changes`, in a repository of its own whose work tree has one changed rule."""

import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from benchmarks import changes

FAILURE = "LLVM ERROR: out of registers\n"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    root = tmp_path / "tree"
    shutil.copytree(changes.ROOT / "bot", root / "bot", ignore=shutil.ignore_patterns("__pycache__"))
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "bot"], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], cwd=root, check=True, capture_output=True)
    monkeypatch.setattr(changes, "ROOT", root)
    return root


def test_prints_only_what_a_rule_changes(tree, tmp_path):
    table = tree / "bot/core/invocation/tools.toml"
    table.write_text(table.read_text().replace("names = 'llc'", "names = 'llc|weaver'"))
    issue = {"repo": "acme/weaver", "number": 7, "title": "Crash", "body": f"```\n$ weaver -O2 a.ll\n{FAILURE}```"}
    (tmp_path / "issues.jsonl").write_text(json.dumps(issue))
    (tmp_path / "same.md").write_text(f"```\n$ llc -O2 a.ll\n{FAILURE}```")

    result = CliRunner().invoke(changes.main, ["HEAD", str(tmp_path)])

    assert result.output.splitlines() == [
        "acme/weaver#7",
        "  reproducer",
        "    - none",
        "    + weaver -O2 a.ll",
        "1 of 2 reports changed: failure 0, signature 0, components 0, reproducer 1",
    ]


def test_names_an_unknown_revision(tree, tmp_path):
    result = CliRunner().invoke(changes.main, ["no-such-branch", str(tmp_path)])
    assert (result.exit_code, "no-such-branch" in result.output) == (1, True)
