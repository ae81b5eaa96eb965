from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from bot.core.labels import KnownLabels, LabelEvidence, Labeller, is_due
from bot.core.labels.ownership import IssueLabel, LabelState
from bot.core.pipeline import Verdict, read
from bot.core.plan import defer_to_people
from bot.core.rules import ComponentRule, Rules
from bot.core.text.thread import Thread
from tests.core.labels.reports import LLVM, ONNX, VECTOR, applied, crash, evidence

ELEMENTS = crash("onnx_mlir::expand onnx-mlir/src/Dialect/ONNX/ElementsAttr/Strides.cpp", command="onnx-mlir m.onnx")
MADE_UP = crash("fold quux/lib/Dialect/BuyPills/Ops.cpp", command="quux-opt a.mlir")
GVN = crash("llvm::GVNPass::run", command="opt a.ll")
OTHER = Rules(repository="somebody/else")


def labeller(*labels, rules=LLVM, **options):
    return Labeller(rules, KnownLabels(frozenset(labels), **options))


def test_crash_and_one_component_are_applied_in_the_trackers_spelling():
    assert applied(labeller("MLIR:Vector", "Crash", "mlir"), VECTOR) == ["MLIR:Vector", "Crash"]


def test_without_a_tracker_the_profiles_labels_are_used():
    assert applied(Labeller(Rules()), VECTOR, Rules()) == ["mlir:vector", "crash"]
    assert applied(Labeller(Rules()), ELEMENTS, Rules()) == ["ONNX ElementsAttr"]


def test_without_a_failure_labels_are_ranked_but_not_applied():
    (label,) = labeller("llvm:GVN", "crash").rank(evidence(Thread("[GVN] Teach GVNPass about stores", "")))
    assert (label.name, label.apply) == ("llvm:GVN", False)
    assert label.confidence > LLVM.target_precision


@pytest.mark.parametrize(
    ("thread", "label"),
    [
        (Thread("[WebAssembly] Crash on a wide shuffle", ""), "backend:WebAssembly"),
        (Thread("[llvm/WebAssembly] Crash on a wide shuffle", ""), "backend:WebAssembly"),
        (crash("Fortran::semantics::check", command="flang a.f90", title="[flang][OpenMP] A clause"), "flang:openmp"),
    ],
)
def test_the_tag_of_a_crash_report_is_enough(thread, label):
    assert applied(Labeller(Rules()), thread, Rules())[0] == label


@pytest.mark.parametrize("title", ["[WebAssembly] Miscompiled code crashes", "[WebAssembly] Slow, but doesn't crash"])
def test_a_title_that_claims_no_crash_of_the_compiler_applies_nothing(title):
    assert applied(Labeller(LLVM), Thread(title, "")) == []


def test_the_umbrella_stands_in_for_a_component_that_is_not_sure():
    assert applied(labeller("mlir", "mlir:vector"), crash("fold")) == ["mlir"]
    assert applied(labeller("mlir", "mlir:scf"), VECTOR) == ["mlir"]
    assert applied(labeller("mlir", "mlir:scf"), GVN) == []
    assert applied(labeller("mlir", "mlir:scf", rules=replace(LLVM, never_apply=("mlir",))), VECTOR) == []
    assert "mlir" not in applied(labeller("mlir", "area: io", rules=ONNX), crash("fold"), ONNX)


def test_the_umbrella_is_not_added_to_a_persons_component():
    tracker, reading = labeller("mlir", "mlir:scf"), read(VECTOR, LLVM)
    verdict = Verdict(reading, tracker.rank(reading.evidence))
    deferred = defer_to_people(verdict, {"mlir:scf": IssueLabel(LabelState.GIVEN)}, tracker)
    assert [(label.name, label.apply) for label in deferred.labels] == [("mlir", False)]


def test_the_failing_pass_outweighs_an_op_in_the_title():
    frame = "visitUsers llvm-project/mlir/lib/Transforms/RemoveDeadValues.cpp"
    thread = crash(frame, title="Crash when gpu.launch_func names a function", prose="It needs `gpu.launch_func`.")
    assert labeller("mlir:core", "mlir:gpu").rank(evidence(thread))[0].name == "mlir:core"


