"""From a report's text to its command. Each case is the smallest report that shows one habit of reporters."""

import pytest

from bot.core.failures import find_failures
from bot.core.reproduce import command_line, find_candidates
from bot.core.reproducer import Contrast
from bot.core.text.document import parse
from bot.core.text.thread import Attachment, Thread

MLIR = "func.func @f() {\n  return\n}\n"
IR = "define void @f() {\n  ret void\n}\n"
C = "int f(int a) {\n  return a;\n}\n"
SCRIPT = "import tensorflow as tf\n\ntf.raw_ops.Fill(dims=[-1], value=0)\n"
EXPLORER_CLANG = (
    "/opt/compiler-explorer/clang-trunk/bin/clang++ -gdwarf-4 -g -o /app/output.s -mllvm --x86-asm-syntax=intel "
    "-fno-verbose-asm -S --gcc-toolchain=/opt/compiler-explorer/gcc-snapshot -fcolor-diagnostics -O2 <source>"
)
CC1 = (
    "/opt/llvm/bin/clang-19 -cc1 -triple aarch64-linux-gnu -emit-obj -disable-free -main-file-name a.c "
    "-mrelocation-model pic -pic-level 2 -target-feature +sve -resource-dir /opt/llvm/lib "
    "-internal-isystem /usr/include -fdebug-compilation-dir=/home/me -O2 -ferror-limit 19 "
    "-o /tmp/a-1f.o -x c /home/me/a.c"
)


def block(text, label=""):
    return f"\n```{label}\n{text.rstrip()}\n```\n"


def log(tool, arguments=None, frame="llvm::Widget::run"):
    lines = [f'{tool}: /src/lib/Widget.cpp:7: void run(): Assertion `size > 0 && "empty widget"\' failed.']
    if arguments:
        lines += ["Stack dump:", f"0.\tProgram arguments: {arguments}"]
    return block("\n".join([*lines, f" #0 0x000055d0c0de0001 {frame}() Widget.cpp:0:0"]))


def candidates_of(body, title="It crashes", **rest):
    document = parse(Thread(title, body, **rest))
    return find_candidates(document, next(iter(find_failures(document)), None))


def reproducer_of(body, title="It crashes", **rest):
    return next((each for each in candidates_of(body, title, **rest)[:1] if not each.guessed), None)


