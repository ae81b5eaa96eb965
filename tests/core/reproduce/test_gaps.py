import pytest

from bot.core.pipeline import read
from bot.core.reproduce.gaps import Gaps
from bot.core.reproduce.whereabouts import Whence, Whereabouts
from bot.core.rules import Rules
from bot.core.text.thread import Attachment, Thread

LOG = """```
llc: /s/llvm/lib/CodeGen/Widget.cpp:7: void run(): Assertion `size > 0' failed.
PLEASE submit a bug report to https://github.com/llvm/llvm-project/issues/ and include the crash backtrace.
Stack dump:
0.\tProgram arguments: llc a.ll
```
"""
NAMELESS = """```
Stack dump:
0.\tProgram arguments: llc a.ll
 #0 0x000055d0c0de0001 (/usr/bin/llc+0x1001)
 #1 0x00007fd0c0de0002 (/lib/libc.so.6+0x2002)
 #2 0x000055d0c0de0003 (/usr/bin/llc+0x3003)
Segmentation fault
```
"""
INPUT = "```\ndefine void @f() {\n  ret void\n}\n```\n"
ARCHIVE = "https://github.com/user-attachments/files/1/a.zip"
IN_ARCHIVE = Whereabouts("a.ll", Whence.ATTACHED, "a.zip")


def gaps_of(body, **rest):
    return read(Thread("It crashes", body, **rest), Rules()).gaps


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (LOG, Gaps(input=True, version=True)),
        (INPUT + LOG, Gaps(version=True)),
        (f"On 19.1.7.\n{LOG}", Gaps(input=True)),
        (f"At 3f2a9c1d.\n{INPUT}{LOG}", Gaps()),
        (f"Current main.\n{INPUT}{LOG}", Gaps()),
        (f"On trunk. It is at https://example.org/me/case\n{LOG}", Gaps()),
        (f"On trunk. It is at github.com/me/case\n{LOG}", Gaps()),
        (f"On trunk, in run-pass/demo.\n{LOG}", Gaps()),
        (f"On trunk. I cannot share the file.\n{LOG}", Gaps()),
        (f"On trunk. It is closed source.\n{LOG}", Gaps()),
        (f"On trunk. I will post a reduced case.\n{LOG}", Gaps()),
        (f"On trunk, after `cmake -G Ninja ../runtimes`.\n{LOG}", Gaps()),
        (f"On trunk. The line at fault is `x = y / 0;`.\n{LOG}", Gaps()),
        (f"On trunk.\n```\nx = y / 0;\n```\n{LOG}", Gaps()),
        (f"On trunk, since https://github.com/llvm/llvm-project/pull/7\n{LOG}", Gaps(input=True)),
        (f"On trunk.\n{INPUT}{NAMELESS}", Gaps(symbols=True)),
        (f"{ARCHIVE}\n{NAMELESS}", Gaps(unread_files=("a.zip",), whereabouts=(IN_ARCHIVE,))),
        (f"https://godbolt.org/z/abcd1234\n{LOG}", Gaps(unread_explorer_link=True)),
        ("Please add a flag.", Gaps()),
    ],
)
def test_asks_only_for_what_is_nowhere_in_the_thread(body, expected):
    assert gaps_of(body) == expected


def test_nothing_is_asked_where_only_the_title_names_the_failure():
    reading = read(Thread("LLVM ERROR: Unsupported calling convention", "We know why."), Rules())
    assert reading.failure
    assert reading.gaps == Gaps()


def test_an_answer_in_a_comment_closes_the_gap():
    assert gaps_of(LOG, comments=(f"LLVM 19:\n{INPUT}",)) == Gaps()


def test_a_fetched_attachment_is_not_unread():
    attachment = Attachment(ARCHIVE, "a.ll", "define void @f() {\n  ret void\n}")
    assert gaps_of(f"On trunk: {ARCHIVE}\n{LOG}", attachments=(attachment,)) == Gaps()