@pytest.mark.parametrize(
    ("log", "is_crash"),
    [
        ("Instruction does not dominate all uses!\nLLVM ERROR: Broken module found, compilation aborted!", True),
        ("*** Bad machine code: Too few operands ***\nLLVM ERROR: Found 1 machine code errors.", True),
        ("$ mlir-opt a.mlir\na.mlir:2:3: error: 'arith.addi' op requires the same type for all operands", False),
    ],
)
def test_a_verifier_that_aborts_is_a_crash(log, is_crash):
    found = evidence(Thread("", f"```\n{log}\n```"))
    assert (found.has_failure, found.is_crash) == (True, is_crash)


def test_a_failure_that_is_no_crash_gets_no_crash_label():
    thread = Thread("", "```\n$ mlir-opt a.mlir\na.mlir:2:3: error: failed to legalize operation 'math.erf'\n```")
    assert applied(labeller("mlir:math", "crash"), thread) == ["mlir:math"]


def test_the_other_end_of_a_conversion_is_suggested():
    thread = crash("rewrite llvm-project/mlir/lib/Conversion/TosaToLinalg/Named.cpp")
    labels = labeller("mlir:tosa", "mlir:linalg").rank(evidence(thread))
    assert [(x.name, x.apply, x.suggest) for x in labels] == [("mlir:tosa", True, False), ("mlir:linalg", False, True)]
    assert "TosaToLinalg" in labels[1].reason
    assert not labels[1].tentative


def test_conflicting_evidence_is_only_suggested():
    thread = crash("mlir::tensor::fold", title="[tosa] It crashes")
    best = labeller("mlir:tosa", "mlir:tensor").rank(evidence(thread))[0]
    assert (best.name, best.apply, best.suggest, best.tentative) == ("mlir:tensor", False, True, True)


def test_the_target_precision_decides():
    assert applied(labeller("mlir:vector", rules=replace(LLVM, target_precision=0.99)), VECTOR) == []


@pytest.mark.parametrize(
    ("labels", "thread", "expected"),
    [
        (["llvm:transforms"], GVN, "llvm:transforms"),
        (["llvm:transforms", "llvm:GVN"], GVN, "llvm:GVN"),
        (["mlir:vectorops"], VECTOR, "mlir:vectorops"),
        (["mlir:quux"], crash("fold llvm-project/mlir/lib/Dialect/Quux/Ops.cpp"), "mlir:quux"),
    ],
)
def test_the_nearest_label_that_the_tracker_has_is_used(labels, thread, expected):
    assert applied(labeller(*labels), thread) == [expected]


def test_a_dialect_does_not_take_its_namesake_targets_label():
    assert labeller("backend:AMDGPU").label_for("amdgpu") is None


@pytest.mark.parametrize("label", ["Vector", "area: vector", "dialect/Vector", "A-vector"])
def test_an_unknown_trackers_labels_are_matched_by_name(label):
    assert applied(labeller(label, "bug", rules=OTHER), VECTOR, OTHER) == [label]


def test_an_unknown_trackers_umbrella_is_no_component():
    tracker = labeller("mlir", "mlir:arith", "mlir:scf", "parser", rules=OTHER)
    assert list(filter(tracker.is_component_label, ("mlir", "mlir:scf", "parser"))) == ["mlir:scf", "parser"]


def test_a_targets_own_node_names_its_back_end():
    thread = Thread("", "```\nLLVM ERROR: Cannot select: t4: v8i16 = WebAssemblyISD::NARROW_U t3, t9\n```")
    assert applied(labeller("backend:WebAssembly"), thread) == ["backend:WebAssembly"]


def test_the_label_map_is_honoured():
    rules = replace(LLVM, label_map={"Vector": "simd"})
    assert applied(labeller("SIMD", "mlir:vector", rules=rules), VECTOR) == ["SIMD"]


def test_a_renamed_label_is_followed():
    renamed = labeller("simd", renamed={"mlir:vector": "simd"})
    assert applied(renamed, VECTOR) == ["simd"]
    assert renamed.is_component_label("simd")


