"""Scripts that make a compiler's input. They finish before the compiler starts, so they are not what fails."""

import re

from bot.core.failures.failure import Failure, Kind
from bot.core.invocation.tools import PYTHON_TOOL, find_tool
from bot.core.reproduce.scanner import QuotedCommand
from bot.core.text.document import Document

_MODEL = r"\S{1,200}?\.(?:onnx|mlir|mlirbc|ll|tflite|pb|hlo)\b"
_WRITES_MODEL = re.compile(rf"(?:\s-o|\s--(?:out|save|export|dest)[\w-]{{0,20}}+|>)[ =]{{0,4}}+{_MODEL}")
_SCRIPT_NAME = re.compile(
    r"(?i)(?<![a-z])(?:export|gen(?:erate)?|make|mk|create|build|save|dump|convert|train)(?![a-z])[\w-]{0,60}+\.py"
    r"|(?:2|to_?)(?:onnx|mlir)"
)
_SAID_TO_MAKE = re.compile(
    r"(?i)\b(?:export|generat|creat|produc|obtain|sav(?:e|ing)|writ(?:e|ten)|wrote|ma[dk]e|c[ao]mes? from)"
)
_THEN_COMPILED = re.compile(r"(?i)\bcompil(?:e|ed|ing)\b|onnx-mlir|\w-(?:opt|compile)\b|--Emit")
_EXPORTS = re.compile(r"\bonnx\.(?:save|save_model|export|dynamo_export)\(|\btf2onnx\b|\.SerializeToString\(")
_COMPILES = re.compile(r"subprocess|os\.system|PyRuntime|PyCompile|OMCompile|ExecutionSession|\biree\b|torch_mlir")
_REMARK_LENGTH = 160
_FARTHEST_LOG = 2000


def only_makes_input(document: Document, command: QuotedCommand, failure: Failure, tool: str | None) -> bool:
    """Whether this runs a script whose output is then given to the tool that fails."""
    if find_tool(command.stages[-1].tool) is not PYTHON_TOOL or failure.kind is Kind.EXCEPTION:
        return False
    text, block = document.text, document.block_at(command.start)
    between = text[command.end : min(failure.position, command.end + _FARTHEST_LOG)]
    # A traceback names the compiler too, so only the reporter's own words count.
    said = between.partition("Traceback (")[0]
    is_compiled_later = _THEN_COMPILED.search(said) is not None
    # A log right under the command is its own output: the script starts the compiler.
    if block.is_code and command.start < failure.position < block.end and "\n$ " not in between:
        return False
    compiler = find_tool(tool or "")
    if compiler is PYTHON_TOOL or not (compiler or is_compiled_later):
        return False
    line = text[command.start : command.end]
    if _WRITES_MODEL.search(line) or _SCRIPT_NAME.search(line):
        return True
    start = max(command.start - _REMARK_LENGTH, len(document.title))
    remark = text[start : command.start].rstrip("`$ \n").rpartition("\n")[2] + said.partition("\n")[0][:_REMARK_LENGTH]
    signs = (_SAID_TO_MAKE.search(remark) is not None, is_compiled_later and not block.is_code)
    return "RunONNX" not in line and (any(signs) if compiler else signs[0])


def only_exports(script: str) -> bool:
    """Whether a script writes a model, and starts no compiler."""
    return _EXPORTS.search(script) is not None and not _COMPILES.search(script)
