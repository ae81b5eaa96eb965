"""The pasted block, run by a real shell against a stand-in tool that records what it was given."""

import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.invocation import Invocation
from bot.core.reproduce import command_line, script
from bot.core.reproducer import Reproducer
from tests.support import needs
from tests.support.hostile import hostile_text

RECORDER = """mlir-opt() { printf '%s\\0' "$XLA_FLAGS" "$@"; }\n"""


def paste(block):
    """The words that the tool received, and every file that exists afterwards."""
    with tempfile.TemporaryDirectory() as outer:
        folder = Path(outer, "work")
        folder.mkdir()
        run = subprocess.run(
            [needs.program("bash")], input=(RECORDER + block).encode(), cwd=folder, capture_output=True
        )
        assert (run.returncode, run.stderr) == (0, b"")
        files = {str(path.relative_to(outer)): path.read_bytes() for path in Path(outer).rglob("*") if path.is_file()}
        return run.stdout.decode().split("\0")[:-1], files


def visible(text):
    return "".join(character for character in text if character.isprintable() and not character.isspace())


def test_writes_the_input_and_passes_the_arguments_exactly():
    arguments = ("a.mlir", "--pass-pipeline=builtin.module(cse, tile{sizes=1,2 name='x'})", "-passes=a<b;c>")
    source = 'func.func @f() {\n\t"x.y"() {a = "$HOME `id` \\0A"} : () -> ()\nEOF\n}\n'
    reproducer = Reproducer((Invocation("mlir-opt", arguments, (("XLA_FLAGS", "--a --b"),)),), {"a.mlir": source})
    assert paste(script(reproducer)) == (["--a --b", *arguments], {"work/a.mlir": source.encode()})


@given(st.lists(hostile_text, max_size=3), hostile_text, hostile_text, hostile_text)
def test_no_text_becomes_a_command_or_leaves_the_folder(arguments, variable, name, source):
    reproducer = Reproducer((Invocation("mlir-opt", tuple(arguments), (("XLA_FLAGS", variable),)),), {name: source})
    words, files = paste(script(reproducer))
    assert list(map(visible, words)) == list(map(visible, [variable, *arguments]))
    [(path, content)] = files.items()
    assert Path(path).parent == Path("work")
    assert not Path(path).name.startswith((".", "-"))
    assert visible(content.decode()) == visible(source)
    assert "\n" not in command_line(reproducer)


@pytest.mark.parametrize("line", ["EOF", "E\tOF", "E\x01OF"])
def test_the_delimiter_survives_a_terminal_that_eats_control_characters(line):
    block = script(Reproducer((Invocation("mlir-opt"),), {"a.mlir": f"{line}\ntouch pwned\n"}))
    assert list(paste(block.replace("\t", ""))[1]) == ["work/a.mlir"]


def test_a_pipe_is_one_line():
    stages = (Invocation("opt", ("-S", "a.ll")), Invocation("llc", ("-O2",)))
    assert command_line(Reproducer(stages)) == "opt -S a.ll | llc -O2"
