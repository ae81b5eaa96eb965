from dataclasses import replace

import pytest

from bot.core.comment import render_comment
from bot.core.failures.failure import Frame, Kind
from bot.core.invocation import Invocation
from bot.core.reproducer import Reproducer
from tests.core.comment.verdicts import FAILURE, verdict

CAST = 'isa<To>(Val) && "cast<Ty>() argument of incompatible type!"'
UNREACHABLE = {"kind": Kind.UNREACHABLE, "file": "clang/lib/CodeGen/Targets.cpp"}


def comment_on(command=None, files=None, asked=True, **changes):
    tool, *arguments = (command or "-").split()
    reproducer = command and Reproducer((Invocation(tool, tuple(arguments)),), files or {})
    return render_comment(verdict(replace(FAILURE, **changes), reproducer), asked=asked)


def frames(*names):
    return tuple(map(Frame, names))


PLACES = {
    "an accessor's caller": ({"frames": frames("mlir::ShapedType::getDimSize", "foldPad")}, " in `foldPad`"),
    "the caller of a shared header": ({"frames": (Frame("at", "ArrayRef.h"), Frame("foldPad"))}, " in `foldPad`"),
    "the caller of a public header": (
        {"file": "mlir/include/mlir/A.h", "frames": (Frame("A::at", "mlir/include/mlir/A.h"), Frame("fold"))},
        " in `fold`",
    ),
    "a distant caller": ({"frames": frames(None, None, None, "run")}, ", with a trace through `run`"),
    "past trampolines": (
        {"frames": frames("llvm::reportGISelFailure", "llvm::Legalizer::run")},
        " in `llvm::Legalizer::run`",
    ),
    "the file, where the name is the next function's": (
        UNREACHABLE | {"frames": (Frame("unrelated", offset=0x4E0), Frame("caller", offset=0x513))},
        " in `Targets.cpp`",
    ),
    "the function, where the address is inside it": (
        UNREACHABLE | {"frames": (Frame("emit", offset=0x4E5), Frame("caller", offset=0x513))},
        " in `emit`",
    ),
    "the file before the tool": ({"frames": (), "file": "llvm/lib/MC/Asm.cpp", "tool": "llc"}, " in `Asm.cpp`"),
    "the only pass": (
        {"frames": (), "tool": "opt", "command": "opt -S -passes=gvn -gvn-max=1 a.ll"},
        " under `-passes=gvn`",
    ),
    "not one pass of two": ({"frames": (), "tool": "tf-opt", "command": "tf-opt --cse --sccp a.mlir"}, " in `tf-opt`"),
    "past the getters of a syntax tree": (
        {"frames": frames("clang::VarDecl::getInit", "clang::getFunctionOrMethodResultType", "handleAttr")},
        " in `handleAttr`",
    ),
    "past a table of attributes": (
        {"frames": frames("mlir::DictionaryAttr::getWithSorted", "mlir::NamedAttrList::set", "lower")},
        " in `lower`",
    ),
    "past a worklist": ({"frames": frames("llvm::InstructionWorklist::push", "sink")}, " in `sink`"),
    "a getter that does the work": (
        {"frames": frames("llvm::DemoTTI::getCost", "plan")},
        " in `llvm::DemoTTI::getCost`",
    ),
    "a getter with no caller, before its header": (
        {"file": "clang/AST/Decl.h", "frames": (Frame("clang::VarDecl::getInit", "clang/AST/Decl.h"),)},
        " in a call of `clang::VarDecl::getInit`",
    ),
    "not the verifier for what it found": (
        {
            "kind": Kind.VERIFIER,
            "frames": frames("VerifierLegacyPass::runOnFunction"),
            "passes": ("Module Verifier",),
            "tool": "llc",
        },
        " in `llc`",
    ),
    "a lone helper": ({"frames": frames("llvm::APInt::trunc")}, " in a call of `llvm::APInt::trunc`"),
    "not a lone cast": ({"frames": frames("llvm::cast<A, B>")}, ""),
}


@pytest.mark.parametrize(("changes", "place"), PLACES.values(), ids=PLACES)
def test_the_heading_blames(changes, place):
    assert comment_on(**changes).partition("\n")[0].rpartition("**")[2] == place


def test_the_excerpt_drops_trampolines_and_reaches_the_culprit():
    accessors = [f"clang::Expr::Ignore{each}" for each in ("Parens", "Casts", "Implicit")]
    excerpt = comment_on(frames=frames("mlir::Op<A>::foldHook", *accessors, "check", "run")).split("```")[1]
    assert excerpt.split("\n")[2:-1] == [f"  {name}" for name in (*accessors[:2], "check")]


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ("To = mlir::FloatType; From = mlir::Type", "cast to mlir::FloatType, from mlir::Type"),
        ("To = Pair<A, B>, From = const Value", "cast to Pair<A, B>, from const Value"),
        ("X = llvm::PHINode; Y = llvm::Value; typename R<X, Y*>::type = P*", "cast to llvm::PHINode, from llvm::Value"),
    ],
)
def test_a_failed_cast_shows_its_types(arguments, line):
    assert f"\n  {line}\n" in comment_on(message=CAST, template_arguments=arguments)


def test_a_command_that_anyone_could_guess_is_left_out():
    files = {"repro.py": "x = 1\n" * 100}
    assert "python" not in comment_on("python repro.py", files, asked=False)
    assert "python repro.py --fast" in comment_on("python repro.py --fast", files, asked=False)


def test_the_excerpt_drops_options_and_conversions():
    inlined = ("llvm::cl::opt_storage<bool, false, false>::getValue", "llvm::Flag::operator bool")
    excerpt = comment_on(frames=frames("weigh", *inlined, "run")).split("```")[1]
    assert excerpt.split("\n")[2:-1] == ["  weigh", "  run"]


def test_a_file_that_is_lacking_is_named_beside_an_input_too_long_to_show():
    command = Invocation("clang", ("-fprofile-instr-use=a.profdata", "a.c"))
    reproducer = Reproducer((command,), {"a.c": "int a;\n" * 100}, ("a.profdata",))
    assert "It needs `a.profdata`" in render_comment(verdict(FAILURE, reproducer), asked=True)
