"""Whatever token of a report is repeated, reading it and writing the comment take time in proportion to its length."""

import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.cli.explain import classify
from bot.core.comment import render_comment
from bot.core.rules import Rules
from bot.core.text.thread import Thread

# The first line of each is its title.
REPORTS = {
    "typed command": """llc crashes at -O2
```llvm
define i32 @f(ptr %p) {
  ret i32 0
}
```
```
$ export LLVM_X=1
$ cat a.ll | opt -passes='loop(licm),gvn<pre>' -S | llc -O0 # works
$ llc -O2 - -mtriple x86_64 -o /tmp/a.s $FLAGS 2>&1
LLVM ERROR: Cannot select: t5: i32 = add t1, t2
```
""",
    "program arguments": """[clang] Assertion in Sema
a.cpp:
```c++
#include "b.h"
template <class T> int f(T a) { return a; }
```
```
clang-19: /src/clang/lib/Sema/Sema.cpp:7: void clang::Sema::f(T *) [T = int]: Assertion `isa<X>(a) && "bad"' failed.
Stack dump:
0.\tProgram arguments: /b/clang-19 -cc1 -triple arm -main-file-name a.cpp -DA=1 -I/x -target-feature +neon a.cpp
1.\ta.cpp:2:5: current parser token ';'
 #0 0x000055d0c0de0001 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/b/clang-19+0x1a2b)
 #1 0x000055d0c0de0002 clang::Sema::f<int>(clang::Expr*) const /src/clang/lib/Sema/Sema.cpp:7:3
 #2 0x000055d0c0de0003 _ZN5clang6Parser5parseEv
```
""",
    "prose": """[MLIR] `--cse` segfaults
Running mlir-opt --cse --pass-pipeline=builtin.module(inline{a=1}) a.mlir crashes, but **works** with `-O0`, see #12.
> Version 19.1.0 (commit 0a1b2c3d4e), on me@box.example.com: https://godbolt.org/z/abcdef &lt;br&gt;

func.func @f(%a: i32) {
  %0 = arith.addi %a, %a : i32
}

<details><pre>
a.mlir:2:8: error: failed to legalize operation 'arith.addi' that was explicitly marked illegal
Segmentation fault (core dumped)
</pre></details>
""",
    "traces": """Abort in tf.raw_ops.Fill
~~~python
import tensorflow as tf
tf.raw_ops.Fill(dims=[-1], value=0)
~~~

    F0000 00:00:1700000000.1 7 shape.cc:9] Check failed: size >= 0 (-1 vs. 0)
    Traceback (most recent call last):
      File "/home/me/a.py", line 2, in <module>
    subprocess.CalledProcessError: Command '['/b/llc', '-O3', 'a.ll']' died with <Signals.SIGSEGV: 11>.

```
==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x6020 at pc 0x55d0
    #0 0x55d0c0de0001 in mlir::Op::fold() /src/Op.cpp:3:1
thread 'rustc' panicked at 'index out of bounds', src/librustc/ty.rs:12
```
""",
    "lit": """Test fails
```
******************** TEST 'LLVM :: CodeGen/X86/add.ll' FAILED ********************
RUN: at line 1: /b/llc < /w/llvm/test/CodeGen/X86/add.ll | /b/FileCheck /w/llvm/test/CodeGen/X86/add.ll
# | /w/llvm/test/CodeGen/X86/add.ll:5:10: error: CHECK: expected string not found in input
```
""",
}

# A line, a word, or a word's part; and the space after it.
TOKENS = (r"(.+)(\n*)", r"(\S+)(\s*)", r"(\w+|\W)(\s*)")
SMALL, GROWTH = 4_000, 8  # Characters. The larger size is below the bounds at which reading stops.
MOST_SLOWDOWN = 3 * GROWTH  # Linear time gives at most GROWTH, and quadratic time nearly its square.
NEGLIGIBLE_SECONDS = 0.05
TRIES = 4


def repeats_in(report):
    """Each place at which a token can be repeated, and the text to repeat."""
    tokens = (token for pattern in TOKENS for token in re.finditer(pattern, report))
    return sorted({(token.start(), unit) for token in tokens for unit in (token[0], token[1])})


def cpu_seconds(report, position, unit, count):
    """Of this thread alone, so that neither other processes nor other threads count."""
    title, _, body = (report[:position] + unit * count + report[position:]).partition("\n")
    start = time.thread_time()
    render_comment(classify(Thread(title, body), Rules()), asked=True)
    return time.thread_time() - start


def grows_linearly(report, position, unit, size=SMALL):
    """Noise only adds time, so one quick try proves it. Each try has another count, so that no cache answers it."""
    for count in range(size // len(unit) + 1, size // len(unit) + 1 + TRIES):
        large = cpu_seconds(report, position, unit, GROWTH * count)
        if large < NEGLIGIBLE_SECONDS or large < MOST_SLOWDOWN * cpu_seconds(report, position, unit, count):
            return True
    return False


@pytest.mark.parametrize("name", REPORTS)
@settings(max_examples=25)
@given(data=st.data())
def test_any_token_may_be_repeated(name, data):
    position, unit = data.draw(st.sampled_from(repeats_in(REPORTS[name])))
    assert grows_linearly(REPORTS[name], position, unit)


# A report, the text before the repeats, and what is repeated.
HARD_CASES = [
    ("typed command", "llc -O2 ", "- "),
    ("typed command", "gvn<pre>", "' "),
    ("program arguments", "Program ", "arguments: "),
]


@pytest.mark.parametrize(("name", "before", "unit"), HARD_CASES)
def test_a_token_that_invites_quadratic_time_may_be_repeated(name, before, unit):
    assert grows_linearly(REPORTS[name], REPORTS[name].index(before) + len(before), unit)
