import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.reduce.drafts import chunks, together
from bot.core.reduce.text import deletions, forms, names, shapes

CASES = [
    (deletions.comments, 'a; // b\n/* c */ "//";', 'a;\n "//";'),
    (deletions.statements, "if (a < b) { c; } else { d; }\ne;", "e;"),
    (deletions.statements, "#define A \\\n  1\nint b;", "int b;"),
    (deletions.lines, "a {\n  b\n}\nc", "c"),
    (deletions.outer_lines, "a {\n  b\n}\nc", "a {\n  b\n}"),
    (deletions.brackets, "f(a, g<b, c>, d)", "f(a, d)"),
    (deletions.brackets, "if (a) {b;}", "b;"),
    (deletions.runs, "add nuw nsw i32", "add i32"),
    (deletions.repeated_words, "a<1> x;\na<2> y;", "a x;\na y;"),
    (deletions.indentation, "  a {\n      b\n    }", "a {\n  b\n}"),
    (shapes.smaller_shapes, "load %m[%i, %j] : memref<4x?xf32>", "load %m[%j] : memref<?xf32>"),
    (shapes.smaller_shapes, "tensor<4x8xf32>, tensor<8x2xf32>", "tensor<1x1xf32>, tensor<1x1xf32>"),
    (shapes.smaller_shapes, "memref<4x?xf32> into memref<2x4x?xf32>", "memref<?xf32> into memref<2x?xf32>"),
    (shapes.returned_store, "define void @f\n  store i8 %a, ptr null\n  ret void", "define i8 @f\n  ret i8 %a"),
    (shapes.smaller_numbers, "tensor<64x64xf32>, %64, 64", "tensor<1x1xf32>, %64, 1"),
    (shapes.splats, "dense<[[3, 4], [5, 7]]>", "dense<7>"),
    (shapes.fewer_types, "tensor<2x!quant.uniform<i8>>", "tensor<2xf32>"),
    (shapes.shorter_scalars, "%f32 : vector<4xf32>", "%f32 : vector<4xi8>"),
    (shapes.plain_constants, '"tosa.const"() <{value = dense<1> : T}> : () -> T', "arith.constant dense<1> : T"),
    (names.ir_names, "@main(%a) @llvm.trap\nloop:\nbr %loop", "@f(%a) @llvm.trap\nb:\nbr %b"),
    (names.bypassed_values, "%b = neg %a\nret %b, %bb", "ret %a, %bb"),
    (names.c_names, "int total(int a) { return total(a); }", "int b(int a) { return b(a); }"),
]


def variants(reduction, text):
    return {draft().rstrip("\n") for draft in reduction(text)}


@pytest.mark.parametrize(("reduction", "text", "smaller"), CASES, ids=lambda value: getattr(value, "__name__", ""))
def test_a_reduction_offers(reduction, text, smaller):
    assert smaller in variants(reduction, text)


def test_a_value_that_is_used_keeps_its_name():
    offered = variants(deletions.runs, "%0 = load\n%1 = add %0")
    assert "%0 = load\nadd %0" in offered
    assert "load\n%1 = add %0" not in offered


PIECES = [*"(){}[]<>,;=#'\"\\ \n", "->", "/*", "dense", "tensor", "4x", "%name", "word", "16"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_deleting_only_deletes_whatever_the_text(text):
    for reduction in dict.fromkeys(reduction for reduction, _, _ in CASES):
        for variant in variants(reduction, text):
            rest = iter(text)
            assert reduction.__module__ != deletions.__name__ or all(character in rest for character in variant)


def test_reductions_combine():
    combined = together((names.ir_names, 1), (shapes.shorter_scalars, 1))
    assert variants(combined, "%value: f32") == {"%a: i8", "%a: f32", "%value: i8", "%value: f32"}


def test_chunks_halve_from_the_end():
    assert list(chunks("abc")) == ["abc", "bc", "a", "c", "b", "a"]


@pytest.mark.parametrize(
    ("rewrite", "text", "plain"),
    [
        (forms.without_module, "#a = 1\nmodule {\n  op {\n  }\n}\n\n", "#a = 1\nop {\n}\n"),
        (forms.without_module, "module @named {\n  module {\n  }\n}\n", "module @named {\n  module {\n  }\n}\n"),
        (forms.without_llvm_comments, '; ModuleID\nsource_filename = "a"\nasm ";" ; why\n', 'asm ";"\n'),
    ],
)
def test_boilerplate_goes(rewrite, text, plain):
    assert rewrite(text) == plain
