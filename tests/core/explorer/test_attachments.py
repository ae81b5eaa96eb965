import base64
import json
import re
import zlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.explorer import attachments_of, encodings, inline_attachments
from bot.core.pipeline import read
from bot.core.reproduce import script
from bot.core.rules import Rules
from bot.core.text.thread import Thread

SITE = "https://godbolt.org/"
SOURCE = "char c = 'é'; // aaaaaaaaaaaa!"
COMMAND = "clang++ -S -target riscv64-unknown-linux-gnu -march=rv64gc -mabi=lp64d -O2"
LAYOUT = (
    "g:!((g:!((h:codeEditor,i:(j:1,lang:c%2B%2B,source:'char+c+%3D+!'%C3%A9!'%3B+//+aaaaaaaaaaaa!!')),"
    "(h:compiler,i:(compiler:rv64-clang,j:1,options:'-O2',source:1))),l:'2')),version:4"
)
# `LAYOUT`, through lz-string 1.5's `compressToBase64`.
COMPRESSED = (
    "z:OYLghAFBqRAWIDGB7AJgUwKKoJYBdkAnAGhxAgCsQBGYgGwEMA7URAUgCYAhTr4gZ2QBXQonQgA5IjgNCAakRy2AZgAicsBLYBhZWwCCATk0qucgPT"
    "m5DG7bs2wmgJRPi8JMgC2ABxx10JGQQKD5%2BASCEAG4AbAAsALSIjCzEVLTI3ng4yEz8kvEA8hwSAsKi4tQurnSSxS7EkQH82UwgsUA"
)


def state_of(*compilers, language="c++", source=SOURCE, **more):
    return {"sessions": [{"id": 1, "language": language, "source": source, "compilers": list(compilers), **more}]}


def commands(state):
    return [attachment.command for attachment in attachments_of("url", state)]


def in_text(text):
    return [(each.name, each.text, each.command) for each in inline_attachments(Thread("", "", (text,)))]


def client_state(data):
    return "clientstate/" + base64.urlsafe_b64encode(data).decode()


def panes(*each):
    return f"{SITE}#g:!({','.join(each)}),version:4"


STATE = json.dumps(state_of({"id": "rv64-clang", "options": "-O2"})).encode()


@pytest.mark.parametrize("around", ["{}", "See [this]({}).", "<{}>", "At {}, it fails", '<a href="{}">x</a>'])
@pytest.mark.parametrize(
    "path",
    [
        f"#{LAYOUT}",
        f"e?readOnly=true#{LAYOUT}",
        "#" + LAYOUT.replace("(", "%28").replace(")", "%29").replace("'", "%27").replace(":", "%3A"),
        f"#{COMPRESSED}",
        client_state(STATE),
        client_state(zlib.compress(STATE)).rstrip("="),
        "clientstate/" + base64.b64encode(STATE).decode().replace("=", "%3D"),
    ],
    ids=["layout", "embedded", "escaped", "compressed", "state", "deflated", "standard"],
)
def test_each_form_of_link_gives_its_source_and_command(path, around):
    assert in_text(around.format(SITE + path)) == [("repro.cpp", SOURCE, COMMAND)]


@pytest.mark.parametrize(
    ("language", "compiler", "expected"),
    [
        ("c", {"id": "armv8-cclang-trunk", "options": "-O1"}, "clang -S -target aarch64-linux-gnu -O1"),
        ("objc++", {"id": "objcppclang_trunk"}, "clang++ -S"),
        ("hlsl", {"id": "hlsl_clang_trunk", "options": "-T cs_6_6"}, "clang --driver-mode=dxc -T cs_6_6"),
        ("fortran", {"id": "flangtrunk-fc", "options": "-emit-hlfir"}, "flang -fc1 -S -emit-hlfir"),
        ("llvm", {"id": "opttrunk", "options": "-passes=gvn"}, "opt -S -passes=gvn"),
        ("llvm", {"id": "llctrunk", "overrides": [{"name": "arch", "value": "arm"}]}, "llc -march=arm"),
        ("llvm", {"id": "llctrunk", "filters": {"binaryObject": True}}, "llc -filetype=obj"),
        ("c", {"id": "cclang_trunk", "filters": {"binary": True}}, "clang -c"),
        ("c", {"id": "cclang_trunk", "libs": [{"name": "openssl", "ver": "111"}]}, "clang -S"),
        ("c++", {"id": "gsnapshot", "options": "-O2"}, None),
        (
            "c++",
            {
                "id": "clang_trunk",
                "options": "-std=c++26",
                "overrides": [
                    {"name": "stdver", "value": "c++20"},
                    {"name": "stdlib", "value": "libc++"},
                    {"name": "toolchain", "value": "/opt/gcc"},
                    {"name": "env", "values": [{"name": "A", "value": "1"}]},
                ],
            },
            "clang++ -S -std=c++20 -stdlib=libc++ -std=c++26",
        ),
    ],
)
def test_the_command_is_what_compiler_explorer_ran(language, compiler, expected):
    assert commands(state_of(compiler, language=language)) == [expected]


def test_each_compiler_that_is_as_likely_to_fail_gives_a_command():
    compilers = [{"id": "clang1810"}, *({"id": "clang_trunk", "options": level} for level in ("-O0", "-O2", "-O2"))]
    assert commands(state_of(*compilers)) == ["clang++ -S -O0", "clang++ -S -O2"]


