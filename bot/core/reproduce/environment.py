"""The variables that a report sets: to steer its compiler, or to hold a part of its command."""

import re

from bot.core.reproduce.remarks import says_works
from bot.core.reproduce.words import WORD, read_printed, unquote

_STEERING = (
    r"(?:XLA|TF|JAX|TRITON|MLIR|LLVM|IREE|ONNX_MLIR|TORCH[A-Z]{0,20}|AMDGCN|FLANG|CLANG)_\w{1,80}+",
    r"(?:[AMTL]|UB)SAN_OPTIONS|RUST_(?:BACKTRACE|LOG|MIN_STACK)|RUSTC_BOOTSTRAP",
    r"CUDA_VISIBLE_DEVICES|DISABLE_(?:MMA_V\d|LLVM_OPT)",
)
# Nothing that names a secret or a place, or that loads code.
_PRIVATE = r"\w{0,80}(?:TOKEN|KEY|SECRET|PASSW|PATH|DIR|HOME|ROOT|PLUGIN|WRAPPER|PRELOAD|_CC|_CXX|COMPILER)"
_ASSIGNMENT = re.compile(rf"(?<![\w-])(?!{_PRIVATE})({'|'.join(_STEERING)})=({WORD})", re.ASCII)
_EXPORT = re.compile(r"(?:export|set|%env) [A-Z][^\n]*+")
# Only the reporter's own instruction. Logs advise "run with `...`" and "set the environment variable `...`".
_IN_SENTENCE = re.compile(r"[Ss]et(?:ting)? `([A-Z]\w{1,80}+=(?:[^\s`\"']|[\"'][^\n`\"']*+[\"'])++)`")
_DEFINITION = re.compile(rf"^[ $]{{0,8}}+(?:export )?(\w{{1,80}}+)=({WORD})", re.MULTILINE)
_LOOK_BACK = 4000


def find_environment(text: str, position: int, lead: str = "") -> tuple[tuple[str, str], ...]:
    """What `export` lines and sentences set shortly before this position, and what a command's own line sets."""
    before = text[max(position - _LOOK_BACK, 0) : position]
    lines = (line for line in before.split("\n") if " `" in line) if " `" in before else ()
    stated = (setting for line in lines for setting in _IN_SENTENCE.findall(line) if not says_works(line))
    settings = "\n".join((*stated, *_EXPORT.findall(before), lead))
    assignments = _ASSIGNMENT.findall(settings) if "=" in settings else ()
    return tuple({name: unquote(value) for name, value in assignments}.items())


def expand_variables(arguments: tuple[str, ...], text: str, position: int) -> tuple[str, ...]:
    """Replace each argument that is a variable, which a script sets shortly before this position, by its words."""
    if not any(word.startswith("$") for word in arguments):
        return arguments
    values = dict(_DEFINITION.findall(text, max(position - _LOOK_BACK, 0), position))
    expanded: list[str] = []
    for word in arguments:
        value = values.pop(word.strip("${}"), None) if word.startswith("$") else None
        expanded += [word] if value is None else read_printed(unquote(value))
    return tuple(expanded)
