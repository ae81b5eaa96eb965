import base64
import hashlib
import json
from dataclasses import replace

import pytest

from bot.core.explorer import inline_attachments, trunk_link
from bot.core.explorer.compilation import MAX_LINK_CHARACTERS
from bot.core.invocation import Invocation
from bot.core.reproducer import Reproducer
from bot.core.text.thread import Thread


def reproducer_of(line, text="int a; // é?>\n", **others):
    tool, *arguments = line.split()
    return Reproducer((Invocation(tool, tuple(arguments)),), {arguments[-1]: text, **others})


@pytest.mark.parametrize(
    ("line", "language", "compiler", "options"),
    [
        ("clang++ -c -O2 -o a.o a.cpp", "c++", "clang_assertions_trunk", "-g0 -O2"),
        ("clang -S -g a.cc", "c++", "clang_assertions_trunk", "-g0 -g"),
        ("clang -fsyntax-only a.c", "c", "cclang_assertions_trunk", "-g0 -Qunused-arguments -fsyntax-only"),
        ("clang++ a.c", "c++", "clang_assertions_trunk", "-g0"),
        ("clang -c a.m", "c++", "clang_assertions_trunk", "-x objective-c -g0"),
        ("clang -cc1 -triple arm -emit-obj a.c", "c", "cclang_assertions_trunk", "-g0 -target arm"),
        ("clang -O1 a.ll", "llvm", "irclang-assertions-trunk", "-g0 -O1"),
        ("llc -an-unlisted-option a.ll", "llvm", "llc-assertions-trunk", "-an-unlisted-option"),
        ("llc -run-pass=greedy a.mir", "llvm", "llc-assertions-trunk", "-x mir -run-pass=greedy"),
        ("opt -S -passes=loop(licm) a.ll", "llvm", "opt-assertions-trunk", "'-passes=loop(licm)'"),
    ],
)
def test_the_link_holds_a_session_on_trunk_with_assertions(line, language, compiler, options):
    site, _, state = trunk_link(reproducer_of(line)).rpartition("/")
    (session,) = json.loads(base64.urlsafe_b64decode(state))["sessions"]
    assert site == "https://godbolt.org/clientstate"
    assert (session["language"], session["source"]) == (language, "int a; // é?>\n")
    assert [(each["id"], each["options"]) for each in session["compilers"]] == [(compiler, options)]


def test_a_long_input_is_deflated():
    text = "".join(f"int variable{number};\n" for number in range(400))
    link = trunk_link(reproducer_of("clang -c a.c", text))
    assert len(link) <= MAX_LINK_CHARACTERS < len(text)
    assert [(each.text, each.command) for each in inline_attachments(Thread("", link))] == [(text, "clang -c -g0")]


PLAIN = reproducer_of("clang -c a.c")
WITHOUT_LINK = {
    "no such build": reproducer_of("mlir-opt a.mlir"),
    "unknown tool": reproducer_of("rustc a.rs"),
    "another driver": reproducer_of("clang --driver-mode=cl a.c"),
    "needs a toolkit": reproducer_of("clang a.cu"),
    "pipe": replace(PLAIN, stages=(*PLAIN.stages, Invocation("llc"))),
    "variable": replace(PLAIN, stages=(replace(PLAIN.stages[0], environment=(("LLVM_X", "1"),)),)),
    "missing file": replace(PLAIN, missing_files=("a.pch",)),
    "no input": replace(PLAIN, files={}),
    "header": reproducer_of("clang a.c", **{"b.h": "int b;\n"}),
    "too long": reproducer_of("clang a.c", "".join(hashlib.sha256(bytes(n)).hexdigest() for n in range(200))),
    "credential": reproducer_of("clang a.c", 'char *api_key = "9f8e7d6c5b4a3928";\n'),
    "home folder": reproducer_of("clang -DROOT=/home/alice a.c"),
}


@pytest.mark.parametrize("name", WITHOUT_LINK)
def test_no_link_is_made_that_would_not_work_or_would_leak(name):
    assert trunk_link(PLAIN)
    assert trunk_link(WITHOUT_LINK[name]) is None
