import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from jsonschema import validate

from bot.cli import main
from bot.core.labels import KnownLabels, Labeller
from bot.core.pipeline import read
from bot.core.text.thread import Thread
from bot.repository_settings import MAX_CONFIG_CHARACTERS, ConfigError, Mode, RepositorySettings, parse_config
from tests.support.reports import crash

ROOT = Path(__file__).parents[1]
SCHEMA = json.loads((ROOT / "docs/crash-triage.schema.json").read_text())


@pytest.mark.parametrize("text", ["", "# Nothing yet.\n", "---\n", "labels:\nupstreams:\n", "profile: null"])
def test_an_empty_file_means_the_defaults(text):
    assert parse_config(text) == RepositorySettings()


def test_values_are_kept_as_written():
    config = parse_config("mode: shadow\r\nlabels:\r\n  never_apply: [2.10, no]\r\n  create: no\r\n")
    assert (config.mode, config.labels.never_apply, config.labels.create) == (Mode.SHADOW, ("2.10", "no"), False)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("mode: loud", "line 1: mode: Input should be 'active'"),
        ("mode:", "line 1: mode: has no value"),
        ("mode: # shadow", "line 1: mode: has no value"),
        ("mode: ~", "line 1: mode: has no value"),
        ("profile:", "line 1: profile: has no value"),
        ("shadow:", "line 1: shadow: unknown key"),
        ("verification:\n  enabled:", "line 2: verification.enabled: has no value"),
        ("labels:\n  create:", "line 2: labels.create: has no value"),
        ("labels:\n  target_precision:", "line 2: labels.target_precision: has no value"),
        ("labels:\n  map:\n    vector:", "line 3: labels.map.vector: has no value"),
        ("components:\n- name: a\n  label:", "line 3: components.0.label: has no value"),
        ("\nupstream: []", "line 2: upstream: unknown key; did you mean upstreams?"),
        ("target_precision: 0.9", "line 1: target_precision: unknown key here"),
        ("labels:\n  target_precision: 92", "line 2: labels.target_precision: Input should be less"),
        ("profile: gcc", "line 1: profile: unknown profile; choose from"),
        ("upstreams: llvm/llvm-project", "line 1: upstreams: should be a list"),
        ("components:\n- name: a\n- name: b\n  patterns: ['(a']", "line 4: components.1.patterns.0: not an RE2"),
        ("components:\n- name: a\n- label: b", "line 3: components.1.name: Field required"),
        ("noise_frames: ['(a)\\1']", "line 1: noise_frames.0: not an RE2"),
        ("noise_frames: ['.{1000}']", "line 1: noise_frames.0: this pattern is too large"),
        ("mode: shadow\nmode: active", "line 2: mode: this key is given twice"),
        ("labels:\n\tcreate: true", "line 2: "),
        ("mode:\xa0shadow\nprofile: llvm", "line 2: mapping values are not allowed here. Line 1 has a no-break space"),
        ("a: &a [x]\nb: [*a, *a]", "line 2: YAML aliases"),
        ("- mode", "line 1: the file: should be keys"),
        ("[" * 5000, "line 1: nested"),
        ("mode: \a", "line 1: the character U+0007 is not allowed"),
        ("mode: shadow".encode("utf-16-le").decode(), "line 1: the character U+0000 is not allowed. Save the file as"),
        ("#" * (MAX_CONFIG_CHARACTERS + 1), "the file is longer"),
    ],
    ids=lambda text: text[:30],
)
def test_a_problem_names_its_line_and_key(text, start):
    with pytest.raises(ConfigError) as problem:
        parse_config(text)
    assert str(problem.value).startswith(start)


def test_the_shipped_schema_is_current():
    assert RepositorySettings.model_json_schema() == SCHEMA, (
        "run `crash-triage config schema > docs/crash-triage.schema.json`"
    )


@pytest.mark.parametrize(
    ("name", "tracker", "report", "label"),
    [
        ("llvm", ["mlir:vector"], crash(), "mlir:vector"),
        ("onnx-mlir", [], "onnx-mlir: /w/docker/Run.cpp:4: void f(): Assertion `ready' failed.", "docker"),
        ("tensorflow", ["comp:ops"], "F tensorflow/core/kernels/pad_op.cc:45] Check failed: n > 0", "comp:ops"),
    ],
)
def test_the_examples_are_valid_and_label_a_report(name, tracker, report, label):
    file = ROOT / f"examples/settings/{name}.yml"
    validate(yaml.safe_load(file.read_text()), SCHEMA)
    assert CliRunner().invoke(main, ["config", "check", str(file)]).exit_code == 0
    rules = parse_config(file.read_text()).rules("acme/compiler")
    assert (
        Labeller(rules, KnownLabels(frozenset(tracker))).rank(read(Thread("Crash", report), rules).evidence)[0].name
        == label
    )


def test_check_reports_every_problem(tmp_path):
    file = tmp_path / "settings.yml"
    file.write_text("mode: loud\nprofle: llvm\n", "utf-8-sig")
    result = CliRunner().invoke(main, ["config", "check", str(file)])
    assert result.exit_code == 1
    assert f"{file}: line 1: mode" in result.stderr
    assert f"{file}: line 2: profle" in result.stderr


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16", 1), ("utf-16-le", 2), ("utf-32", 1)])
def test_check_names_the_encoding(tmp_path, encoding, line):
    file = tmp_path / "settings.yml"
    file.write_text("mode: shadow\nlabels: {never_apply: [régression]}\n", encoding)
    result = CliRunner().invoke(main, ["config", "check", str(file)])
    assert result.exit_code == 1
    assert f"{file}: line {line}: " in result.stderr
    assert "Save the file as UTF-8" in result.stderr
