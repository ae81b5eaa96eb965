import pytest

from bot.core.failures import read_output
from bot.core.failures.signature import SIGNATURE_VERSION

CAST = 'isa<To>(Val) && "cast<Ty>() argument of incompatible type!"'
GCC_CAST = f"opt: /a/Casting.h:566: auto llvm::cast(From&) [with To = A]: Assertion `{CAST}' failed.\n"
SHAPE_CHECK = "2024-01-01 00:00:01.1: F tensorflow/core/kernels/demo.cc:45] Check failed: rank == dims() "


def trace(*functions):
    return "".join(
        f"#{depth} 0x00005600000010{depth:02x} {name}(int) A.cpp:0:0\n" for depth, name in enumerate(functions)
    )


def nameless(base, *offsets):
    frames = (f"#{depth} {base + offset:#018x} (/bin/opt+{offset:#x})\n" for depth, offset in enumerate(offsets))
    return "Stack dump:\n" + "".join(frames)


# Each bug, as it shows on different builds.
BUGS = {
    "assertion": [
        'opt: /a/llvm/lib/Demo.cpp:3: void {anonymous}::Demo::run(): Assertion `N > 1 && "empty"\' failed.',
        'opt: ../Demo.cpp:9: void (anonymous namespace)::Demo::run(): Assertion `N > 1 && "empty"\' failed.',
        'Assertion failed: (N > 1 && "empty"), function run, file Demo.cpp, line 4.',
        'Assertion failed: N > 1 && "empty" (/b/Demo.cpp: run: 5)',
        'Assertion failed: N > 1 && "empty", file C:\\llvm\\lib\\Demo.cpp, line 6\n' + trace("Demo::run"),
    ],
    "the same words in another function": [
        'opt: /a/llvm/lib/Demo.cpp:70: void Demo::stop(): Assertion `N > 1 && "empty"\' failed.',
    ],
    "reworded condition": [
        'opt: /a/Demo.cpp:3: void f(): Assertion `A.ok() && "the plan must have an exit block"\' failed.',
        'opt: /a/Plan.cpp:8: void g(): Assertion `isOk(A) && "the plan must " "have an exit block"\' failed.',
        'Assertion `A.ok() && "the plan must have an exit block"\' failed.',
    ],
    "bad cast in fold": [
        GCC_CAST + trace("Demo::fold", "Demo::run"),
        GCC_CAST.replace("<To>", "<X>") + trace("abort", "llvm::cast<A>", "(anonymous namespace)::Demo::fold"),
        f"Assertion failed: ({CAST}), function cast, file Casting.h, line 1.\n"
        "0  opt 0x0000000100001000 Demo::fold() + 4",
    ],
    "bad cast in print": [GCC_CAST + trace("Demo::print", "Demo::run")],
    "bad cast with no trace": [GCC_CAST, GCC_CAST.replace("[with To", "[To")],
    "another bad cast with no trace": [GCC_CAST.replace("To = A", "To = B")],
    "op erased by one pass": [
        "LLVM ERROR: operation destroyed but still has uses\n" + trace("mlir::Operation::erase", "fuse")
    ],
    "op erased by another": [
        "LLVM ERROR: operation destroyed but still has uses\n" + trace("mlir::Operation::erase", "peel")
    ],
    "segfault": [
        trace("SignalHandler", "Demo::fold", "Demo::run", "a"),
        "#0  0x0000550000001000 in llvm::SmallVector<int>::size (this=0x0) at S.h:1\n"
        "#1  Demo::fold (this=0x0) at A.cpp:1\n#2  0x0000550000002000 in Demo::run () at A.cpp:2",
    ],
    "stripped segfault": [nameless(0x560000000000, 0x10, 0x20), nameless(0x570000000000, 0x10, 0x20)],
    "another stripped segfault": [nameless(0x560000000000, 0x18, 0x20)],
    "stack overflow": [trace("leaf", *"abc" * 20), trace(*"cab" * 20)],
    "stripped stack overflow": [nameless(0x560000000000, *[1, 2] * 30), nameless(0x560000000000, 9, *[2, 1] * 30)],
    "cannot select": [
        "LLVM ERROR: Cannot select: t9: f32 = fdemo t2",
        "fatal error: error in backend: Cannot select: 0x55aa000e4500: f32 = fdemo 0x55aa000e4490, Constant:i32<1>",
    ],
    "cannot select another type": ["LLVM ERROR: Cannot select: t9: f64 = fdemo t2"],
    "cannot select an intrinsic": ["LLVM ERROR: Cannot select: intrinsic %llvm.demo.add"],
    "cannot select another intrinsic": ["LLVM ERROR: Cannot select: intrinsic %llvm.demo.sub"],
    "reworded advice": [
        "LLVM ERROR: Building op `demo.dim` but it isn't registered in this MLIRContext: load the dialect",
        "LLVM ERROR: Building op `demo.dim` but it isn't known in this MLIRContext: the dialect may not be loaded",
    ],
    "legalization": [
        "a.mlir:1:1: error: failed to legalize operation 'demo.pad' that was explicitly marked illegal",
        "failed to legalize operation 'demo.pad'",
    ],
    "legalization of another op": ["failed to legalize operation 'demo.crop'"],
    "verifier": [
        "a.mlir:1:1: error: 'demo.pad' op expected 2 sizes for 'tensor<2x3xf32>'",
        "error: loc(\"b\":4:4): 'demo.pad' op expected 3 sizes for 'tensor<?x4x4xi8>'",
    ],
    "check": [SHAPE_CHECK + "(1 vs. 3)Asking for 1", SHAPE_CHECK + "(2 vs. 0)Asking for 2"],
    "rustc": [
        "a.rs:1:1: 1:2 error: internal compiler error: no type for node 14: `Foo`",
        "error: internal compiler error: no type for node 7u32: `Bar<T>`",
    ],
}


def signature_of(log):
    return read_output(log)[0].signature


@pytest.mark.parametrize("bug", BUGS)
def test_one_bug_has_one_signature(bug):
    assert [signature_of(log) for log in BUGS[bug]] == [signature_of(BUGS[bug][0])] * len(BUGS[bug])


def test_different_bugs_have_different_signatures():
    assert list({signature_of(logs[0]): bug for bug, logs in BUGS.items()}.values()) == list(BUGS)


def test_a_signature_carries_its_version():
    assert signature_of(GCC_CAST).startswith(f"v{SIGNATURE_VERSION}:assertion:")
