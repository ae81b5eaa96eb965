import json
import re

import pytest
from click.testing import CliRunner

from bot.cli import main
from tests.support.entries import FOLD, SPECIFIC, crash_log


@pytest.fixture
def export(tmp_path):
    issue = {
        "repo": "llvm/llvm-project",
        "title": "Crash",
        "body": crash_log(SPECIFIC, FOLD),
        "labels": ["mlir:vector"],
    }
    lines = [json.dumps(issue | {"number": 2, "duplicate_of": 1}), "oops", json.dumps(issue | {"number": 1})]
    (tmp_path / "export.jsonl").write_text("\n".join(lines))
    return str(tmp_path / "export.jsonl")


def test_json_has_a_line_for_each_good_issue(export):
    result = CliRunner().invoke(main, ["replay", export, "--json"])
    first, second = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, first["number"], first["duplicates"]) == (0, 1, [])
    assert [(match["number"], match["likely"]) for match in second["duplicates"]] == [(1, True)]
    assert "skipped line 2: not valid JSON" in result.stderr


def test_the_tables_give_each_label_and_the_duplicates(export):
    output = CliRunner().invoke(main, ["replay", export]).stdout
    assert re.search(r"mlir:vector\W+2\W+100%", output)
    assert re.search(r"in the first three\W+1\W+1\W+100%", output)


def test_a_file_without_issues_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("Not an export\n")
    result = CliRunner().invoke(main, ["replay", str(tmp_path / "notes.txt")])
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (1, "Error: The file holds no issues.")


def test_a_settings_file_is_backtested(export, tmp_path):
    settings = tmp_path / "settings.yml"
    settings.write_text("labels: {target_precision: 0.5}")

    def applied(*options):
        first = CliRunner().invoke(main, ["replay", export, "--json", *options]).stdout.splitlines()[0]
        return {label["name"] for label in json.loads(first)["labels"] if label["apply"]}

    assert applied("--config", str(settings)) - applied() == {"mlir:vector"}
