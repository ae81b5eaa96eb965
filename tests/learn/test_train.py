import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from bot.core.labels import KnownLabels, LabelEvidence, Labeller, TrainingExample
from bot.core.labels.model import LabelModel
from bot.core.rules import Rules
from bot.core.text.thread import Thread
from bot.learn import examples, fit, train
from tests.core.labels.reports import LLVM, VECTOR, applied, crash, evidence

LABELS = frozenset({"mlir:vector", "mlir:tensor", "mlir:scf", "mlir", "crash"})
OTHER = Rules(repository="somebody/else")
TOPICS = {"parser": "token grammar syntax", "gc": "heap collector sweep", "jit": "trampoline patch tier"}
TENSOR = crash("mlir::tensor::CastOp::verify llvm-project/mlir/lib/Dialect/Tensor/IR/TensorOps.cpp", title="Bad cast")
LIKE_VECTOR = replace(VECTOR, title="A fold crashes again")


def example(thread, *labels, rejected=(), rules=LLVM):
    return TrainingExample(evidence(thread, rules), frozenset(labels), frozenset(rejected), corrected=bool(rejected))


def trained(examples, rules=LLVM, labels=LABELS):
    return Labeller(rules, KnownLabels(labels), model=train(examples, Labeller(rules, KnownLabels(labels))))


def confidence(labeller, thread, name):
    return next((label.confidence for label in labeller.rank(evidence(thread)) if label.name == name), 0)


def topic_report(topic, chance):
    words = [*chance.sample(TOPICS[topic].split(), 2), f"case{chance.randrange(1000)}"]
    return crash(f"vm::f{chance.randrange(1000)}", command="vm a.js", title=" ".join(words))


def topic_history(count, noise=0.0):
    chance = random.Random(1)
    for topic in chance.choices(list(TOPICS), k=count):
        label = chance.choice(list(TOPICS)) if chance.random() < noise else topic
        yield example(topic_report(topic, chance), label, "bug", rules=OTHER)


def test_an_issue_with_no_component_label_teaches_nothing():
    unknown = [example(VECTOR, "mlir", "crash"), example(VECTOR)] * 20
    assert train(unknown, Labeller(LLVM, KnownLabels(LABELS))) is None
    known = [example(TENSOR, "mlir:tensor")]
    assert trained(known + unknown).rank(evidence(VECTOR)) == trained(known).rank(evidence(VECTOR))


@pytest.mark.parametrize("history", [0, 5, 200])
def test_one_correction_changes_the_next_similar_issue_and_no_other(history):
    earlier = [example(TENSOR, "mlir:tensor")] * history
    assert applied(trained(earlier), LIKE_VECTOR) == ["mlir:vector", "crash"]
    after = trained([*earlier, example(VECTOR, "mlir:scf", rejected=["mlir:vector"])])
    best = after.rank(evidence(LIKE_VECTOR))[0]
    assert best.name == "mlir:scf"
    assert best.reason == "people gave it to earlier reports from `vector`"
    assert applied(after, TENSOR) == ["mlir:tensor", "crash"]


def test_removing_a_label_counts_against_that_label_alone():
    both = crash("mlir::vector::fold", "mlir::tensor::run")
    before, after = trained([]), trained([example(both, rejected=["mlir:vector"])])
    assert confidence(after, both, "mlir:vector") < confidence(before, both, "mlir:vector") / 2
    assert confidence(after, both, "mlir:tensor") == confidence(before, both, "mlir:tensor") > 0


def test_a_history_of_nothing_but_corrections_does_not_silence_the_bot():
    corrections = [
        example(crash(f"mlir::vector::f{number}", title=f"case{number}"), "mlir:scf", rejected=["mlir:vector"])
        for number in range(60)
    ]
    assert applied(trained(corrections), TENSOR) == ["mlir:tensor", "crash"]


@pytest.mark.filterwarnings("error::FutureWarning")  # How scikit-learn announces a removal.
@pytest.mark.parametrize(("noise", "expected"), [(0.0, ["gc"]), (0.5, [])])
def test_a_tracker_with_no_profile_gets_its_labels_once_they_are_predictable(noise, expected):
    labeller = trained(list(topic_history(200, noise)), OTHER, frozenset({*TOPICS, "bug"}))
    report = topic_report("gc", random.Random(2))
    best = labeller.rank(evidence(report, OTHER))[0]
    assert best.name == "gc"
    assert best.reason.endswith("in the title")
    assert applied(labeller, report, OTHER) == expected


