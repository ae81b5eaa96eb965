import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.reduce.drafts import chunks
from bot.core.reduce.text import deletions, forms, layout, names, shapes

CASES = [
    (deletions.comments, 'a; // b\n/* c */ "//";', 'a;\n "//";'),
    (deletions.statements, "if (a < b) { c; } else { d; }\ne;", "e;"),
    (deletions.statements, "#define A \\\n  1\nint b;", "int b;"),
    (deletions.lines, "a {\n  b\n}\nc", "c"),
    (deletions.brackets, "f(a, g<b, c>, d)", "f(a, d)"),
    (deletions.brackets, "if (a) {b;}", "b;"),
    (deletions.runs, "add nuw nsw i32", "add i32"),
    (deletions.brackets, "return(a);", "return a;"),
    (deletions.runs, "template <int N>", "template <int>"),
    (shapes.smaller_shapes, "tensor<4x8xf32>, tensor<8x2xf32>", "tensor<1x1xf32>, tensor<1x1xf32>"),
    (shapes.smaller_shapes, "memref<4x?xf32>, memref<2x4xf32>", "memref<?xf32>, memref<2x4xf32>"),
    (shapes.lower_ranks, "load %m[%i, %j] : memref<4x?xf32>", "load %m[%i] : memref<4xf32>"),
    (shapes.returned_store, "define void @f\n  store i8 %a, ptr null\n  ret void", "define i8 @f\n  ret i8 %a"),
    (shapes.smaller_numbers, "tensor<64x64xf32>, %64, 64", "tensor<1x1xf32>, %64, 1"),
    (shapes.splats, "dense<[[3, 4], [5, 7]]>", "dense<7>"),
    (shapes.fewer_types, "tensor<2x!quant.uniform<i8>>", "tensor<2xf32>"),
    (shapes.shorter_scalars, "%f32 : vector<4xf32>", "%f32 : vector<4xi8>"),
    (shapes.plain_constants, '"tosa.const"() <{value = dense<1> : T}> : () -> T', "arith.constant dense<1> : T"),
    (names.ir_names, "@main(%a) @llvm.trap\nloop:\nbr %loop", "@f(%a) @llvm.trap\nb:\nbr %b"),
    (names.c_names, "int total(int a) { return total(a); }", "int b(int a) { return b(a); }"),
]


def variants(reduction, text):
    return {draft().rstrip("\n") for draft in reduction(text)}


@pytest.mark.parametrize(("reduction", "text", "smaller"), CASES, ids=lambda value: getattr(value, "__name__", ""))
def test_a_reduction_offers(reduction, text, smaller):
    assert smaller in variants(reduction, text)


@pytest.mark.parametrize(
    ("text", "damaged"),
    [
        ("%0 = load\n%1 = add %0", "load\n%1 = add %0"),
        ("%0 = load a\nb c", "%0 = load c"),
        ("int a = 1;", "int a = 1"),
    ],
)
def test_deleting_tokens_leaves_each_statement_whole(text, damaged):
    assert damaged not in variants(deletions.runs, text)


def test_only_what_nothing_names_later_is_unused():
    text = "#if A\nenum { red };\nint one();\nint two();\n#endif\nint f() { return red + one(); }"
    offered = variants(deletions.unused_units, text)
    assert {variant for variant in offered if "int f()" in variant} == {text.replace("int two();\n", "")}
    assert all(variant.startswith("#if A\n") and "#endif" in variant for variant in offered)


@pytest.mark.parametrize(
    ("text", "by_line", "neat"),
    [
        ("  struct s { int a ; } x; int\n f( ) {\n }", False, "struct s {\n  int a;\n} x;\nint f() {}\n"),
        ("void f() { for (;;) { g({1, 2}); } }", False, "void f() {\n  for (;;) {\n    g({1, 2});\n  }\n}\n"),
        ("#define A {a; \\\n b;}\n  int c; // d\nint e;", False, "#define A {a; \\\n b;}\nint c;\n// d\nint e;\n"),
        ('a ({\n^bb0:\n      b  "c  d"\n  })', True, 'a ({\n^bb0:\n  b "c  d"\n})\n'),
        ("define void @f( ) {\n  entry:\nret void\n}", True, "define void @f() {\nentry:\n  ret void\n}\n"),
    ],
)
def test_layout(text, by_line, neat):
    assert layout.laid_out(text, by_line=by_line) == neat


PIECES = [*"(){}[]<>,;=#'\"\\ \n", "->", "/*", "dense", "tensor", "4x", "%name", "word", "16"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_deleting_only_deletes_whatever_the_text(text):
    for reduction in dict.fromkeys(reduction for reduction, _, _ in CASES):
        for variant in variants(reduction, text):
            rest = iter(text)
            assert reduction.__module__ != deletions.__name__ or all(
                character in rest for character in variant.replace(" ", "")
            )


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_layout_changes_only_white_space(text, by_line):
    assert "".join(layout.laid_out(text, by_line=by_line).split()) == "".join(text.split())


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
