import json

import pytest
from click.testing import CliRunner

from bot.cli import main
from bot.sandbox import bubblewrap
from tests.support.crashes import FOREIGN_INTRINSIC, WIDE_INTEGER, verifier_19
from tests.support.explorer import serving_explorer

REPORT = f"""# Wide integers do not lower

With LLVM 19.1.7 and this `hash.mlir`:
```mlir
{WIDE_INTEGER.text}```
```console
$ mlir-opt hash.mlir --cse {WIDE_INTEGER.flag}
{WIDE_INTEGER.output}```
"""


@pytest.fixture
def reduce():
    verifier_19()
    return lambda *arguments, report=REPORT: CliRunner().invoke(main, ["reduce", "-", *map(str, arguments)], report)


def test_it_prints_and_writes_the_minimised_reproducer(reduce, tmp_path):
    result = reduce("--json", "--budget", 300, "--write", tmp_path / "out")
    answer = json.loads(result.stdout)["reproduce"]
    assert (answer["status"], answer["versions"]["19"]) == ("confirmed", "fails")
    assert answer["command"] == f"mlir-opt hash.mlir {WIDE_INTEGER.flag}"
    assert (tmp_path / "out/hash.mlir").read_text() == answer["files"]["hash.mlir"]
    assert answer["command"] in (tmp_path / "out/reproduce.sh").read_text()
    [test] = (tmp_path / "out/lit").iterdir()
    assert test.read_text() == f"// RUN: mlir-opt %s {WIDE_INTEGER.flag}\n\n{answer['files']['hash.mlir']}"
    assert f"mlir/test/Conversion/ArithToSPIRV/{test.name}" in result.stderr


def test_it_can_confirm_without_minimising(reduce):
    answer = json.loads(reduce("--json", "--no-minimise", "--repo", "llvm/llvm-project").stdout)["reproduce"]
    assert (answer["status"], answer["files"]) == ("confirmed", {"hash.mlir": WIDE_INTEGER.text})
    assert answer["command"] == f"mlir-opt hash.mlir --cse {WIDE_INTEGER.flag}"
    assert answer["build"] == {"version": "19.1.7", "assertions": False, "folder": "/usr/lib/llvm-19/bin"}


def test_compiler_explorers_builds_join_when_asked_for(reduce):
    report = f"```llvm\n{FOREIGN_INTRINSIC.text}```\n```\n$ llc -mtriple=x86_64 lock.ll\n{FOREIGN_INTRINSIC.output}```"
    with serving_explorer() as service:
        answer = json.loads(reduce("--json", "--no-minimise", "--explorer", service.url, report=report).stdout)
    assert answer["reproduce"]["build"] == {"version": "trunk", "assertions": True, "folder": None}
    assert {"19": "fails", "trunk": "fails"}.items() <= answer["reproduce"]["versions"].items()


def test_the_repository_chooses_the_profile(reduce):
    def labels(*arguments):
        return json.loads(reduce("--json", "--no-minimise", *arguments).stdout)["labels"]

    assert labels("--repo", "llvm/llvm-project") != labels("--repo", "tensorflow/tensorflow")


def test_it_overwrites_nothing(reduce, tmp_path):
    (tmp_path / "hash.mlir").write_text("mine")
    result = reduce("--budget", 1, "--write", tmp_path)
    assert result.exit_code == 1
    assert "already holds hash.mlir" in result.stderr
    assert (tmp_path / "hash.mlir").read_text() == "mine"


@pytest.mark.parametrize(
    ("report", "reason"),
    [
        ("Please add a pass.", "no failure"),
        (REPORT.replace("mlir-opt", "tf-opt"), "no working tf-opt is installed"),
        (REPORT.replace("mlir-opt", "mlir-runner"), "not one of the tools"),
    ],
)
def test_it_says_why_nothing_ran(reduce, report, reason):
    assert reason in reduce(report=report).stderr


def test_without_a_sandbox_it_runs_only_when_told(reduce, monkeypatch):
    monkeypatch.setattr(bubblewrap, "SEARCH_PATH", "/nowhere")
    refused = reduce()
    assert refused.exit_code == 1
    assert "--no-sandbox" in refused.stderr
    passing = REPORT.replace(WIDE_INTEGER.flag, "")
    assert (
        json.loads(reduce("--no-sandbox", "--json", report=passing).stdout)["reproduce"]["versions"]["19"] == "passes"
    )
