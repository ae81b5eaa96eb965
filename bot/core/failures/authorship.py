"""Whether a crash is the compiler's, or that of a program which the reporter built with it."""

from bot.core.failures.failure import Failure, Kind
from bot.core.text.document import Document
from bot.core.text.patterns import Pattern, any_of

_NAMESPACES = (
    "llvm|clang|mlir|lld|lldb|lldb_private|polly|Fortran|fir|circt|onnx_mlir|tensorflow|tflite|tsl|xla|tvm|triton"
)
_SOURCE_ROOTS = (
    "llvm|clang|clang-tools-extra|mlir|flang|lld|lldb|bolt|polly"
    "|tensorflow|keras|tf_keras|xla|jax|jaxlib|triton|iree|torch_mlir|tvm|torch/_inductor"
)
_TOOL = (
    r"(?:clang(?:d|\+\+|-(?:cl|cpp|dxc|tidy|format|query|repl|check|doc|scan-deps))?"
    r"|flang(?:-new)?|llc|opt|lld(?:-link)?|ld\.lld|lldb|llvm-[a-z]+"
    r"|[\w-]+-(?:opt|translate|compile|mlir|tblgen)|rustc|rustdoc|firtool|zdlc)(?:-[\d.]+)?(?:\.exe)?"
)
_COMPILERS_NAMES = (
    rf"^(?:{_NAMESPACES}|rustc\w*|middle|syntax|trans|typeck)::",
    rf"^(?:{_SOURCE_ROOTS})/",
    r"lib/(?:Dialect|Conversion|Transforms)/|\b(?:lib(?:rustc|syntax)\w*|rustc\w*|src/comp)/",
    rf"^(?:{_TOOL}|lib(?:LLVM|clang|MLIR|rustc|tensorflow|triton|IREE).*|_pywrap.*)$",
)
_COMPILERS_CODE = Pattern(f"(?m){any_of(_COMPILERS_NAMES)}")
_OWN_PROGRAM = Pattern(r"(?m)^(?:a\.out|a\.exe|output\.s|main|(?:example|test|main|repro|a|t)\.(?:c|cc|cpp))$")
_FRAMEWORK = Pattern(
    r"\b(?:import|from) (?:tensorflow|triton|jax|torch_mlir|iree|tvm)\b|\btf\.(?:raw_ops|\w+\.\w+)"
    r"|### Tensor[Ff]low [Vv]ersion"  # Its issue form.
)
# A compiled model is all the compiler's own code, and so is the library that loads it.
_MODEL_RUNTIME = Pattern(
    r"PyRuntime|PyCompile|(?:OM|Py)\w*ExecutionSession|\bExecutionSession\(|OMCompile|RunONNX|OnnxMlirRuntime"
    r"|Running inference \.\.\.|run_main_graph|\b(?:om|OM)Tensor|iree\.runtime|\bireert\."
)
_MODEL_COMPILER = Pattern(r"(?i)onnx[-_]mlir|\bzdlc\b|--Emit(?:Lib|Obj|JNI)|\biree-(?:compile|\w+-module)")
_NAMED_TOOL = Pattern(rf"(?:^|[\s/\\`']){_TOOL}(?:[\s`']|$)")
_OWN_RUN = Pattern(
    r"(?:^|[$%>#;&] *|Program terminated.*)\./[\w.-]+(?:\s|$)|\b(?:a\.out|lli|qemu-\w+|Program returned)\b"
)
_ARGUMENT = Pattern(r" -|\.(?:mlir|ll|bc|onnx|rs|c|cpp|f90)\b")
_CRASHING_TOOL = Pattern(rf"(?:^|[\s/\\`\[]){_TOOL}[`\]]? (?:\w+ )?(?i:crash|seg ?fault|segmentation|abort)|\bICE\b")
# A debugger's trace in such a report shows where the reporter interrupted the tool.
_HANG = Pattern(r"(?i)\bhang|infinite loop|compile[- ]times?\b|\bslow|time[sd]? ?out|deadlock")
_PYTHON_ERROR = Pattern(r"^[A-Z]\w*(?:Error|Exception)\b")
_NEARBY = 3000
_LINES_TO_COMMAND = 12
_LINES_TO_CALL = 4


def is_compilers(failure: Failure, document: Document) -> bool:
    """For a failure of a kind that any program can have. When in doubt about a signal, it is not the compiler's."""
    message = failure.message or ""
    if failure.kind is Kind.SIGNAL and not message and _HANG.occurs_in(document.title):
        return False
    names = [failure.tool, failure.file, message]
    names += (name for frame in failure.frames for name in (frame.function, frame.file, frame.module))
    evidence = "\n".join(filter(None, names))
    if _COMPILERS_CODE.occurs_in(evidence):
        return True
    if failure.kind is Kind.ASSERTION and (message or failure.file):
        return not _OWN_PROGRAM.occurs_in(evidence) and not _is_built_in_thread(failure, document)
    if message.startswith("CalledProcessError"):
        return _NAMED_TOOL.occurs_in(message) and "exit status 1." not in message
    opening = document.text[: 2 * _NEARBY]
    if _PYTHON_ERROR.occurs_in(message):
        return _is_raised_by_runtime(failure, document, opening)
    if _MODEL_RUNTIME.occurs_in(opening) or (_MODEL_COMPILER.occurs_in(opening) and failure.kind is not Kind.SANITIZER):
        return True
    if failure.kind is Kind.SANITIZER:
        return False
    if _FRAMEWORK.occurs_in(opening):
        return True
    return _last_command_is_compiler(document, failure.position) and not _OWN_PROGRAM.occurs_in(evidence)


def _is_raised_by_runtime(failure: Failure, document: Document, opening: str) -> bool:
    """The line that raised it calls a model's runtime; or it is native code's, in a report about one."""
    lines = document.text[max(failure.position - _NEARBY, 0) : failure.position].split("\n")
    call = "\n".join(lines[-_LINES_TO_CALL:])
    if _MODEL_RUNTIME.occurs_in(call):
        return True
    if not (failure.message or "").startswith("RuntimeError") or "-packages" in call:
        return False
    return _MODEL_RUNTIME.occurs_in(opening) or _MODEL_COMPILER.occurs_in(opening)


def _is_built_in_thread(failure: Failure, document: Document) -> bool:
    """The thread shows the `assert` in the reporter's own source, or the command that built their program."""
    shows_source = failure.file is not None and f"assert({failure.message})" in document.text
    return shows_source or (failure.tool is not None and f"-o {failure.tool}" in document.text)


def _last_command_is_compiler(document: Document, position: int) -> bool:
    lines = document.text[max(position - _NEARBY, 0) : position + _NEARBY].split("\n")
    here = document.text.count("\n", max(position - _NEARBY, 0), position)
    # Some shells repeat the command below its output, when they say how it ended.
    trailers = [line for line in lines[here + 1 : here + 3] if line.startswith(("zsh: ", "fish: "))]
    for line in reversed([*lines[max(here - _LINES_TO_COMMAND, 0) : here + 1], *trailers]):
        own_run = _OWN_RUN.search(line)
        if own_run and not _NAMED_TOOL.occurs_in(own_run[0]):
            return False
        if _NAMED_TOOL.occurs_in(line) and _ARGUMENT.occurs_in(line):
            return True
    return _CRASHING_TOOL.occurs_in(document.title)