@pytest.mark.parametrize("never", [("MLIR:vector", "crash"), ("*",)])
def test_never_apply_leaves_a_suggestion(never):
    labels = labeller("mlir:vector", "crash", rules=replace(LLVM, never_apply=never)).rank(evidence(VECTOR))
    assert [(label.apply, label.suggest) for label in labels] == [(False, True), (False, False)]


@pytest.mark.parametrize("label", ["duplicate", "Confirmed", "stat:awaiting response", "release:backport"])
def test_no_configuration_applies_a_reserved_label(label):
    assert applied(labeller(label, rules=replace(LLVM, label_map={"vector": label})), VECTOR) == []


def created(labeller, thread, rules):
    return [label.name for label in labeller.rank(evidence(thread, rules)) if label.apply and label.create]


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        (["bug", "status", "python"], {}, ["ONNX ElementsAttr"]),
        (["Krnl"], {"created_by_bot": frozenset({"Krnl"})}, ["ONNX ElementsAttr"]),
        (["Krnl"], {}, []),
        (["area: runtime"], {}, []),
        (["bug"], {"deleted": frozenset({"onnx elementsattr", "ONNX dialect"})}, []),
        (["bug"], {"rules": replace(ONNX, create_labels=False)}, []),
        (["Krnl"], {"rules": replace(ONNX, create_labels=True)}, ["ONNX ElementsAttr"]),
    ],
)
def test_labels_are_created_only_where_the_tracker_has_none_or_asks(labels, options, expected):
    assert created(labeller(*labels, **{"rules": ONNX} | options), ELEMENTS, ONNX) == expected


def test_an_upstream_dialect_is_created_under_its_own_name():
    assert created(labeller("bug", rules=ONNX), VECTOR, ONNX) == ["vector"]


def test_a_made_up_path_creates_a_label_only_where_the_repository_asks():
    assert labeller("bug", rules=OTHER).rank(evidence(MADE_UP, OTHER)) == ()
    assert created(labeller("bug", rules=replace(OTHER, create_labels=True)), MADE_UP, OTHER) == ["BuyPills"]


def test_a_configured_components_label_is_created():
    rules = replace(LLVM, components=(ComponentRule("SIMD", label="area: simd", paths=("Dialect/Vector",)),))
    assert created(labeller("mlir:vector", rules=rules), VECTOR, rules) == ["area: simd"]


def test_a_component_of_any_profile_has_a_label_on_a_tracker_with_no_profile():
    assert labeller("clang:frontend", rules=OTHER).label_for("clang FRONTEND") == "clang:frontend"


@pytest.mark.parametrize(
    ("rules", "components", "others"),
    [
        (LLVM, ["mlir:new", "backend:X86", "vectorizers"], ["mlir", "clang", "crash", "llvm:crash", "c++20"]),
        (Rules(profile="tensorflow"), ["comp:ops", "TFLiteConverter"], ["type:bug", "TF 2.9", "stat:awaiting"]),
        (OTHER, ["parser", "A-codegen", "area/gc"], ["bug 🐞", "P-high", "I-ICE", "help wanted", "duplicate", "v1.2"]),
    ],
)
def test_component_labels_are_told_from_the_rest(rules, components, others):
    assert list(filter(Labeller(rules).is_component_label, components + others)) == components


def test_evidence_survives_storage_and_stays_small():
    words = " ".join(f"word{number}" for number in range(50_000))
    found = evidence(crash(*(f"mlir::vector::f{depth}" for depth in range(200)), prose=words))
    stored = TypeAdapter(LabelEvidence).dump_json(found)
    assert TypeAdapter(LabelEvidence).validate_json(stored) == found
    assert len(stored) < 4_000


@pytest.mark.parametrize(
    ("trained_on", "now", "due"),
    [(0, 0, False), (0, 1, True), (7, 8, True), (1000, 1049, False), (1000, 1050, True), (100_000, 102_000, True)],
)
def test_retraining_slows_as_history_grows(trained_on, now, due):
    assert is_due(trained_on, now) == due
