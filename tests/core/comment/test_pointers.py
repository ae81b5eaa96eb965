"""An input that the thread does not show, but that is to be had, is pointed to and not asked for."""

import pytest

from bot.core.comment import render_comment
from bot.core.pipeline import Verdict
from tests.core.reproduce.test_find import block
from tests.core.test_model_compilers import assertion, reading_of

FILES = "https://github.com/user-attachments/files/1"


def comment_on(remark, path="net.onnx"):
    command = block(f"$ onnx-mlir -O3 {path}") if path else ""
    return render_comment(Verdict(reading_of(f"On 0.5.1. {remark}\n{command}{assertion()}"), ()), asked=True)


POINTERS = {
    "a packed copy": (f"{FILES}/net.onnx.zip", "net.onnx", "`net.onnx` is attached, as `net.onnx.zip` (not read)."),
    "some archive": (f"{FILES}/log.txt {FILES}/case.zip", "net.onnx", "see the attached `case.zip` (not read)."),
    "an attachment whose link was lost": ("I have attached net.tar.gz.", "net.onnx", "is attached, as `net.tar.gz`."),
    "a crash file": (f"{FILES}/net-0a-script.txt {FILES}/net-0a.txt", "net.onnx", "see the attached `net-0a.txt`"),
    "a link": ("Get https://example.org/m/net.onnx first.", "net.onnx", "The thread links to `net.onnx`."),
    "a script's output": ("Run `python3 tools/net.py -o out/net.onnx`.", "net.onnx", "is made by `net.py`"),
    "a pasted script": (block("import onnx\nonnx.save(m, 'net.onnx')"), "net.onnx", "by the script in the thread."),
    "a name from the model zoo": ("", "m/squeezenet1.0-9.onnx", "`squeezenet1.0-9.onnx` in the ONNX model zoo."),
    "a named collection": ("It is whisper-tiny from HuggingFace.", "net.onnx", "`net.onnx` in Hugging Face."),
    "a checkout": ("", "/home/ada/onnx-mlir/test/mlir/onnx/a.mlir", "in the source tree, at `test/mlir/onnx/a.mlir`."),
    "a relative path in the tree": ("", "../docs/mnist_example/m.onnx", "at `docs/mnist_example/m.onnx`."),
}


@pytest.mark.parametrize(("remark", "path", "pointer"), POINTERS.values(), ids=POINTERS)
def test_points_to_an_input_that_is_to_be_had(remark, path, pointer):
    comment = comment_on(remark, path)
    assert pointer in comment
    assert not any(words in comment for words in ("Missing", "does not contain", "ada"))


def test_an_attachment_is_named_once():
    comment = comment_on(f"{FILES}/log.txt {FILES}/case.zip")
    assert comment.count("case.zip") == 1
    assert "The attachment `log.txt` was not read." in comment


@pytest.mark.parametrize(
    "remark",
    ["The model is bidaf-9.onnx.", "See the attached m.mlir.", "First `python gen.py > m.mlir`, then compile it."],
)
def test_does_not_ask_where_there_is_no_command_either(remark):
    assert "Missing" not in comment_on(remark, path=None)


@pytest.mark.parametrize(
    ("remark", "path"),
    [
        ("I have not attached net.onnx.", "net.onnx"),
        ("I check it with `python check.py net.onnx`.", "net.onnx"),
        ("", "resnet_of_mine.onnx"),
        ("", "/data/examples/mine/net.onnx"),
    ],
)
def test_still_asks_for_an_input_that_is_nowhere(remark, path):
    assert "could you add the input" in comment_on(remark, path)


def test_asks_only_for_the_file_that_is_nowhere():
    body = "On 0.5.1." + block("$ python utils/RunONNXModel.py --model net.onnx\nSegmentation fault")
    comment = render_comment(Verdict(reading_of(body), ()))
    assert "at `utils/RunONNXModel.py`" in comment
    assert "the input (`net.onnx`" in comment
