import pytest

from bot.core.text.redaction import redact


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('source_filename = "/home/alice/a.c"', 'source_filename = "~/a.c"'),
        ("/Users/alice/a.c and /root/a.c", "~/a.c and ~/a.c"),
        (r"C:\Users\alice\a.c", r"~\a.c"),
        ("192.0.2.7:5001/team/image", "HOST/team/image"),
        ("registry.corp.example:5000/image", "HOST/image"),
        ("quay.io/team/image", "HOST/team/image"),
        ("cannot reach build7.lab.internal", "cannot reach HOST"),
        ("see https://user:pw@ci.example/x?y=1 now", "see URL now"),
        ("alice@box:~/src$ make", "USER:~/src$ make"),
        ("alice@mail.example", "USER"),
        ("ghp_" + "x" * 36, "TOKEN"),
        ("-DAPI_KEY=hunter2hunter2", "-DAPI_KEY=TOKEN"),
        ("Authorization: Bearer " + "y" * 20, "Authorization: Bearer TOKEN"),
    ],
)
def test_private_details_go(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "call void @llvm.memcpy.p0.p0.i64(ptr %a.addr.local)",
        "%0 = gpu.local %a : memref<4xf32>",
        "tf.io.decode_raw(x)",
        "tf.raw_ops.io",
        "memcpy@GLIBC_2.2.5",
        "clang 19.1.7",
        "clang version 19.1.7.2",
        "19.0.0.0 and 10.0.19041.1",
        'llvm.call_intrinsic "llvm.type.test"(%p)',
        "nvvm.isspacep.local %p",
        "#omp.target.dev",
        "[closure@main.rs:1:46]",
        "token = lexer.next();",
        "mlir/lib/Dialect/Vector/IR/VectorOps.cpp:18",
    ],
)
def test_code_stays(text):
    assert redact(text) == text