TYPED = {
    "prompt": ("me@box:~/b$ ./bin/opt -S ../t/a.ll", "opt -S a.ll"),
    "prompt with no space": ("$llc -O0 a.ll", "llc -O0 a.ll"),
    "powershell": (r"PS C:\w> .\bin\llc.exe -O1 C:\Users\me\a.ll", "llc -O1 a.ll"),
    "quoted program": (r'"C:\Program Files\LLVM\bin\clang.exe" -c "my file.c"', "clang -c my_file.c"),
    "a script's variables": ('FLAGS="-O1 -mcpu=z17"\nllc ${FLAGS} a.ll', "llc -O1 -mcpu=z17 a.ll"),
    "a blank inside the quotes": ('opt -passes="gvn <file.ll>"', "opt -passes=gvn repro.ll"),
    "a build's variable": ("export LLVM_CC_NAME=afl\nllc a.ll", "llc a.ll"),
    "cmd.exe": (r"D:\b>llc.exe -O1 a.ll", "llc -O1 a.ll"),
    "notebook": ("!llc -O1 a.ll", "llc -O1 a.ll"),
    "a prompt on the right": ("llc -O1 a.ll    \u2714 10:42", "llc -O1 a.ll"),
    "a variable for the tool": ("${MLIR_OPT} --cse a.mlir", "mlir-opt --cse a.mlir"),
    "the system's compiler": ("/usr/bin/c++ -O2 -c a.cpp", "clang++ -O2 -c a.cpp"),
    "a list of paths": ("Command '[PosixPath('/b/llc'), '-O2', PosixPath('/t/a.ll')]' died", "llc -O2 a.ll"),
    "powershell's continuations": ("llc a.ll `\n  -O2", "llc a.ll -O2"),
    "the second prompt": ("  $ llc -O2 \\\n  >   -o a.s a.ll", "llc -O2 a.ll"),
    "curly quotes": ("opt -passes=\u2018loop(licm)\u2019 a.ll", "opt '-passes=loop(licm)' a.ll"),
    "one test of a file": ("pytest -s t/test_a.py::test_b[1-2]", "pytest -s 'test_a.py::test_b[1-2]'"),
    "a tool that reads no text": ("ld.lld --version-script=v", "ld.lld --version-script=v"),
    "own build": ("./clang-bad -O1 a.c", "clang -O1 a.c"),
    "versioned name": ("llc-19 -O1 a.ll -o /tmp/a.s", "llc -O1 a.ll"),
    "continuations": ("llc \\\n  -O2 \\\n  a.ll", "llc -O2 a.ll"),
    "flags on their own lines": ("llc a.ll\n  -O2\n  --mcpu=z17", "llc a.ll -O2 --mcpu=z17"),
    "redirections": ("llc -O2 < a.ll > out.s 2>&1", "llc -O2 a.ll"),
    "standard input by name": ("clang -x c -c - < a.c", "clang -x c -c a.c"),
    "cat into the tool": ("cat dir/a.ll | llc -O2", "llc -O2 a.ll"),
    "a second command": ("llc a.ll && rm -rf b; echo $(id)", "llc a.ll"),
    "a pipe into something else": ("llc a.ll | tee log | sh", "llc a.ll"),
    "a remark": ("llc -O2 a.ll  # boom", "llc -O2 a.ll"),
    "gdb": ("gdb -q --args ./llc -O2 a.ll", "llc -O2 a.ll"),
    "gdb run": ("$ gdb ./bin/llc\n(gdb) run -O2 a.ll", "llc -O2 a.ll"),
    "lldb": ("lldb -- bin/llc -O2 a.ll", "llc -O2 a.ll"),
    "lldb run-args": (
        '(lldb) target create "b/llc"\n(lldb) settings set -- target.run-args  "a.ll" "-O2"',
        "llc a.ll -O2",
    ),
    "ccache": ("ccache /usr/bin/clang++ -I/x -isystem /y -MD -MF a.d -c a.cpp -o a.o", "clang++ -c a.cpp"),
    "cmake co-compile": (
        'cmake -E __run_co_compile --tidy="x" --source=a.cpp -- /usr/bin/clang++ -O1 -c a.cpp',
        "clang++ -O1 -c a.cpp",
    ),
    "bazel": ("bazel run -c opt //compiler/mlir:tf-opt -- --cse /d/a.mlir", "tf-opt --cse a.mlir"),
    "container entry point": (
        "docker run --rm -v /d:/w -u 1 reg.example:5000/t/onnx-mlir:v1 -O3 /w/m.onnx",
        "onnx-mlir -O3 m.onnx",
    ),
    "container over several lines": (
        "docker run \\\n  -v $PWD:/w \\\n  r.example/zdlc:4 \\\n  -O3 m.onnx",
        "zdlc -O3 m.onnx",
    ),
    "container command": ("docker run --rm -it ubuntu:24.04 llc -O3 a.ll", "llc -O3 a.ll"),
    "python list": (
        "subprocess.CalledProcessError: Command '['/b/llc', '-O3', '/t/a b.ll', '-o=/t/a']' returned non-zero",
        "llc -O3 a_b.ll",
    ),
    "python string": ("CalledProcessError: Command '/b/llc -O3 /t/a.ll' died", "llc -O3 a.ll"),
    "iree's envelope": (
        "Invoked with:\n iree-compile /v/lib/iree-compile - --iree-input-type=auto --mlir-print-debuginfo",
        "iree-compile repro.mlir --iree-input-type=auto",
    ),
    "exported variable": (
        'export XLA_FLAGS="--xla_a=1 --xla_b"\nexport HF_TOKEN=x\nrun_hlo_module --platform=CPU a.hlo',
        "XLA_FLAGS='--xla_a=1 --xla_b' run_hlo_module --platform=CPU a.hlo",
    ),
    "variable prefix": ("LD_PRELOAD=/x.so ASAN_OPTIONS=a=1 llc a.ll", "ASAN_OPTIONS=a=1 llc a.ll"),
    "pass parameters": ("opt -passes=simplifycfg<a;no-b> a.ll", "opt '-passes=simplifycfg<a;no-b>' a.ll"),
    "pipeline over lines": (
        'mlir-opt a.mlir --pass-pipeline="builtin.module(\n  cse,\n  inline)"',
        "mlir-opt a.mlir '--pass-pipeline=builtin.module(cse,inline)'",
    ),
    "path in a flag": (
        "opt -load-pass-plugin=/home/me/P.so -passes=p a.ll",
        "opt -load-pass-plugin=P.so -passes=p a.ll",
    ),
    "a blank to fill in": ("llc -O2 <your file>", "llc -O2 repro.ll"),
    "an input with no extension": ("clang -x c /tmp/case -O2", "clang -x c case -O2"),
    "unknown variable": ("clang $CFLAGS -c ${SRC}/a.c", "clang -c a.c"),
    "autocorrected": ("mlir-opt \u2014cse --inline=\u201ca b\u201d a.mlir", "mlir-opt -cse '--inline=a b' a.mlir"),
}


