import time

import pytest

from bot.cli.explain import classify
from bot.core.comment import render_comment
from bot.core.rules import Rules
from bot.core.text.redaction import holds_credential, redact
from bot.core.text.thread import Thread
from tests.core.test_linear_time import GROWTH, MOST_SLOWDOWN, TRIES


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


HEX = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
MIXED = "q7Zx2LmP9vKd4RtY8wNb3HcJ6sFg1AeU5oXiT0yB"
CREDENTIALS = [
    (HEX, '{"api_key": "%s"}'),
    (HEX, r'const char *json = "{\"api_key\": \"%s\"}";'),
    (HEX, r'@.str = constant [48 x i8] c"{\22api_key\22: \22%s\22}\00"'),
    (HEX, r'@api_key = dso_local constant [33 x i8] c"%s\00", align 1'),
    (HEX, 'llvm.mlir.global internal constant @auth_token("%s")'),
    (HEX, 'static const char kApiKey[33] =\n    u8"%s";'),
    (HEX, 'char api_key[KEY_LEN + 1] = "%s";'),
    (HEX, 'constexpr auto kApiKey = R"(%s)";'),
    (HEX, '"test.op"() {name = "api_key", value = "%s"}'),
    (HEX, '{"name": "CI_TOKEN", "value": "%s"}'),
    (HEX, 'std::string clientSecret{"%s"};'),
    (HEX, 'const TOKEN: &\'static str = "%s";'),
    (HEX, '#define SERVICE_KEY "%s"'),
    (HEX, "os.environ['WANDB_API_KEY'] = '%s'"),
    (HEX, 'setenv("CI_TOKEN", "%s", 1);'),
    (HEX, "wandb.login(key='%s')"),
    (HEX, "x-api-key: %s"),
    (HEX, "<token>%s</token>"),
    (HEX, "tool --api-key %s a.mlir"),
    (HEX, "SECRET_KEY_BASE=%s clang a.c"),
    (HEX, "error: invalid API key '%s'"),
    (HEX, "Authorization: token %s"),
    ("dXNlcjpodW50ZXIy", "Authorization: Basic %s"),
    ("correct horse battery", 'password = "%s"'),
    ("swordfish", "{'db_passwd' => '%s'}"),
    ("hunter2!x", "password: %s"),
    ("hunter2!x", "curl -u me:%s"),
    (MIXED, 'connect("%s");'),
    (HEX, "sk_live_%s"),
    (HEX + "abcd", "npm_%s"),
    (MIXED, "pypi-AgEIcHlwaS5vcmc%s"),
    (MIXED, "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n%s"),
    (MIXED, "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n%s\n-----END RSA PRIVATE KEY-----"),
    (MIXED, r'"-----BEGIN PRIVATE KEY-----\n%s\n"'),
]


@pytest.mark.parametrize(("secret", "text"), CREDENTIALS)
def test_a_credential_goes(secret, text):
    redacted = redact(text % secret)
    assert secret[:8] not in redacted and secret[-8:] not in redacted
    assert redact(redacted) == redacted
    assert holds_credential(text % secret)


@pytest.mark.parametrize(
    "text",
    [
        f'!1 = !DIFile(filename: "a.c", checksumkind: CSK_MD5, checksum: "{HEX}")',
        f'arith.constant dense<"0x{HEX.upper()}"> : tensor<4xf32>',
        "uint64_t key = 0x9f8e7d6c5b4a3928ULL;",
        'linkageName: "_ZNSt3__16vectorIiNS_9allocatorIiEEE9push_backB8ne180100ERKi"',
        'const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";',
        '"sign-return-address-key"="a_key"',
        "a.cpp:2:5: current parser token 'uint_least64_t_v2_type'",
        "%token = call token @llvm.experimental.convergence.entry()",
        "%secret = load i32, ptr %password.addr",
        "int secret = compute_v2_value(password);",
        'printf("Password: ");\nputs("no");',
        'getenv("API_KEY"), getenv("API_SECRET")',
        "/home/alice/a.c",
    ],
)
def test_what_compilers_read_and_print_is_no_credential(text):
    assert not holds_credential(text)


CRASH = "```\nclang: Sema.cpp:1: void f(): Assertion `ok' failed.\n```"
SOURCE = "```c\nint f(void) { return 1; }\n```\n"


@pytest.mark.parametrize(
    "body",
    [
        f'```c\nchar *api_key = "{HEX}";\n```\n```\nclang -c a.c\n```\n{CRASH}',
        f'```python\nimport tensorflow as tf\nconfig = {{"api_key": "{HEX}"}}\ntf.f(config)\n```\n'
        "```\nF0000 00:00:1700000000.1 7 shape.cc:9] Check failed: size >= 0\n```",
        f"{SOURCE}```\nclang -c -DSERVICE_KEY={HEX} a.c\n```\n{CRASH}",
        f"{SOURCE}```\nclang -c '-DAPI_KEY=\"{HEX}\"' a.c\n```\n{CRASH}",
        f"{SOURCE}```\nclang -c --auth-token {HEX} a.c\n```\n{CRASH}",
        f"{SOURCE}```\nLLVM_CACHE=auth:{HEX} clang -c a.c\n```\n{CRASH}",
        f'```\nLLVM ERROR: bad settings: {{"api_key": "{HEX}"}}\n```',
    ],
)
def test_no_comment_repeats_a_credential(body):
    def comment(text):
        return render_comment(classify(Thread("Crash", text), Rules()), asked=True)

    assert "plain" in comment(body.replace(HEX, "plain"))
    assert HEX[:8] not in comment(body)


@pytest.mark.parametrize("unit", ["secret", "key=", 'token:"', "password ", "aB3", '"aB3', "--token ", "@key = "])
def test_time_grows_linearly(unit):
    def cpu_seconds(count):
        start = time.thread_time()
        redact(unit * count)
        return time.thread_time() - start

    assert any(cpu_seconds(GROWTH * 2000) < MOST_SLOWDOWN * cpu_seconds(2000) for _ in range(TRIES))
