"""The last line of a Python traceback."""

from itertools import pairwise

from bot.core.failures.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_RAISED = Pattern(r"^\s*((?:\w+\.)*)([A-Z]\w*(?:Error|Exception)): *(.*)")
# A broken installation or an interrupted run, and no failure of the compiler.
_SET_UP_ERRORS = frozenset(
    {"ImportError", "ModuleNotFoundError", "FileNotFoundError", "PermissionError", "NameError", "SyntaxError"}
)
# Only a compiler's Python package raises these.
_COMPILER_ERRORS = Pattern(
    r"^(?:tensorflow|iree|torch_mlir|triton|jaxlib|jax|mlir|tvm)\.|PassManager::run failed|\{\{(?:function_)?node "
    r"|\b(?:CompilerTool|TorchMlirCompiler|Converter|MLIR|Compilation|XlaRuntime|InvalidArgument|Unimplemented)Error: "
)
# These say that a native tool failed. What it printed says why.
_ENVELOPES = Pattern(
    r"\b(?:CompilerTool|TorchMlirCompiler|Converter|MLIR|CalledProcess)Error: |PassManager::run failed"
)
_FUNCTION_NODE = Pattern(r"\{\{function_node [^}]*\}\} *")
_OP = Pattern(r"\[Op:([A-Z]\w*)\]|\{\{node (\w+)\}\}")
# Triton's message follows the kernel's source and a caret.
_PLACE_IN_KERNEL = Pattern(r"^at \d+:\d+:")
_MOST_KERNEL_LINES = 20
_KERAS_PREFACE = "Exception encountered when calling "  # The message is on the next line.
# The reporter shows the exception as what should have happened.
_EXPECTED = Pattern(r"(?i)(?:not|n't|fails? to) (?:throw|rais)")


def _read(line: Line) -> Sighting | None:
    raised = _RAISED.match(line.text)
    if not raised or raised[2] in _SET_UP_ERRORS or _EXPECTED.occurs_in(line.document.title):
        return None
    text = _FUNCTION_NODE.sub("", unquoted(raised[3])) or "".join(line.below(1)).strip()
    if _PLACE_IN_KERNEL.occurs_in(text):
        text = _after_caret(line.below(_MOST_KERNEL_LINES)) or text
    elif text.startswith(_KERAS_PREFACE):
        text = _FUNCTION_NODE.sub("", "".join(line.below(1)).strip()) or text
    op = _OP.search(text)
    return Sighting(
        Kind.EXCEPTION,
        Rank.EXCEPTION,
        f"{raised[2]}: {text}".removesuffix(": ").removesuffix(" name:"),
        op=op and (op[1] or op[2]),
        is_envelope=_ENVELOPES.occurs_in(line.text) or text.endswith(":"),
        is_anyones=not _COMPILER_ERRORS.occurs_in(line.text.lstrip()),
    )


def _after_caret(lines: list[str]) -> str | None:
    message = next((below.strip() for above, below in pairwise(lines) if above.strip() == "^"), None)
    return None if message and message.startswith(("The above exception", "During handling")) else message


SHAPES = (Shape(("Error:", "Exception:"), _read),)