@pytest.mark.parametrize(("typed", "expected"), TYPED.values(), ids=TYPED)
def test_unwraps_a_typed_command(typed, expected):
    tool = next(word for word in expected.replace("' ", "= ").split() if "=" not in word)
    assert command_line(reproducer_of(block(typed) + log(tool))) == expected


PRINTED = {
    "lost quotes": (
        "/b/mlir-opt /t/a.mlir -pass-pipeline=builtin.module(cse, tile{a=1 b=2})",
        "mlir-opt a.mlir '-pass-pipeline=builtin.module(cse, tile{a=1 b=2})'",
    ),
    "its own quotes": ('mlir-opt "--tile=a=1 b=2" a.mlir', "mlir-opt '--tile=a=1 b=2' a.mlir"),
    "compiler explorer": (EXPLORER_CLANG, "clang++ -S -O2 repro.cpp"),
    "cc1": (CC1, "clang -cc1 -triple aarch64-linux-gnu -emit-obj -target-feature +sve -O2 -x c a.c"),
    "windows": (
        r'"C:\\Program Files\\LLVM\\bin\\clang-cl.exe" /c /O2 /FoC:\\b\\a.obj C:\\s\\a.cpp',
        "clang-cl /c /O2 a.cpp",
    ),
    "windows without quotes": (r"C:\Program Files\LLVM\bin\clang.exe -c a.c", "clang -c a.c"),
    "windows paths in flags": (
        r'lld-link "-libpath:C:\\My SDK\\lib" -out:a.exe "-def:C:\\Users\\A B\\a.def" a.obj',
        "lld-link -def:a.def a.obj",
    ),
    "response file": (r"D:\bin\clang-cl.exe @D:\tmp\a.rsp", "clang-cl @a.rsp"),
    "standard input": ("llc -O2", "llc -O2 repro.ll"),
    "unlisted tool": ("/b/widgetc --lower a.mlir", "widgetc --lower a.mlir"),
    "shell text": ("llc a.ll ; id $(id) | sh", "llc a.ll ';' id '|' sh"),
    "build settings": (
        "clang -c a.c -O2 " + " ".join(f"-DX{number} -Wno-x{number}" for number in range(9)),
        "clang -c a.c -O2",
    ),
}


@pytest.mark.parametrize(("printed", "expected"), PRINTED.values(), ids=PRINTED)
def test_cleans_the_tools_own_line(printed, expected):
    assert command_line(reproducer_of(log(expected.split()[0], printed))) == expected


@pytest.mark.parametrize("printed", ["rm -rf a.c", "bash -c a.c", "/bin/curl -o a.c x", "widgetc --help"])
def test_a_program_that_is_no_compiler_is_never_offered(printed):
    assert reproducer_of(log(printed.split()[0].removeprefix("/bin/"), printed)) is None


@pytest.mark.parametrize(
    ("arguments", "frame", "flag", "stays"),
    [
        ("mlir-opt --mlir-print-ir-after-all a.mlir", "mlir::foo::BarOp::print", "--mlir-print-ir-after-all", True),
        ("mlir-opt --mlir-print-ir-after-all a.mlir", "mlir::foo::BarOp::fold", "--mlir-print-ir-after-all", False),
        (EXPLORER_CLANG, "llvm::DwarfUnit::addType", "-g", True),
        (EXPLORER_CLANG, "llvm::SROA::run", "-g", False),
    ],
)
def test_a_flag_stays_if_the_crash_is_in_its_code(arguments, frame, flag, stays):
    assert (flag in reproducer_of(log("x", arguments, frame)).stages[0].arguments) == stays


