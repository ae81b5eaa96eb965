"""action.yml and the example workflow."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.needs import program
from tests.support.reports import LLVM_LABELS, crash
from tests.support.workflow import Workflow, bot_comments

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("name"): step for step in ACTION["runs"]["steps"]}


def test_actionlint_accepts_the_example_and_the_actions_steps(tmp_path):
    """It does not read a composite action's steps, so they are also put in a workflow that has the same inputs."""
    inputs = {name: {"type": "string", **details} for name, details in ACTION["inputs"].items()}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = tmp_path / "steps.yml"
    steps.write_text(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}))
    examples = list((ROOT / "examples/workflows").iterdir())
    assert examples
    command = [program("actionlint"), f"-shellcheck={program('shellcheck')}", steps, *examples]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_no_expression_is_pasted_into_a_script():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def python_that_needs_its_library(prefix):
    """As setup-python's in a container. Its virtual environments download nothing, and run this checkout."""
    python = prefix / "bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f"""#!/bin/sh
        [ "$LD_LIBRARY_PATH" = "{prefix}/lib" ] || exit 127
        case "$0" in
        */python) mkdir -p "$3/bin" && cp "$0" "$3/bin/pip" && cp "$0" "$3/bin/crash-triage" ;;
        */crash-triage) exec "{sys.executable}" -m bot "$@" ;;
        esac
    """)
    python.chmod(0o755)
    return python


@pytest.mark.parametrize("private", [False, True])
def test_the_actions_scripts_run(threaded_github, tmp_path, private):
    tracker = threaded_github.add_repository("acme/llvm-project", labels=LLVM_LABELS, private=private)
    issue = tracker.open_issue("Crash $(touch ran) `touch ran`", crash())
    opened = threaded_github.outbox.take()[-1]
    python = python_that_needs_its_library(tmp_path / "tool cache")
    output = tmp_path / "output"
    output.touch()

    def run(step, event, payload):
        runner = Workflow(threaded_github, tracker, tmp_path).environment(event, payload)
        values = {"github.token": runner.pop("GITHUB_TOKEN"), "steps.python.outputs.python-path": str(python)}
        values |= {f"inputs.{name}": details["default"] for name, details in ACTION["inputs"].items()}
        given = {
            name: re.sub(r"\$\{\{ (\S+) }}", lambda expression: values[expression[1]], value)
            for name, value in STEPS[step].get("env", {}).items()
        }
        runner |= {"PATH": os.defpath, "RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(output)}
        runner |= {"GITHUB_ACTION_PATH": str(ROOT), "DATA_DIR": ""}
        subprocess.run(["bash", "-e", "-c", STEPS[step]["run"]], env=runner | given, cwd=tmp_path, check=True)

    run("Install", "schedule", b"{}")
    run("Run", "schedule", b"{}")
    run("Look for history to save", "schedule", b"{}")
    assert output.read_text() == ("" if private else "history=true\n")
    run("Delete old caches", "schedule", b"{}")
    assert threaded_github.log.count("GET", "/actions/caches") == 1
    run("Run", opened.name, opened.body)
    assert len(bot_comments(issue)) == 1
    assert not (tmp_path / "ran").exists()
