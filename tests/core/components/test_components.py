import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.components.clues import MAX_QUOTED_LENGTH, quote
from bot.core.pipeline import read
from bot.core.rules import ComponentRule, Rules
from bot.core.text.thread import Thread
from tests.core.labels.reports import LLVM, VECTOR, crash

CLANG = "clang -c a.c"
CASES = {
    "the top frame beats its callers": (crash("mlir::tensor::fold", "mlir::scf::run"), "tensor"),
    "shared code fails for its caller": (
        crash("clang::ASTContext::getTypeInfo", "clang::CodeGen::CodeGenModule::Emit", command=CLANG),
        "Clang codegen",
    ),
    "a frame beats the title's tool": (
        crash("llvm::slpvectorizer::BoUpSLP::buildTree", command=CLANG, title="[clang] clang crashes"),
        "SLP vectorizer",
    ),
    "a frame beats a flag": (crash("mlir::tensor::fold", command="mlir-opt a.mlir --tosa-to-linalg"), "tensor"),
    "a flag, where frames are generic": (
        crash("mlir::Type::getWidth", command="mlir-opt a.mlir --cse --affine-loop-tile=tile-size=4"),
        "affine",
    ),
    "a pass in a pipeline": (
        crash(command="mlir-opt a.mlir '--pass-pipeline=builtin.module(func.func(cse,sparsification))'"),
        "sparse_tensor",
    ),
    "the innermost running pass": (
        crash(command=CLANG, dump=['Running pass "inline" on module "a"', 'Running pass "gvn<pre>" on function "f"']),
        "GVN",
    ),
    "instruction selection gives the target": (
        crash(
            command="llc a.ll", dump=["Running pass 'RISC-V DAG->DAG Pattern Instruction Selection' on function '@f'"]
        ),
        "RISC-V backend",
    ),
    "a generic pass does not": (
        crash(command="llc -mtriple=aarch64 a.ll", dump=["Running pass 'CodeGen Prepare' on function '@f'"]),
        "LLVM codegen",
    ),
    "the innermost activity": (
        crash(command=CLANG, dump=["<eof> parser at end of file", "a.c:1:5: LLVM IR generation of declaration 'f'"]),
        "Clang codegen",
    ),
    "the failing op": (
        Thread("", "```\n$ mlir-opt a.mlir\na.mlir:2:3: error: failed to legalize operation 'math.erf'\n```"),
        "math",
    ),
    "a tag": (Thread("[InstCombine] Wrong fold", ""), "InstCombine"),
    "a name of two words": (Thread("The SLP vectorizer is slow", ""), "SLP vectorizer"),
    "an op in the title": (Thread("mlir-opt dies on memref.subview", ""), "memref"),
    "the input's only dialect": (
        Thread("", "mlir-opt hangs\n```\nfunc.func @f() {\n  %0 = shape.const_size 1\n  return\n}\n```"),
        "shape",
    ),
}


def components(thread, rules=LLVM):
    return read(thread, rules).components


@pytest.mark.parametrize(("thread", "name"), CASES.values(), ids=CASES)
def test_the_best_component(thread, name):
    assert components(thread)[0].name == name


def test_the_evidence_is_named():
    assert components(VECTOR)[0].evidence == ("the top frame is in `mlir/lib/Dialect/Vector/IR`",)


def test_a_conversion_gives_both_ends():
    thread = crash("Lowering::rewrite llvm-project/mlir/lib/Conversion/ArithToSPIRV/Lowering.cpp")
    assert [component.name for component in components(thread)] == ["arith", "spirv"]


def test_an_unnamed_frame_is_placed_by_its_library():
    log = "Stack dump:\n0.\tProgram arguments: llc a.ll\n#4 0x00007f0000001000 (/lib/libLLVMMipsCodeGen.so.19+0x1000)\n"
    assert components(Thread("", log))[0].name == "MIPS backend"


def test_a_projects_own_dialect_is_found_once_whatever_its_case():
    thread = crash("mlir::quux::fold", "verify quux/lib/Dialect/Quux/Ops.cpp", command="quux-opt a.mlir")
    assert [component.name.lower() for component in components(thread, Rules())] == ["quux"]


@pytest.mark.parametrize(
    ("thread", "rules"),
    [
        (Thread("The build is slow", "On target x86_64-linux-gnu."), LLVM),
        (Thread("A complex vector index", "It is about C++."), LLVM),
        (Thread("Panic in a match arm", "On i386."), Rules(repository="somebody/else")),
        (Thread("", ""), LLVM),
    ],
)
def test_a_host_triple_or_an_everyday_word_is_no_component(thread, rules):
    assert components(thread, rules) == ()


@pytest.mark.parametrize(
    ("rule", "thread"),
    [
        ({"paths": ("Vector/IR",)}, VECTOR),
        ({"symbols": ("ExtractOp",)}, VECTOR),
        ({"passes": ("my-*",)}, crash("mlir::tensor::fold", command="mlir-opt a.mlir --my-fusion")),
        ({"ops": ("vector",)}, VECTOR),
        ({"patterns": ("(?i)IT CRASH",)}, VECTOR),
    ],
)
def test_a_repositorys_component_outranks_the_profiles(rule, thread):
    rules = Rules(repository=LLVM.repository, components=(ComponentRule("Mine", **rule),))
    assert components(thread, rules)[0].name == "Mine"


@given(st.text(max_size=300))
def test_any_text_is_quoted_as_one_short_code_span(text):
    quoted = quote(text)
    assert quoted[0] == quoted[-1] == "`"
    assert not {"`", "\n"} & set(quoted[1:-1])
    assert len(quoted) <= MAX_QUOTED_LENGTH + 3


@given(st.text("abIRX86:/.-_[]<>( ", max_size=60), st.sampled_from(["Dialect/", "Conversion/", "mlir::", ""]))
def test_odd_names_give_ranked_components_with_evidence(name, prefix):
    found = components(crash(prefix + name, f"f {prefix}{name}", command=f"mlir-opt --{name}", title=name))
    assert all(component.evidence for component in found)
    assert [component.score for component in found] == sorted((c.score for c in found), reverse=True)