CHOICES = {
    "the stated command over another run's": (
        "Run `mlir-opt --cse a.mlir`." + log("mlir-opt", "mlir-opt --inline a.mlir"),
        "mlir-opt --cse a.mlir",
    ),
    "the tool's line over a part of it": ("Run `llc a.ll`." + log("llc", "llc -O0 a.ll"), "llc -O0 a.ll"),
    "the driver's line over cc1": (block("$ clang -O2 -c a.c") + log("clang", CC1), "clang -O2 -c a.c"),
    "not the one that works": (block("llc -O2 a.ll # works\nllc -O0 a.ll") + log("llc"), "llc -O0 a.ll"),
    "not one that does not crash": (
        block("llc -O0 a.ll") + "This doesn't crash:" + block("llc -O2 a.ll") + log("llc"),
        "llc -O0 a.ll",
    ),
    "the one whose input has the error": (
        block("iree-opt b.mlir -o a.mlir\niree-compile a.mlir\niree-opt --cse b.mlir")
        + block("a.mlir:1:1: error: 'x.y' op is too big"),
        "iree-compile a.mlir",
    ),
    "the compiler over the script that calls it": (
        block("iree-compile a.mlir\npython run.py") + block("b.mlir:1:1: error: failed to legalize operation 'x.y'"),
        "iree-compile a.mlir",
    ),
    "not a query with a value": (block("llc -O0 a.ll\nllc --version=verbose") + log("llc"), "llc -O0 a.ll"),
    "not the version check": (block("$ llc -O0 a.ll\n$ llc --version") + log("llc"), "llc -O0 a.ll"),
    "not a hint": (block("rustc -O a.rs\nhelp: run `rustc --explain E0252`") + log("rustc"), "rustc -O a.rs"),
    "not the build": (block("ninja llc -j8\nllc -O0 a.ll\napt install llc -y") + log("llc"), "llc -O0 a.ll"),
    "the failing tool": (block("opt -O2 a.ll\nllc -O0 a.ll\nopt -O3 a.ll") + log("llc"), "llc -O0 a.ll"),
    "up to the failing stage": (block("opt -O2 a.ll | llc -O0") + log("opt"), "opt -O2 a.ll"),
    "the whole pipe to it": (block("opt -O2 a.ll | llc -O0 | FileCheck a.ll") + log("llc"), "opt -O2 a.ll | llc -O0"),
    "steps joined by a file": (
        block(C) + block("clang -S -emit-llvm a.c -o a.ll\nllc -O0 a.ll") + log("llc"),
        "clang -S -emit-llvm a.c -o - | llc -O0",
    ),
    "a sentence round it": ("Running llc -O2 -mtriple arm a.ll, it dies." + log("llc"), "llc -O2 -mtriple arm a.ll"),
    "standard input, unfenced": ("Invoked with:\nllc - -O2" + log("llc"), "llc repro.ll -O2"),
    "a link to the input": ("llc [a.ll](https://example.com/a.ll.txt) -O2" + log("llc"), "llc a.ll -O2"),
    "a variable in a sentence": ("Set `LLVM_X=1` and run `llc a.ll`" + log("llc"), "LLVM_X=1 llc a.ll"),
    "not a variable that avoids it": ("Setting `LLVM_X=1` avoids it.\n\nI ran `llc a.ll`" + log("llc"), "llc a.ll"),
    "flags in a list": (
        f"Passes:\n- `--cse`\n- `--inline`{block(MLIR)}{log('mlir-opt')}",
        "mlir-opt --cse --inline repro.mlir",
    ),
    "not a log's advice": (block("note: run with `LLVM_X=1` for more\nllc a.ll") + log("llc"), "llc a.ll"),
    "italics": ("Run llc -O2 *a.ll* now" + log("llc"), "llc -O2 a.ll"),
    "an unknown tool at a prompt": (
        block("$ widgetc --lower a.mlir\na.mlir:1:1: error: failed to legalize operation 'x.y'"),
        "widgetc --lower a.mlir",
    ),
    "bold": ("Run **llc -O2 a.ll** now" + log("llc"), "llc -O2 a.ll"),
    "a RUN line": (
        block(f"// RUN: mlir-opt %s -cse | FileCheck %s\n{MLIR}") + log("mlir-opt"),
        "mlir-opt repro.mlir -cse",
    ),
    "a lit substitution": (block(f"// RUN: %clang_cc1 -verify %s\n{C}") + log("clang"), "clang -cc1 -verify repro.c"),
}


