"""Whole reports on onnx-mlir and its neighbours, each with one habit that such reports have."""

import pytest

from bot.core.pipeline import read
from bot.core.reproduce import command_line
from bot.core.rules import Rules
from bot.core.text.thread import Thread
from tests.core.reproduce.test_find import block

TILE = "src/Conversion/ONNXToKrnl/Tensor/Tile.cpp"
CONTAINERS = "/llvm/include/llvm/ADT/SmallVector.h"


def assertion(tool="onnx-mlir", file=TILE, function="void lower()", arguments=None):
    stack = f"\nStack dump:\n0.\tProgram arguments: {arguments}" if arguments else ""
    return block(f"{tool}: /w/onnx-mlir/{file}:12: {function}: Assertion `count > 0' failed.{stack}")


def illegal(op):
    return block(f"error: failed to legalize operation '{op}'")


def traceback(call, error, file="serve.py"):
    return block(f'Traceback (most recent call last):\n  File "{file}", line 9, in <module>\n    {call}\n{error}')


def wrapped(text, width):
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))


def reading_of(body, title="It fails"):
    return read(Thread(title, body), Rules())


FAILURES = {
    "a compiled model's signal": (
        "I link the output of onnx-mlir to my driver." + block("$ ./classify cat.png\nSegmentation fault"),
        "Segmentation fault",
    ),
    "a signal under the Python runtime": (
        "With PyRuntime:" + block("$ python3 serve.py\nBus error (core dumped)"),
        "Bus error",
    ),
    "an exception from a call of the runtime": (
        traceback("s = OMExecutionSession('m.so')", "ValueError: no such tag"),
        "ValueError: no such tag",
    ),
    "a native exception in a report on the runtime": (
        "onnx-mlir made `m.so`." + traceback("y = model.run([x])", "RuntimeError: Wrong number of input tensors"),
        "RuntimeError: Wrong number of input tensors",
    ),
    "the reporter's own exception": ("I use PyRuntime." + traceback("y = outputs[3]", "IndexError: range"), None),
    "another package's exception": (
        "For PyRuntime." + traceback("f(x)", "RuntimeError: no trace", "/v/site-packages/torch/jit.py"),
        None,
    ),
    "the first of a row of errors": (
        block("error: Axis is out of bounds\nerror: shape inference failed"),
        "Axis is out of bounds",
    ),
    "an error that leads to an illegal op": (
        block("error: Pads must be constant\nerror: failed to legalize operation 'onnx.Pad'"),
        "Pads must be constant",
    ),
    "a row of errors that are not MLIR's": (block("error: no input files\nerror: build stopped"), None),
    "a word wrapped in a macOS assertion": (
        block("Assertion fai\nled: (n > 0), function f, file Tile.cpp, line 3."),
        "n > 0",
    ),
    "a wrap before the quote": (block("triton-opt: /t/lib/A.cpp:3: void f(): Assertion\n`n > 0' failed."), "n > 0"),
}


@pytest.mark.parametrize(("body", "message"), FAILURES.values(), ids=FAILURES)
def test_failure(body, message):
    failure = reading_of(body).failure
    assert (failure and failure.message) == message


@pytest.mark.parametrize("width", [42, 43, 44, 84, 85, 86, 87, 88, 89, 90])
def test_a_wrapped_assertion_keeps_its_place(width):
    line = "python3: /work/triton/lib/Analysis/Membar.cpp:41: void mlir::Membar::update(int): Assertion `n > 0' failed."
    failure = reading_of(block(wrapped(line, width))).failure
    assert (failure.message, failure.file) == ("n > 0", "lib/Analysis/Membar.cpp")
    assert failure.frames[0].function == "mlir::Membar::update"


PRINTED = assertion("onnx-mlir-opt", arguments="onnx-mlir-opt --decompose-onnx t.mlir")
EXPORT = "import torch\n\ntorch.onnx.export(torch.nn.ReLU(), torch.ones(2), 'relu.onnx')"
COMMANDS = {
    "the trace's own, and an aside before it": (
        "I noticed that `onnx-mlir-opt --cse t.mlir` also crashes, in another way." + PRINTED,
        "onnx-mlir-opt --decompose-onnx t.mlir",
    ),
    "the trace's own, and a block after it": (
        PRINTED + "This one fails too:" + block("onnx-mlir-opt --cse t.mlir"),
        "onnx-mlir-opt --decompose-onnx t.mlir",
    ),
    "the trace's own, and one that the reporter ran on the way": (
        "I ran `onnx-mlir-opt --cse t.mlir` and narrowed it down." + PRINTED,
        "onnx-mlir-opt --decompose-onnx t.mlir",
    ),
    "the trace's own, and a longer one after it": (
        PRINTED + "Note that onnx-mlir-opt --decompose-onnx --cse t.mlir also fails.",
        "onnx-mlir-opt --decompose-onnx t.mlir",
    ),
    "a script in a list of steps": (
        "1. `python3 net.py`\n2. compile the resulting m.onnx with -O3\n" + assertion(),
        "onnx-mlir -O3 m.onnx",
    ),
    "one that is offered as the reproducer": (
        "Reproduce it with `onnx-mlir-opt --cse t.mlir`." + PRINTED,
        "onnx-mlir-opt --cse t.mlir",
    ),
    "arguments with no program": (
        "Flags: `-O3 --EmitLib nets/seg.onnx --dimParams 0:0=n --repeatOnnxTransform 2`" + assertion(),
        "onnx-mlir -O3 --EmitLib --dimParams 0:0=n --repeatOnnxTransform 2 seg.onnx",
    ),
    "arguments that start with the model": (
        block("seg.onnx --EmitJNI --shapeInformation 0:1x8,1:4") + assertion(),
        "onnx-mlir --EmitJNI --shapeInformation 0:1x8,1:4 seg.onnx",
    ),
    "a model named apart from its flags": (
        "Model: seg-v1.2.onnx\nOptions: --O3 --EmitObj --maccel NNPA\n" + assertion(),
        "onnx-mlir --O3 --EmitObj --maccel NNPA seg-v1.2.onnx",
    ),
    "a script that makes the model": (
        block("$ python3 tools/gen_net.py --depth 4") + "Then I compile net.onnx with `--EmitLib`." + assertion(),
        "onnx-mlir --EmitLib net.onnx",
    ),
    "a script that is only said to make it": (
        "I created it with `python net.py --depth 4`. Compiling it fails." + assertion(),
        None,
    ),
    "a pasted script that makes it": (block(EXPORT) + "With -O3 I get" + assertion(), "onnx-mlir -O3 relu.onnx"),
    "a script that starts the compiler": (
        block("$ python build_all.py --fast" + assertion().replace("```", "")),
        "python build_all.py --fast",
    ),
    "a container's user from subshells": (
        block('$ podman run --user "$(id -u)":$(id -g) -v `pwd`:/w img/tools tf-opt --cse g.mlir')
        + assertion("tf-opt"),
        "tf-opt --cse g.mlir",
    ),
    "a shell in a container": (
        block("$ docker run -it -u $(id -u) tools bash -c 'tf-opt --cse g.mlir'") + assertion("tf-opt"),
        "tf-opt --cse g.mlir",
    ),
    "an entry point after subshells": (
        block("$ docker run -u $(id -u):$(id -g) -d tools:1 --EmitLib m.onnx") + assertion(),
        "onnx-mlir --EmitLib m.onnx",
    ),
}


