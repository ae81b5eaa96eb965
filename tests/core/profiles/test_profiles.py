import subprocess
from collections import Counter
from itertools import islice

import pytest

from bot.core.components.places import place_code, place_pass
from bot.core.errors import UserError
from bot.core.profiles import choose_profile, load_profile, profile_names
from bot.core.profiles.files import read_areas, read_header
from bot.core.profiles.lookup import Names, Phrases
from bot.core.profiles.profile import fold
from bot.core.rules import ComponentRule, Rules
from bot.core.text.document import parse
from bot.core.text.thread import Thread
from tests.support.needs import program


def choose(text, **rules):
    return choose_profile(parse(Thread("", text)), Rules(**rules))


def output(tool, flag):
    return subprocess.run([program(tool), flag], input="", capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("clang++ -O2 a.cpp", "llvm"),
        ("mlir-opt a.mlir --cse", "llvm"),
        ("onnx-mlir --EmitLib m.onnx, in llvm::cast and mlir::Pass", "onnx-mlir"),
        ("tf-opt a.mlir", "tensorflow"),
        ("run_hlo_module fails in xla::HloVerifier", "xla"),
        ("iree-compile --iree-input-type=torch a.mlir from torch_mlir", "iree"),
        ("torch-mlir-opt a.mlir", "torch-mlir"),
        ("firtool a.fir", "circt"),
        ("import triton", "triton"),
        ("quux-opt a.mlir dies in llvm::cast", "generic"),
        ("It does not start.", "generic"),
    ],
)
def test_the_project_is_inferred_from_the_text(text, name):
    assert choose(text).name == name


def test_the_rules_outrank_the_repository_and_that_the_text():
    assert choose("firtool", repository="ONNX/onnx-mlir").name == "onnx-mlir"
    assert choose("firtool", repository="onnx/onnx-mlir", profile="iree").name == "iree"
    assert choose("firtool", repository="somebody/else").name == "circt"


def test_an_unknown_profile_is_refused_with_the_choices():
    with pytest.raises(UserError, match=r"no profile '\.\./gcc'.*onnx-mlir"):
        choose("", profile="../gcc")


def test_parts_that_a_report_cannot_be_about_are_left_out():
    assert choose("clang fails on a vector").area("vector") is None
    assert choose("mlir-opt fails on a vector").area("vector")
    assert choose("mlir-opt fails on NVPTX").area("NVPTX backend") is None
    assert choose("Building mlir-opt dies in clang::Sema").area("Clang frontend")


def test_a_repositorys_component_replaces_the_profiles_of_that_name():
    profile = choose("mlir-opt", components=(ComponentRule("Vector", label="simd"),))
    assert profile.area("vector").labels == ("simd",)


@pytest.mark.parametrize("name", profile_names())
def test_names_are_unique_and_every_lineage_ends(name):
    profile = load_profile(name)
    defined = [area for file in (name, *read_header(name).parts) for area in read_areas(file)]
    assert [key for key, count in Counter(fold(area.name) for area in defined).items() if count > 1] == []
    for area in profile.areas:
        assert [*islice(profile.lineage(area), 10)][-1].parent is None, area.name


@pytest.mark.parametrize("field", ["paths", "symbols", "passes", "dialects", "tools"])
def test_no_file_gives_one_name_to_two_components(field):
    for file in {file for name in profile_names() for file in (name, *read_header(name).parts)}:
        counts = Counter(name for area in read_areas(file) for name in getattr(area, field))
        assert [name for name, count in counts.items() if count > 1] == [], file


def test_every_dialect_of_a_real_mlir_is_known():
    dialects = output("mlir-opt-22", "--show-dialects").partition(":")[2].strip().split(",")
    known = load_profile("llvm").dialects
    assert len(dialects) > 40
    assert [name for name in dialects if fold(name) not in known and not name.startswith("test")] == []


def test_every_target_of_a_real_llvm_is_known():
    lines = output("llc-22", "--version").partition("Registered Targets:\n")[2].splitlines()
    targets = load_profile("llvm").targets
    assert len(lines) > 30
    assert [name for line in lines if not targets.get(name := line.split()[0]) and name != "ve"] == []