@pytest.mark.parametrize(("body", "expected"), CHOICES.values(), ids=CHOICES)
def test_chooses_the_failing_command(body, expected):
    assert command_line(reproducer_of(body)) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"Fails:{block('llc -O3 a.ll')}{log('llc')}Success:{block('llc -O1 a.ll')}", Contrast(("-O3",), ("-O1",))),
        (block("llc -global-isel a.ll\nllc a.ll # fine") + log("llc"), Contrast(("-global-isel",), ())),
        ("It works with -O0." + log("llc", "llc -O2 a.ll"), Contrast(("-O2",), ("-O0",))),
        ("It does not work with -O0 either." + log("llc", "llc -O2 a.ll"), None),
        (block("llc -O2 a.ll\nllc -O0 b.ll # fine") + log("llc"), None),
    ],
)
def test_notes_what_works(body, expected):
    assert reproducer_of(body).contrast == expected


@pytest.mark.parametrize(
    "wording",
    [
        "Compiled with `{bad}`, works fine with `{good}`.",
        "It crashes with `{bad}` but not with `{good}`.",
        "It works with `{good}` but not with `{bad}`.",
        "It works with `{good}` and fails with `{bad}`.",
        "`{bad}` crashes while `{good}` is fine.",
        "```\n{bad}\n```\ncrashes.\n```\n{good}\n```\nworks fine.",
        "works\n```\n{good}\n```\nfails\n```\n{bad}\n```",
        "```\n{bad}\n```\nThis aborts. To compare, the following is OK\n```\n{good}\n```",
        "- \u274c `{bad}`\n- \u2705 `{good}`",
    ],
)
def test_a_remark_counts_for_the_command_that_it_is_about(wording):
    reproducer = reproducer_of(wording.format(bad="llc -O2 a.ll", good="llc -O0 a.ll") + log("llc"))
    assert (command_line(reproducer), reproducer.contrast) == ("llc -O2 a.ll", Contrast(("-O2",), ("-O0",)))


@pytest.mark.parametrize(
    ("command", "text"),
    [("firtool a.fir", "circuit A :\n  module A :\n"), ("circt-verilog a.sv", "module a(input b);\nendmodule\n")],
)
def test_reads_hardware_languages(command, text):
    tool, name = command.split()
    assert reproducer_of(block(text) + block(command) + log(tool)).files == {name: text}


INPUTS = {
    "a mislabelled fence": (block(MLIR, "llvm") + log("mlir-opt", "mlir-opt /t/a.mlir"), {"a.mlir": MLIR}),
    "the tool's own language": (block(C) + block(IR) + log("llc", "llc <source>"), {"repro.ll": IR}),
    "text for bitcode": (block(IR) + log("llc", "llc a.bc"), {"repro.ll": IR}),
    "by name": (f"a.c:{block('int a;')}b.c:{block(C)}" + log("clang", "clang -c b.c"), {"b.c": C}),
    "the reduced one": (f"{block('int a;')}Reduced:{block(C)}" + log("clang", "clang -c a.c"), {"a.c": C}),
    "not the compiler's own code": (
        block("auto *a = dyn_cast<A>(b);") + block(C) + log("clang", "clang a.c"),
        {"a.c": C},
    ),
    "not a version": (block("rustc 1.2.0 (0a0b0c0 2015-01-01)", "rust") + block("rustc a.rs") + log("rustc"), {}),
    "dots that are Python": (
        block(f"{SCRIPT}try:\n  f()\nexcept:\n  ...") + block("python a.py") + log("python"),
        {"a.py": f"{SCRIPT}try:\n  f()\nexcept:\n  ...\n"},
    ),
    "not JSON": (block('{\n  "version": 3\n}') + log("clang", "clang a.c"), {}),
    "not a library's header": (block("#include <big/all.h>") + block(C) + log("clang", "clang a.c"), {"a.c": C}),
    "not a patch": (block("--- a/x.c\n+++ b/x.c\n+int a;") + log("clang", "clang a.c"), {}),
    "not an excerpt": (block("define void @f() {\n...\n}") + log("llc", "llc a.ll"), {}),
    "not one op": (block("%0 = arith.addi %a, %b : i32") + log("mlir-opt", "mlir-opt a.mlir"), {}),
    "not text for a model": (block(MLIR) + log("onnx-mlir", "onnx-mlir m.onnx"), {}),
    "cat": (block(f"$ cat a.c\n{C}$ clang -c a.c") + log("clang"), {"a.c": C}),
    "its name as a first line": (block(f"a.c:\n{C}") + log("clang", "clang -c a.c"), {"a.c": C}),
    "here-document": (block(f"cat > a.ll <<'END'\n{IR}END\nllc a.ll") + log("llc"), {"a.ll": IR}),
    "echo": (block("echo 'int a;' | clang -x c -c -") + log("clang"), {"repro.c": "int a;\n"}),
    "above its command": (block(f"{IR}\nllc -O0 a.ll") + log("llc"), {"a.ll": IR}),
    "below its command": (block(f"$ llc -O0 a.ll\n{IR}") + log("llc"), {"a.ll": IR}),
    "no fence": (f"IR:\n\n{IR}\nNeeds -O0.\n" + log("llc", "llc a.ll"), {"a.ll": IR}),
    "with its header": (
        f"b.h:{block('int b;')}a.c:" + block('#include "b.h"') + log("clang", "clang -c a.c"),
        {"a.c": '#include "b.h"\n', "b.h": "int b;\n"},
    ),
    "a name that climbs": (block(IR) + log("llc", "llc ../../.hidden.ll"), {"_hidden.ll": IR}),
}