@pytest.mark.parametrize(("body", "command"), COMMANDS.values(), ids=COMMANDS)
def test_command(body, command):
    reproducer = reading_of(body).reproducer
    assert (reproducer and command_line(reproducer)) == command


CONVERT = (
    "import tensorflow as tf\nm = tf.keras.Sequential()\nc = tf.lite.TFLiteConverter.from_keras_model(m)\nc.convert()"
)
COMPONENTS = {
    "the folder that holds a conversion": (
        "Shape inference asserts",
        assertion(file="src/Accelerators/NNPA/Conversion/ONNXToZHigh/Legality.cpp", function="bool ONNXAddOp::ok()"),
        "NNPA",
    ),
    "a conversion in that folder with another name": (
        "It fails",
        assertion(file="src/Accelerators/NNPA/Conversion/ZLowToLLVM/Calls.cpp"),
        "NNPA",
    ),
    "a conversion's file with no folder": (
        "onnx-mlir aborts",
        block("Assertion failed: (n > 0), function run, file ONNXToZHigh.cpp, line 3."),
        "NNPA",
    ),
    "a target in the title": ("TOSA: onnx.Det is unsupported", "In onnx-mlir:" + illegal("onnx.Det"), "ONNX-to-TOSA"),
    "a conversion in the title": ("ONNXToKrnl lacks Det", "In onnx-mlir:" + illegal("onnx.Det"), "ONNX-to-Krnl"),
    "a conversion in the prose": (
        "Det fails",
        "I lower to StableHLO with onnx-mlir." + illegal("onnx.Det"),
        "ONNX-to-StableHLO",
    ),
    "an op alone": ("Det fails", "In onnx-mlir:" + illegal("onnx.Det"), "ONNX dialect"),
    "an op's verifier": (
        "Lowering to TOSA",
        "In onnx-mlir:" + block("error: 'onnx.Det' op operand #0 must be a tensor"),
        "ONNX dialect",
    ),
    "a line of source in the prose": (
        "It fails",
        assertion(file=CONTAINERS) + "I believe that the cause is Decompose.cpp:310.",
        "ONNX rewrites",
    ),
    "a file in the prose": ("It fails", assertion(file=CONTAINERS) + "It is in Decompose.cpp.", "ONNX rewrites"),
    "a caller in the prose": (
        "It fails",
        assertion(file=CONTAINERS) + "gdb says that it is called from `ONNXTileOpShapeHelper::computeShape`.",
        "ONNX shape inference",
    ),
    "the runtime": ("It fails", traceback("s = OMExecutionSession('m.so')", "RuntimeError: no"), "ONNX runtime"),
    "where a script hands its model": (
        "A Keras layer aborts",
        block(CONVERT) + block("LLVM ERROR: bad type\nAborted (core dumped)"),
        "TensorFlow Lite converter",
    ),
    "an ONNX op in torch-mlir": (
        "Det is not handled",
        block("$ torch-mlir-opt a.mlir --convert-torch-to-tosa")
        + block("a.mlir:1:1: error: failed to legalize operation 'torch.operator'\n %0 = torch.operator \"onnx.Det\""),
        "TorchOnnxToTorch",
    ),
    "an op that IREE's code generation made": (
        "linalg.conv_2d fails",
        block("$ iree-compile a.mlir\na.mlir:1:1: error: 'memref.alloca' op expected no unbounded stack allocations"),
        "IREE codegen",
    ),
}


@pytest.mark.parametrize(("title", "body", "component"), COMPONENTS.values(), ids=COMPONENTS)
def test_component(title, body, component):
    assert reading_of(body, title).components[0].name == component


def test_a_path_in_the_prose_is_quoted_without_the_reporters_folders():
    reading = reading_of(f"See /home/ada/onnx-mlir/{TILE}:12." + assertion(file=CONTAINERS))
    assert reading.components[0].name == "ONNX-to-Krnl"
    assert "ada" not in str(reading.components)