def test_executors_and_compared_compilers_count():
    compiler = {"id": "clang_trunk", "options": "-O1"}
    assert commands(state_of(executors=[{"compiler": compiler}])) == ["clang++ -S -O1"]
    assert commands(state_of(conformanceview={"compilers": [{"compilerId": "clang_trunk"}]})) == ["clang++ -S"]


@pytest.mark.parametrize("owner", ["j:2", "compiler:2"])
def test_a_crash_of_a_tools_pane_gets_that_tools_command(owner):
    link = panes(
        "(h:codeEditor,i:(j:1,lang:c%2B%2B,source:'int+a%3B'))",
        "(h:compiler,i:(compiler:clang_trunk,j:2,options:'-std%3Dc%2B%2B20',source:1))",
        f"(h:tool,i:(args:'-checks%3Dmisc-*',{owner},toolId:clangtidytrunk))",
    )
    thread = Thread("Crash", f"{link}\n```\nclang-tidy: Check.cpp:1: void f(): Assertion `ok' failed.\n```")
    reproducer = read(replace(thread, attachments=inline_attachments(thread)), Rules()).reproducer
    assert script(reproducer).splitlines()[1:] == [
        "int a;",
        "EOF",
        "clang-tidy '-checks=misc-*' --extra-arg=-std=c++20 repro.cpp",
    ]


def test_each_editor_keeps_its_own_compiler():
    link = panes(
        "(h:codeEditor,i:(filename:'1',j:1,lang:___c,source:a%3Db%3B))",
        "(h:codeEditor,i:(j:2,lang:llvm,source:two))",
        "(h:compiler,i:(compiler:llctrunk,filters:(binaryObject:'1'),j:1,source:2))",
        "(h:compiler,i:(compiler:cclang_trunk,filters:(binaryObject:'0'),j:2,source:1))",
    )
    assert in_text(link) == [("repro.c", "a=b;", "clang -c"), ("repro2.ll", "two", "llc")]


def test_a_tree_gives_its_files_under_their_names():
    link = panes(
        "(h:tree,i:(compilerLanguageId:c%2B%2B,j:1,files:!("
        "(content:'int+b%3B',editorId:-1,filename:include/b.h,isIncluded:'0',isMainSource:'1'),"
        "(content:unused,editorId:-1,filename:c.cpp,isIncluded:'1'),"
        "(content:'',editorId:1,filename:a.cpp,isIncluded:'0',isMainSource:'0'))))",
        "(h:codeEditor,i:(filename:a.cpp,j:1,lang:c%2B%2B,source:'%23include+%22b.h%22'))",
        "(h:compiler,i:(compiler:clang_trunk,j:1,options:'-O2',source:'1',tree:1))",
    )
    assert in_text(link) == [("a.cpp", '#include "b.h"', "clang++ -S -O2"), ("b.h", "int b;", None)]


@pytest.mark.parametrize(
    "path",
    [
        f"#{LAYOUT[:90]}",
        f"#{COMPRESSED[:90]}",
        "#g:" + "!(" * 5000,
        client_state(b"[" * 20_000),
        client_state(b"x is no zlib"),
        client_state(zlib.compress(json.dumps(state_of(source="a" * 20_000_000)).encode())),
    ],
    ids=["cut", "cut compressed", "deep", "deep JSON", "damaged", "bomb"],
)
def test_a_bad_link_does_not_spoil_the_next(path):
    assert in_text(f"{SITE}{path} {SITE}#{LAYOUT}") == [("repro.cpp", SOURCE, COMMAND)]


def test_decompression_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(encodings, "MAX_STATE_CHARACTERS", len(LAYOUT) - 1)
    with pytest.raises(ValueError, match="too large"):
        encodings.decode_layout(COMPRESSED)


def test_characters_that_cannot_be_stored_go():
    state = state_of({"id": "opt", "options": "\ud800"}, source="a\0\ud800")
    assert in_text(SITE + client_state(json.dumps(state).encode())) == [("repro.cpp", "a?", "opt -S ?")]


@given(st.data())
def test_any_value_may_have_another_type(data):
    compiler = {
        "id": "clang",
        "overrides": [{"name": "arch", "value": "a"}],
        "tools": [{"id": "clangtidy", "args": []}],
    }
    tree = {"files": [{"isIncluded": True, "filename": "a.c", "content": "a"}], "compilers": [compiler]}
    text = json.dumps({**state_of(compiler), "trees": [tree]})
    key = data.draw(st.sampled_from(list(re.finditer(r'"\w+": ', text))))
    value = data.draw(st.sampled_from(["null", "1", '"a"', "[1, []]", "{}", "true"]))
    state = json.loads(f'{text[: key.end()]}{value}, "was": {text[key.end() :]}')
    assert all(isinstance(each.text, str) and each.text for each in attachments_of("url", state))


@pytest.mark.parametrize(
    ("compiler", "release"),
    [
        ("clang1701", "17"),
        ("clang181assert", "18"),
        ("rv64-clang900", "9"),
        ("clang_p1144", None),
        ("rv64-clang", None),
    ],
)
def test_the_reproducer_knows_the_links_release(compiler, release):
    thread = Thread("", "```\nclang++: Sema.cpp:1: void f(): Assertion `ok' failed.\n```")
    attachments = tuple(attachments_of("url", state_of({"id": compiler})))
    (stage,) = read(replace(thread, attachments=attachments), Rules()).reproducer.stages
    assert (stage.tool, stage.release) == ("clang++", release)