def test_every_loop_and_vector_pass_of_a_real_llvm_is_known():
    names = {line.strip().partition("<")[0] for line in output("opt-22", "--print-passes").splitlines()}
    wanted = [name for name in names if name.startswith("loop-") or name.endswith(("vectorize", "vectorizer"))]
    assert len(wanted) > 20
    assert [name for name in wanted if not place_pass(name, load_profile("llvm")).area] == []


@pytest.mark.parametrize(
    ("profile", "function", "file", "component"),
    [
        ("llvm", "clang::Sema::ActOnIdExpression", None, "Clang frontend"),
        ("llvm", "clang::Sema::ActOnOpenMPForDirective", None, "Clang OpenMP"),
        ("llvm", "clang::CodeGen::CodeGenFunction::EmitCall", None, "Clang codegen"),
        ("llvm", "helper", "clang/lib/CodeGen/Targets/X86.cpp", "Clang codegen"),
        ("llvm", "helper", "clang/lib/CodeGen/CGDebugInfo.cpp", "Clang debug info"),
        ("llvm", "helper", "llvm/lib/Transforms/Vectorize/VPlan.cpp", "Loop vectorizer"),
        ("llvm", "helper", "llvm/lib/Transforms/Vectorize/SLPVectorizer.cpp", "SLP vectorizer"),
        ("llvm", "helper", r"C:\src\llvm\lib\Target\RISCV\Lowering.cpp", "RISC-V backend"),
        ("llvm", "helper", "llvm/lib/Target/SPIRV/SPIRVUtils.cpp", "SPIR-V backend"),
        ("llvm", "helper", "mlir/lib/Target/SPIRV/Serializer.cpp", "spirv"),
        ("llvm", "helper", "mlir/lib/IR/AsmPrinter.cpp", "MLIR core"),
        ("llvm", "helper", "SparseTensorOps.cpp", "sparse_tensor"),
        ("llvm", "mlir::OpRewritePattern<mlir::scf::ForOp>::match", None, "scf"),
        ("llvm", "Fortran::lower::omp::genClauses", None, "Flang OpenMP"),
        ("llvm", "lld::elf::LinkerDriver::link", None, "lld ELF"),
        ("onnx-mlir", "helper", "src/Dialect/ONNX/ElementsAttr/WideNum.cpp", "ONNX ElementsAttr"),
        ("onnx-mlir", "mlir::ONNXAddOp::inferShapes", None, "ONNX shape inference"),
        ("onnx-mlir", "helper", "src/Conversion/ONNXToKrnl/Math/Gemm.cpp", "ONNX-to-Krnl"),
        ("onnx-mlir", "mlir::memref::AllocOp::verify", None, "memref"),
        ("tensorflow", "helper", "tensorflow/core/kernels/data/map.cc", "tf.data"),
        ("xla", "xla::gpu::Emitter::Run", None, "XLA GPU"),
        ("iree", "helper", "compiler/src/iree/compiler/Codegen/SPIRV/Tile.cpp", "IREE SPIR-V codegen"),
        ("iree", "mlir::iree_compiler::IREE::Stream::verify", None, "IREE dialects"),
        ("torch-mlir", "helper", "lib/Conversion/TorchToTosa/Ops.cpp", "TorchToTosa"),
        ("circt", "circt::firrtl::lower", None, "FIRRTL"),
        ("triton", "mlir::triton::gpu::getOrder", None, "TritonGPU"),
        ("generic", "helper", "lib/Dialect/Quux/IR/Ops.cpp", "Quux"),
        ("generic", "mlir::quux::fold", None, "quux"),
    ],
)
def test_code_is_placed(profile, function, file, component):
    assert place_code(function, file, load_profile(profile)).area.component == component


def test_an_exact_name_beats_a_prefix_and_a_long_prefix_a_short_one():
    names = Names([("Lo*", 1), ("Loop*", 2), ("LoopInfo", 3), ("X*", 4)])
    assert [names.get(name) for name in ("Low", "LoopPeel", "LoopInfo", "X86", "L", "")] == [1, 2, 3, 4, None, None]


def test_phrases_are_literal_and_found_in_any_case():
    assert Phrases([("a.b(", 1), ("c", 2)]).find("A.B( and aXb(") == [("a.b(", 1)]
    assert Phrases([]).find("anything") == []
