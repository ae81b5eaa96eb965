"""Reading, mending and reducing scripts, with nothing run."""

import pytest

from bot.core.failures import read_output
from bot.core.failures.compare import DIFFERENT, SAME, compare
from bot.core.invocation.case import obstacle
from bot.core.pipeline import read
from bot.core.reduce.python import REDUCTIONS
from bot.core.reduce.python.layout import laid_out
from bot.core.rules import Rules
from bot.core.scripts import framework_of, is_python, preamble
from bot.core.scripts.endings import Ending
from bot.core.scripts.mending import mended
from bot.core.text.thread import Thread
from tests.support.frameworks import CHECK, SCRIPT, form

IMPORT = "import tensorflow as tf\n"
FUNCTION = f"{IMPORT}def f(x):\n    return tf.abs(x)\nf(1)\n"


@pytest.mark.parametrize(
    ("pasted", "script"),
    [
        (SCRIPT, SCRIPT),
        ("tf.abs(np.ones(1))", f"{IMPORT}import numpy as np\ntf.abs(np.ones(1))\n"),
        (">>> import tensorflow as tf\n>>> def f(x):\n...     return tf.abs(x)\n>>> f(1)\nAborted (core", FUNCTION),
        ("In [1]: import tensorflow as tf\nIn [2]: tf.abs(1)\nOut[2]: <tf", f"{IMPORT}tf.abs(1)\n"),
        (f"!pip install tf-nightly\n%%time\n{FUNCTION}```", FUNCTION),
        (FUNCTION.replace("    ", ""), FUNCTION),
        (FUNCTION.replace("\n", "\n  "), FUNCTION),
        (f"here it is:\n{FUNCTION}This ends the process.", FUNCTION),
        (f"{IMPORT}tf.constant(\u201ca\u201d)", f'{IMPORT}tf.constant("a")\n'),
        (f"{IMPORT}tf.abs(", None),
    ],
)
def test_mending(pasted, script):
    assert mended(pasted) == script


@pytest.mark.parametrize(
    ("text", "framework"),
    [
        ("import os, tensorflow.compat.v1 as tf", "tensorflow"),
        ("from jax.numpy import ones", "jax"),
        ("import tensorflow_text\n# import tensorflow", None),
        ("from mlir import ir", None),
    ],
)
def test_a_script_needs_the_framework_that_it_imports(text, framework):
    assert framework_of(text) == framework


def test_only_variables_that_are_set_before_the_import_are_the_imports():
    text = f"import os\nos.environ['A'] = '1'\n{IMPORT}os.environ['B'] = '1'\n"
    assert preamble(text) == ({"A": "1"}, ["import os", IMPORT.strip()])


@pytest.mark.parametrize(
    "body", [form(), f"### Standalone code to reproduce the issue\n\n{SCRIPT}\n### Relevant log output\n\n{CHECK}"]
)
def test_the_forms_script_is_taken_fenced_or_not(body):
    [candidate] = read(Thread("Abort", body), Rules()).candidates
    assert (candidate.files, obstacle(candidate)) == ({"repro.py": SCRIPT}, None)


def test_cells_are_joined():
    body = f"```python\n{IMPORT}x = 1\n```\nThen:\n```python\ntf.abs(x)\n```\n```\n{CHECK}\n```"
    assert {"repro.py": f"{IMPORT}x = 1\ntf.abs(x)\n"} in [
        each.files for each in read(Thread("", body), Rules()).candidates
    ]


def test_a_script_for_no_known_framework_may_not_be_run():
    [candidate] = read(Thread("", form("import triton\ntriton.jit(1)\n")), Rules()).candidates
    assert "imports tensorflow or jax" in obstacle(candidate)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ("fish: Job 1, 'python a.py' terminated by signal SIGSEGV (Address boundary error)", "Segmentation fault"),
        ("'python a.py' terminated by signal SIGFPE (Floating point exception)", "Floating point exception"),
        ("Command terminated by signal 6", "Aborted"),
        ("Segmentation fault.", "Segmentation fault"),
        ("terminate called after throwing an instance of 'std::length_error'\n  what():  a", "std::length_error: a"),
    ],
)
def test_the_form_says_whose_crash_it_is(log, message):
    assert read(Thread("A bug", form("See the attachment.\n", log)), Rules()).failure.message == message


