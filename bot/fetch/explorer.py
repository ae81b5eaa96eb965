"""Reading what Compiler Explorer stores behind a short link."""

import re

from pydantic import BaseModel, ValidationError

from bot.core.text.thread import Attachment
from bot.fetch.limits import LinkRefusedError

_EXTENSIONS = {
    "c": "c",
    "c++": "cpp",
    "objc": "m",
    "objc++": "mm",
    "cuda": "cu",
    "openclc": "cl",
    "hlsl": "hlsl",
    "llvm": "ll",
    "analysis": "s",
    "llvm_mir": "mir",
    "mlir": "mlir",
    "fortran": "f90",
    "assembly": "s",
    "tablegen": "td",
    "rust": "rs",
    "python": "py",
    "triton": "py",
}
# The tool behind a compiler's id, such as `clang_trunk` or `llctrunk`. The first pattern that is found decides.
_TOOLS = (
    (r"flang", "flang"),
    (r"mlir.?opt", "mlir-opt"),
    (r"mlir.?translate", "mlir-translate"),
    (r"clang|^ir", "clang"),
    (r"^(?:mir)?llc", "llc"),
    (r"^opt", "opt"),
    (r"^llvmas", "llvm-mc"),
    (r"^(?:r\d+|nightly|beta)$", "rustc"),
)


class _Compiler(BaseModel):
    id: str | None = None
    options: str | None = None


class _Executor(BaseModel):
    compiler: _Compiler


class _ExplorerSession(BaseModel):
    language: str | None = None
    source: str = ""
    compilers: list[_Compiler] = []
    executors: list[_Executor] = []


class _State(BaseModel):
    sessions: list[_ExplorerSession]


def read_short_link(url: str, answer: bytes) -> list[Attachment]:
    """One attachment for each editor of the link."""
    try:
        sessions = _State.model_validate_json(answer).sessions
    except ValidationError as error:
        raise LinkRefusedError("the answer is not a Compiler Explorer session") from error
    return [
        Attachment(url, f"repro.{_EXTENSIONS.get(session.language or '', 'txt')}", session.source, _command(session))
        for session in sessions
        if session.source.strip()
    ]


def _command(session: _ExplorerSession) -> str | None:
    """People open a working compiler beside the failing one, which is most often the newest with assertions."""
    compilers = [*session.compilers, *(executor.compiler for executor in session.executors)]
    compilers.sort(key=lambda each: ("assert" not in (each.id or ""), "trunk" not in (each.id or "")))
    for compiler in compilers:
        if tool := next((tool for pattern, tool in _TOOLS if re.search(pattern, compiler.id or "")), None):
            name = "clang++" if (tool, session.language) == ("clang", "c++") else tool
            # Compiler Explorer stops at assembly.
            stop = "-S" if tool in ("clang", "flang", "opt") else ""
            return " ".join(filter(None, (name, stop, compiler.options)))
    return None
