"""The environment variables that a report sets to steer its compiler."""

import re

from bot.core.reproduce.words import WORD, unquote

_STEERING = (
    r"(?:XLA|TF|JAX|TRITON|MLIR|LLVM|IREE|ONNX_MLIR|TORCH[A-Z]{0,20}|AMDGCN|FLANG|CLANG)_\w{1,80}+",
    r"(?:[AMTL]|UB)SAN_OPTIONS|RUST_(?:BACKTRACE|MIN_STACK)|RUSTC_BOOTSTRAP",
    r"CUDA_VISIBLE_DEVICES|DISABLE_(?:MMA_V\d|LLVM_OPT)",
)
# Nothing that names a secret or a place, or that loads code.
_PRIVATE = r"\w{0,80}(?:TOKEN|KEY|SECRET|PASSW|PATH|DIR|HOME|ROOT|PLUGIN|WRAPPER|PRELOAD)"
_ASSIGNMENT = re.compile(rf"(?<![\w-])(?!{_PRIVATE})({'|'.join(_STEERING)})=({WORD})", re.ASCII)
_EXPORT = re.compile(r"(?:export|set|%env) [A-Z][^\n]*+")
_LOOK_BACK = 4000


def find_environment(text: str, position: int, lead: str = "") -> tuple[tuple[str, str], ...]:
    """What `export` lines set shortly before this position, and what a command's own line sets ahead of it."""
    settings = "\n".join((*_EXPORT.findall(text, max(position - _LOOK_BACK, 0), position), lead))
    assignments = _ASSIGNMENT.findall(settings) if "=" in settings else ()
    return tuple({name: unquote(value) for name, value in assignments}.items())