@pytest.mark.parametrize(
    ("one", "other", "likeness"),
    [
        ("Check failed: a() == b (8 vs. 1) float expected", "Check failed: a() == b (3 vs. 9) half expected", SAME),
        ("Non-OK-status: Init(x) status: INVALID: too large", "Check failed: Init(x) is OK (INVALID: large)", SAME),
        (
            "Non-OK-status: Init() status: INVALID",
            "Check failed: (::tsl::TfCheckOkDeprecationMarker(), Init()) is OK (INVALID)",
            SAME,
        ),
        ("Check failed: d >= 0 (0 vs. -1)", "Check failed: d < dims() (0 vs. -1)", DIFFERENT),
    ],
)
def test_checks_are_compared_by_their_conditions(one, other, likeness):
    assert compare(*(read_output(f"F a/b.cc:1] {line}\n")[0] for line in (one, other))).message is likeness


@pytest.mark.parametrize(("op", "name"), [("gather_v2", "GatherV2"), ("irfft2d", "IRFFT2D"), ("conv3d", "Conv3D")])
def test_an_op_is_named_as_its_raw_op(op, name):
    assert Ending(op=op).raw_op == f"tf.raw_ops.{name}"


def test_every_reduction_gives_python():
    text = (
        "import a, b\nt = 7\nprint(t)\n"
        "@a.c\nasync def f(*x, k=1, **y):\n    '''Doc.'''\n    return [i for i in x if i] or f'{k!r:>{k}}'\n"
        "class C(a.D):\n    z: int = -2.5\ndef g(v, u, w=3):\n    return a.h(v, w=w)\n"
        "r = g({**b.e, 1: (2, 300)}, *b.s)\n"
        "for i, j in [(1, 2)]:\n    with a.o() as p, b.o():\n        r = r[1:, ...] + (lambda q: q)(p)\n"
        "else:\n    del r\n"
        "try:\n    n = b'x' if 10**400 else 1e999j\nexcept* E as e:\n    raise\nfinally:\n    print(n)\n"
        "match n:\n    case [1, *m] | {'k': m}:\n        pass\n"
    )
    for reduction in REDUCTIONS:
        variants = {draft() for draft in reduction(text)} - {text}
        assert variants, reduction
        assert all(map(is_python, variants))


@pytest.mark.parametrize("text", ["a = " + "+".join(["1"] * 600) + "\n", "(" * 5000, "a\0"])
def test_a_script_that_is_too_deep_or_no_python_raises_nothing(text):
    mended(text), preamble(text), laid_out(text)
    for reduction in REDUCTIONS:
        assert all(isinstance(draft(), str) for draft in list(reduction(text))[:3])


def test_a_long_call_gets_a_line_for_each_argument():
    value = "'" + "a" * 60 + "'"
    assert (
        laid_out(f"if 1:\n    y = f({value}, b={value})\n")
        == f"if 1:\n    y = f(\n        {value},\n        b={value},\n    )\n"
    )


def test_code_for_the_cpp_api_is_not_given_to_clang():
    code = '#include "tensorflow/cc/ops/standard_ops.h"\nint main() { GatherV2(); }\n'
    assert not read(
        Thread("`GatherV2` aborts", f"### GCC/compiler version\n\nclang 16\n\n{form(code)}"), Rules()
    ).candidates


@pytest.mark.parametrize(
    ("field", "version", "release"),
    [
        ("v1.12.1-120000-g0123456789a 2.19.0-dev20250107", "2.19.0", "2.18"),
        ("v1.12.1-120000-g0123456789a", None, None),
        ("v2.16.1-0-g0123456789a 2.16.1", "2.16.1", "2.16"),
        ("tf-nightly 2.18.0", "2.18.0", "2.17"),
        ("2.16.1\n\nThis machine has Apple clang version 14.0.3.", "2.16.1", "2.16"),
        ("git HEAD\n\n### GCC/compiler version\n\nclang version 17.0.6", None, None),
    ],
)
def test_the_reporters_release_is_the_frameworks(field, version, release):
    reading = read(Thread("", form(version=field)), Rules("tensorflow/tensorflow"))
    assert (reading.failure.version, reading.evidence.release) == (version, release)


@pytest.mark.parametrize("python", ["python3", "python3.11"])
def test_a_command_may_name_any_python(python):
    reading = read(Thread("", form(log=f"$ {python} poc.py --size=0\n{CHECK}")), Rules())
    assert reading.reproducer.is_script
    assert "--size=0" in reading.reproducer.stages[0].arguments
