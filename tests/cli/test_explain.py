import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bot.cli import main
from bot.cli.explain import classify
from bot.core.comment import render_comment
from bot.core.rules import Rules
from bot.core.text.document import MAX_CHARACTERS
from bot.core.text.thread import Thread

REPORT = """# Folding a shuffle asserts
On 19.1.7:
```
func.func @f() { return }
```
```
$ mlir-opt --canonicalize a.mlir
mlir-opt: /s/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:18: void foldShuffle(): Assertion `mask < 4' failed.
```
"""


def explain(*arguments, stdin=None):
    return CliRunner().invoke(main, ["explain", *map(str, arguments)], input=stdin, color=True)


def test_json_has_the_documented_shape():
    answer = json.loads(explain("-", "--json", "--repo", "llvm/llvm-project", stdin=REPORT).stdout)
    assert answer["source"] == "-"
    assert (answer["failure"]["kind"], answer["failure"]["message"]) == ("assertion", "mask < 4")
    assert answer["labels"][0]["name"] == "mlir:vector"
    assert answer["duplicates"] == []
    assert answer["reproduce"]["command"] == "mlir-opt --canonicalize a.mlir"
    assert answer["reproduce"]["files"] == {"a.mlir": "func.func @f() { return }\n"}
    assert (answer["reproduce"]["status"], answer["reproduce"]["versions"]) == ("not_run", {})
    assert "mask < 4" in answer["comment"]
    assert "Labelled `crash` and `mlir:vector` because" in answer["comment"]
    assert "shows a crash" not in answer["comment"]


@pytest.mark.parametrize(
    "saved",
    [
        REPORT.replace("\n", "\r\n"),
        REPORT.replace("\n", "\r"),
        REPORT.replace("\n", " \n"),
        REPORT.replace(" ", "\u00a0", 1),
        f"\ufeff{REPORT}",
        f"\n{REPORT}",
    ],
)
def test_a_file_as_people_save_it_reads_the_same(saved):
    assert explain("-", "--json", stdin=saved.encode()).stdout == explain("-", "--json", stdin=REPORT).stdout


def test_no_escape_in_a_report_reaches_the_terminal():
    output = explain("-", stdin=REPORT.replace("mask", "mask\x1b]0;title\x07\x9b2J\x1bc")).stdout
    assert "Assertion failed" in output
    assert not {"\x1b", "\x07", "\x9b"} & set(output.partition("\n")[2])


@pytest.mark.parametrize("comment", ["+1", "Same here, see #12. Any news, @octocat?", "> " + REPORT.splitlines()[-2]])
def test_a_comment_that_adds_nothing_leaves_the_bots_comment_as_it_is(comment):
    thread = Thread("Crash", REPORT.replace("On 19.1.7:", ""))
    before, after = (render_comment(classify(each, Rules())) for each in (thread, replace(thread, comments=(comment,))))
    assert before == after


def test_silence_is_explained():
    assert "No failure found" in explain("-", stdin="# Add a flag\nIt would be nice.").stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (REPORT.encode("utf-16"), "not UTF-8"), (b"x" * (MAX_CHARACTERS + 1), "over the limit")],
    ids=["missing", "utf-16", "huge"],
)
def test_one_bad_file_does_not_stop_the_others(tmp_path, content, cause):
    bad, good = tmp_path / "bad.md", tmp_path / "good.md"
    good.write_text(REPORT)
    if content:
        bad.write_bytes(content)
    result = explain(bad, good, "--json")
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "bad.md" in result.stderr
    assert json.loads(result.stdout)["source"] == str(good)


def test_a_malformed_repository_is_refused():
    assert "OWNER/NAME" in explain("-", "--repo", "llvm", stdin=REPORT).stderr


def test_fetch_with_no_link_changes_nothing():
    assert explain("-", "--fetch", stdin=REPORT).stdout == explain("-", stdin=REPORT).stdout


def test_loads_none_of_the_servers_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "bot", "explain", "-"]
    run = subprocess.run(command, input=REPORT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "bot.core.pipeline" in imported
    assert not imported & {"aiohttp", "numpy", "pydantic", "rich", "sklearn", "sqlalchemy", "tantivy"}


def test_a_settings_file_is_tried_out(tmp_path):
    settings = tmp_path / "settings.yml"
    settings.write_text("components: [{name: Shuffles, patterns: [mask]}]")
    assert "Component Shuffles" in explain("-", "--config", settings, stdin=REPORT).stdout
    settings.write_text("mode: loud")
    assert f"{settings}: line 1: mode" in explain("-", "--config", settings, stdin=REPORT).stderr


@pytest.mark.parametrize("in_a_comment", [False, True])
def test_the_json_of_gh_issue_view_reads_as_its_text(in_a_comment):
    title, _, body = REPORT.removeprefix("# ").partition("\n")
    comment = {"author": {"login": "ann"}, "body": body}
    viewed = {"author": {"login": "ann"}, "title": title} | (
        {"body": "", "comments": [comment]} if in_a_comment else {"body": body}
    )
    assert explain("-", "--json", stdin=json.dumps(viewed)).stdout == explain("-", "--json", stdin=REPORT).stdout


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (json.dumps({"body": REPORT})[:-9], "not valid JSON"),
        (json.dumps({"body": 3}), "`body`"),
        (json.dumps([{"title": "A", "body": REPORT}] * 2), "replay"),
        (f"{json.dumps({'title': 'A', 'body': REPORT})}\n" * 2, "replay"),
    ],
    ids=["cut", "wrong type", "array", "lines"],
)
def test_json_that_is_not_one_issue_is_refused(saved, cause):
    result = explain("-", stdin=saved)
    assert (result.exit_code, cause in result.stderr) == (1, True)


def test_a_log_that_starts_with_json_is_still_a_log():
    assert "mask < 4" in explain("-", stdin=f'{{"level": "info"}}\n{REPORT}').stdout