def test_a_model_survives_storage():
    labeller = Labeller(LLVM, KnownLabels(LABELS))
    model = train([example(TENSOR, "mlir:tensor"), example(VECTOR, "mlir:scf", "mlir:vector")] * 10, labeller)
    stored = LabelModel.from_bytes(model.to_bytes())
    for found in map(evidence, (VECTOR, TENSOR, Thread("", ""))):
        assert Labeller(LLVM, KnownLabels(LABELS), model=stored).rank(found) == Labeller(
            LLVM, KnownLabels(LABELS), model=model
        ).rank(found)


@pytest.mark.parametrize(("renamed", "expected"), [({}, set()), ({"mlir:scf": "mlir:loops"}, {"mlir:loops"})])
def test_a_learned_label_follows_a_rename_and_goes_with_a_deletion(renamed, expected):
    model = train([example(VECTOR, "mlir:scf")] * 3, Labeller(LLVM, KnownLabels(LABELS)))
    labels = Labeller(LLVM, KnownLabels(frozenset({"mlir:loops"}), renamed=renamed), model).rank(evidence(VECTOR))
    assert {label.name for label in labels} == expected


def test_a_common_label_is_not_offered_to_a_report_about_another_part():
    words = {"title": "Crash on a large constant", "prose": "It crashes on a large constant"}
    clang = crash("check", command="cc a.c", **words)
    labeller = trained([example(clang, "clang:frontend")] * 30, labels=LABELS | {"clang:frontend"})
    assert confidence(labeller, crash("fold", command="mlir-opt a.mlir", **words), "clang:frontend") == 0
    assert confidence(labeller, crash("fold", command="cc a.c", **words), "clang:frontend") > 0.2


def test_recent_habits_outweigh_old_ones():
    old, new = ([example(VECTOR, label)] * 150 for label in ("mlir:vector", "mlir:scf"))
    assert trained(old + new).rank(evidence(LIKE_VECTOR))[0].name == "mlir:scf"
    assert trained(new + old).rank(evidence(LIKE_VECTOR))[0].name == "mlir:vector"


def test_calibration_sees_what_a_fit_on_earlier_issues_alone_would_predict():
    chance = np.random.default_rng(1)
    vectors, errors = chance.random((12, 5), np.float32), chance.random((12, 2), np.float32)
    priors, noise = chance.random((12, 2), np.float32), np.ones(12, np.float32)
    _, with_habits = fit.solve(csr_matrix(vectors), errors, noise, priors)
    _, from_half = fit.solve(csr_matrix(vectors[:6]), errors[:6], noise[:6], priors[:6])
    assert with_habits[:6] == pytest.approx(from_half, abs=1e-4)
    _, predicted = fit.solve(csr_matrix(vectors), errors, noise, 0 * priors)
    assert predicted[0] == pytest.approx(0, abs=1e-5)
    for row in range(1, 12):
        past = vectors[:row]
        weights = past.T @ np.linalg.solve(past @ past.T + np.eye(row), errors[:row])
        assert predicted[row] == pytest.approx(vectors[row] @ weights, abs=1e-4)


def test_a_long_history_is_cut_to_its_latest_issues_rare_labels_and_corrections():
    def numbered(number, label, **options):
        return TrainingExample(LabelEvidence("llvm", terms=f"title:{number}"), frozenset({label}), **options)

    old = [numbered(0, "mlir:scf"), numbered(1, "mlir:vector", corrected=True), numbered(2, "mlir:vector")]
    recent = [numbered(number, "mlir:vector") for number in range(3, 2 * examples.MAX_EXAMPLES)]
    chosen = examples.choose_examples(old + recent, Labeller(LLVM, KnownLabels(LABELS)))
    assert chosen == old[:2] + recent[2 - examples.MAX_EXAMPLES :]


def test_ranking_from_knowledge_loads_no_numerical_library():
    code = "import sys, bot.learn, bot.core.labels; sys.exit(bool({'numpy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