@pytest.mark.parametrize(("body", "expected"), INPUTS.values(), ids=INPUTS)
def test_pairs_the_command_with_its_input(body, expected):
    reproducer = reproducer_of(body)
    assert reproducer.files == expected
    assert bool(reproducer.missing_files) == (not expected)


def test_a_pasted_page_adds_nothing_to_the_input():
    text = "func.func @f() { %0 = a.b\n  return }\n"
    page = f"Run mlir-opt --cse a.mlir\n{text}\n@someone added the bug label\n"
    assert reproducer_of(page + log("mlir-opt")).files == {"a.mlir": text}


def test_a_report_about_clangd_gets_no_compiler_command():
    assert reproducer_of(f"With clang 19:{block(C)}{block('LLVM ERROR: out of memory')}", "clangd dies") is None


def test_rustdoc_may_be_what_fails_as_rustc():
    assert command_line(reproducer_of(block("$ rustc a.rs\n$ rustdoc b.rs") + log("rustc"))) == "rustdoc b.rs"


def test_a_crash_of_the_debugger_gets_no_compiler_command():
    assert reproducer_of(block(C) + block("clang -g a.c") + log("lldb", frame="lldb_private::Value::Read")) is None


def test_a_numbered_step_may_say_that_its_command_works():
    steps = "1) This works and prints the table.\n$ llc a.ll\n2) Then I run it again.\n$ llc b.ll\n"
    assert command_line(reproducer_of(log("llc") + steps)) == "llc b.ll"


def test_a_precompiled_header_counts_as_missing():
    assert reproducer_of(block(C) + log("clang", "clang -include-pch /b/all.pch -c a.c")).missing_files == ("all.pch",)


def test_cc1_goes_through_the_driver_if_the_input_needs_system_headers():
    reproducer = reproducer_of(block(f"#include <stdio.h>\n{C}") + log("clang", CC1))
    assert command_line(reproducer) == (
        "clang -target aarch64-linux-gnu -c -Xclang -target-feature -Xclang +sve -O2 -x c a.c"
    )


def test_an_attached_crash_script_gives_the_command():
    text = (
        '# Crash reproducer\n# Driver args: "-O2" "-I" "/x" "-c" "/s/a.c" "-o" "a.o"\n "/b/clang" "-cc1" "-O2" "a-1f.c"'
    )
    attachments = (Attachment("u", "a-1f.sh", text), Attachment("u", "a-1f.c", C))
    reproducer = reproducer_of(log("clang"), attachments=attachments)
    assert (command_line(reproducer), reproducer.files) == ("clang -O2 -c a.c", {"a.c": C})


LIT = """******************** TEST 'LLVM :: CodeGen/X86/add.ll' FAILED ********************
{}
/w/llvm/test/CodeGen/X86/add.ll:5:10: error: CHECK: expected string not found in input
"""
RUN = "/w/b/bin/llc -O2 < /w/llvm/test/CodeGen/X86/add.ll | /w/b/bin/FileCheck /w/llvm/test/CodeGen/X86/add.ll"


