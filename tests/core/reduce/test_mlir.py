"""Candidates are judged by the real parser and verifier."""

import subprocess
from functools import cache

import pytest

from bot.core.reduce import batch, mlir
from bot.core.reduce.mlir import generic, removals, simplifications
from bot.core.reduce.mlir.change import apply
from tests.support.crashes import toolchain_19

LOOP = """
func.func @loop(%n: index, %x: f32, %unused: i1) -> (f32, index) {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%sum = %x, %last = %n) -> (f32, index) {
    %next = arith.addf %sum, %x {note = "a \\22(quoted\\22, string"} : f32
    scf.yield %next, %i : f32, index
  }
  %root = math.sqrt %r#0 : f32
  return %root, %r#1 : f32, index
}
"""
BLOCKS = """
llvm.func @blocks(%flag: i1, %x: i32) -> i32 {
  llvm.br ^define
^use:
  llvm.return %late : i32
^define:
  %late = llvm.add %x, %x : i32
  llvm.cond_br %flag, ^use, ^other(%x : i32)
^other(%y: i32):
  %product = llvm.mul %y, %y : i32
  llvm.br ^use
}
"""
MAPS = """
#id = affine_map<(i) -> (i)>
func.func private @outside(f32)
func.func @maps(%a: memref<4xf32>, %b: memref<4xi8>, %n: index) {
  affine.if affine_set<(i) : (i - 2 >= 0)>(%n) {
    linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
        ins(%b : memref<4xi8>) outs(%a : memref<4xf32>) {
    ^bb0(%in: i8, %out: f32):
      linalg.yield %out : f32
    }
  }
  return
}
"""


@cache
def printed(text, *flags):
    command = [toolchain_19().folder / "mlir-opt", "--mlir-print-local-scope", batch.FLAG, *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True).stdout


def module(text):
    return generic.parse(printed(text, "--mlir-print-op-generic"))


@pytest.mark.parametrize("text", [LOOP, BLOCKS, MAPS], ids=["loop", "blocks", "maps"])
def test_the_generic_form_is_written_back_unchanged(text):
    written = generic.render(module(text))
    assert printed(written) == printed(text) != ""
    for reduction in mlir.REDUCTIONS:
        for draft in reduction(written):
            assert generic.render(generic.parse(draft())).count("\n") == draft().count("\n")


@pytest.mark.parametrize(
    ("changes", "text", "kept", "gone"),
    [
        (removals.lone_ops, LOOP, "@loop(%arg0: f32) -> f32 {\n    %0 = math.sqrt %arg0", "scf.for"),
        (removals.fewer_ops, LOOP, "return %0#1, %0#0 : index, f32", "math.sqrt"),
        (removals.hoisted_bodies, LOOP, "%1 = math.sqrt %0", "scf.for"),
        (removals.merged_ops, LOOP, "return %0#0, %0#1", "math.sqrt"),
        (removals.fewer_blocks, BLOCKS, "llvm.add", "llvm.mul"),
        (simplifications.fewer_arguments, LOOP, "math.sqrt", "i1"),
        (simplifications.fewer_operands, LOOP, "-> (f32) {", "(f32, index)"),
        (simplifications.fewer_operands, MAPS, "linalg.generic", "i8"),
        (simplifications.fewer_attributes, LOOP, "arith.addf", "note"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_change_gives_a_valid_smaller_module(changes, text, kept, gone):
    whole = module(text)
    candidates = batch.SEPARATOR.join(generic.render(apply(whole, change)) for change in changes(whole))
    assert any(kept in valid and gone not in valid for valid in printed(candidates).split(batch.SEPARATOR))


@pytest.mark.parametrize("text", ["", "func.func @f() {\n}", '"a.b"() ({\n', '"a.b"() ({\n' * 1_000])
def test_other_text_is_refused(text):
    with pytest.raises(generic.NotGenericError):
        generic.parse(text)
