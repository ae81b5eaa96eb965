import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.errors import UserError
from bot.core.text.document import MAX_CHARACTERS, parse
from bot.core.text.thread import Attachment, Thread


def blocks_of(body):
    return [
        (block.language or "code" if block.is_code else "prose", block.text) for block in parse(Thread("", body)).blocks
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("a\n```MLIR\nb\n```\nc", [("prose", "a"), ("mlir", "b"), ("prose", "c")]),
        ("```llvm ir\nret void\n```", [("llvm", "ret void")]),
        ("```error: no good\nmore\n```", [("code", "error: no good\nmore")]),
        ("```mlir-opt a.mlir\n```", [("code", "mlir-opt a.mlir")]),
        ("Input: ```c\nint a;\n```", [("prose", "Input:"), ("c", "int a;")]),
        ("```\na\nb```\nc", [("code", "a\nb"), ("prose", "c")]),
        ("```\nnever closed", [("code", "never closed")]),
        ("```c\nint a;\n```sh\nclang a.c\n```", [("c", "int a;"), ("sh", "clang a.c")]),
        ("````\n```\n````", [("code", "```")]),
        ("~~~\nf(x)\n    ~~~\n~~~", [("code", "f(x)\n    ~~~")]),
        ("f(x)\n  ~~~~~~\nnext", [("prose", "f(x)\n  ~~~~~~\nnext")]),
        ("run ```opt a.ll``` twice", [("prose", "run ```opt a.ll``` twice")]),
        ("> ```\n> a\n>   > b\n> ```", [("code", "a\n  > b")]),
        ("1. Run\n   ```\n   a\n     b\n   ```", [("prose", "1. Run"), ("code", "a\n  b")]),
        ("Input:\n\n    a\n      b\n\nThanks", [("prose", "Input:"), ("code", "a\n  b"), ("prose", "Thanks")]),
        ("void f() {\n\n    g();\n}", [("prose", "void f() {\n\n    g();\n}")]),
        ("<pre><code>a &lt; b</code></pre>", [("code", "a < b")]),
        ("```\nA&lt;int&gt; a;\n```", [("code", "A<int> a;")]),
        ("a<br>b &amp;&amp; c&&notify \\_x", [("prose", "a\nb && c&&notify _x")]),
        ("**Bold** f(char **a, char **b)", [("prose", "Bold f(char **a, char **b)")]),
        ("\ufeffa\r\nb\x1b[31m\u00a0c", [("prose", "a\nb c")]),
        ("^[[1mred^[[0m", [("prose", "red")]),
    ],
)
def test_finds_blocks_as_their_author_meant_them(body, expected):
    assert blocks_of(body) == expected


@pytest.mark.parametrize(
    "source",
    [
        'template <class T> void f(T &lt, T &amp) { puts("\\_ &lt; **a** <br>"); }',
        "# | a | b |\nprint('Error: no')\n1>0\nE = 3",
        "\n".join(
            f"  {name}(0x0000000000000001, 0x0000000000000002, 0x0000000000000003); // ERROR {name}" for name in "abcd"
        ),
        'puts("\\033[31m red \\x1b[0m");',
        "vector<\n  int\n> a;",
        "#map = affine_map<(d0) -> (d0)>\n\n\n\tfunc.func @f()",
    ],
)
def test_leaves_source_code_as_it_is(source):
    assert blocks_of(f"```\n{source}\n```") == [("code", source)]


def test_joins_lines_that_a_terminal_wrapped():
    line = "in.mlir:1:1: error: " + " ".join(f"word{number}" for number in range(50))
    wrapped = "\n".join(line[start : start + 80] for start in range(0, len(line), 80))
    assert blocks_of(f"```\n{wrapped}\nnext\n```") == [("code", f"{line}\nnext")]


def test_splits_lines_that_a_terminal_padded():
    assert blocks_of(f"```\nLLVM ERROR: a{' ' * 60}b\n```") == [("code", "LLVM ERROR: a\nb")]


def test_numbers_the_posts():
    thread = Thread("Title", "Body", ("", "Comment"), (Attachment("", "in.MLIR.txt", "module {}"),))
    blocks = parse(thread).blocks
    assert [(block.post, block.text) for block in blocks] == [
        (0, "Title"),
        (0, "Body"),
        (2, "Comment"),
        (3, "module {}"),
    ]
    assert blocks[-1].language == "mlir"


@given(st.lists(st.sampled_from(["```", "~~~", "\n", "> ", "    ", "<pre>", "</pre>", "a", "error: "])).map("".join))
def test_each_block_is_where_it_says(body):
    document = parse(Thread("Title", body))
    for block in document.blocks:
        assert document.text[block.start : block.end] == block.text
        assert document.block_at(block.start) is document.block_at(block.end) is block


def test_refuses_a_thread_past_the_limit():
    with pytest.raises(UserError, match="limit is 32,000,000"):
        parse(Thread("", "a" * MAX_CHARACTERS, ("b",)))