@pytest.mark.parametrize(
    "echo",
    [
        f": 'RUN: at line 1';   {RUN}",
        f"RUN: at line 1: {RUN}\n+ /w/b/bin/llc -O2\n+ /w/b/bin/FileCheck /w/llvm/test/CodeGen/X86/add.ll",
        f"# RUN: at line 1\n{RUN}\n# executed command: /w/b/bin/llc -O2",
    ],
)
def test_a_lit_failure_names_the_test_in_the_tree(echo):
    reproducer = reproducer_of(block(IR) + block(LIT.format(echo)))
    assert reproducer.test == "llvm/test/CodeGen/X86/add.ll"
    assert command_line(reproducer) == f"llc -O2 {reproducer.test} | FileCheck {reproducer.test}"


ASSEMBLED = {
    "flags in the title": ("[MLIR] `--cse` asserts", block(MLIR) + log("mlir-opt"), "mlir-opt --cse repro.mlir"),
    "flags in a sentence": (
        "Crash",
        "With `-O2 -march=rv64gc` it fails, but -O1 is fine." + block(C) + log("clang"),
        "clang -c -O2 -march=rv64gc repro.c --target=riscv64-linux-gnu",
    ),
    "a level without its dash": ("Crash", "Compiled at O2:" + block(C) + log("clang"), "clang -c -O2 repro.c"),
    "a tool that only parses": ("Crash", block(MLIR) + log("mlir-opt"), "mlir-opt repro.mlir"),
    "a frontend line cut short": (
        "Crash at -O2",
        block(C) + log("clang", "clang -cc1 -emit-obj -disable-free -main-file-na"),
        "clang -c -O2 repro.c",
    ),
    "a failure in debug information": (
        "Crash",
        block(C) + log("clang", frame="llvm::DwarfDebug::endModule"),
        "clang -c -g repro.c",
    ),
    "a private name for clang": ("Crash", block(C) + log("xclang"), "clang -c repro.c"),
    "another program's flag": ("Crash", "See `uname --all`." + block(C) + log("clang"), "clang -c repro.c"),
    "a word like a level": ("Crash", "My Os is Linux." + block(C) + log("clang"), "clang -c repro.c"),
    "a flag that avoids it": ("Crash", "Only without -g." + block(C) + log("clang"), "clang -c repro.c"),
    "mlir's crash reproducer": (
        "Kernel fails in triton",
        block(
            f"{MLIR}{{-#\n  external_resources: {{\n    mlir_reproducer: {{\n"
            '      pipeline: "builtin.module(a{n=2}, cse)"'
            "\n    }\n  }\n#-}"
        )
        + log("python"),
        "triton-opt '--pass-pipeline=builtin.module(a{n=2}, cse)' repro.mlir",
    ),
}


@pytest.mark.parametrize(("title", "body", "expected"), ASSEMBLED.values(), ids=ASSEMBLED)
def test_assembles_a_command_and_says_so(title, body, expected):
    reproducer = reproducer_of(body, title)
    assert (command_line(reproducer), reproducer.assembled) == (expected, True)


@pytest.mark.parametrize(
    "body",
    [
        log("llc"),
        "I built with --fast." + log("llc"),
        block(IR) + log("opt"),
        block(f"#pragma omp declare simd\n{C}") + log("clang"),
        block("template <class T>\nconcept C = true;") + log("clang"),
    ],
    ids=["no flags or input", "another program's flag", "no passes", "a needed flag is not named", "nor a standard"],
)
def test_offers_nothing_that_cannot_fail(body):
    assert reproducer_of(body) is None


def test_a_python_script_is_its_own_reproducer():
    failure = block("F0000 00:00:1700000000.1 7 shape.cc:9] Check failed: size >= 0")
    reproducer = reproducer_of(block("export TF_XLA_FLAGS=--a") + block(SCRIPT, "shell") + failure)
    assert (command_line(reproducer), reproducer.files) == ("TF_XLA_FLAGS=--a python repro.py", {"repro.py": SCRIPT})


def test_without_a_failure_only_a_plain_command_counts():
    assert command_line(reproducer_of("Why is `opt -O2 a.ll` slow?")) == "opt -O2 a.ll"
    assert reproducer_of("Could clang vectorise this at -O2?" + block(C)) is None
