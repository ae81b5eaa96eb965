"""The programs that a reproduce command may run."""

import re
from dataclasses import dataclass
from functools import lru_cache

from bot.core.invocation.languages import (
    ASSEMBLY,
    BINARY,
    BRACES,
    C_FAMILY,
    FIRRTL,
    FORTRAN,
    HLO,
    LLVM_IR,
    MIR,
    MLIR,
    PYTHON,
    RUST,
    TABLEGEN,
    VERILOG,
    Language,
)


@dataclass(frozen=True, slots=True)
class Tool:
    family: str  # Equal for the names under which one program runs.
    names: str  # A pattern for the whole name, without a version or `.exe`.
    reads: tuple[Language, ...] = ()  # The usual one first. Empty if it takes no input that a thread could hold.
    takes_pipe: bool = False  # Reads standard input when given no file.
    needs_flags: bool = False  # Does nothing but parse its input when given none.


_C_SOURCES = (C_FAMILY, BRACES)
CLANG = Tool(
    "clang",
    r"(?:[\w.-]+-|amd|arm)?clang(?:\+\+|-cl|-dxc)?|hipcc|em(?:cc|\+\+)|icp?x",
    (*_C_SOURCES, LLVM_IR, ASSEMBLY),
)
PYTHON_TOOL = Tool("python", r"python[\d.]*|pytest", (PYTHON,))
FILECHECK = Tool("FileCheck", r"FileCheck|filecheck")
TOOLS = (
    CLANG,
    PYTHON_TOOL,
    FILECHECK,
    Tool(
        "clang-tool",
        r"clang-(?:tidy|format|query|repl|check|doc|diff|move|rename|refactor|scan-deps|include-cleaner)",
        _C_SOURCES,
    ),
    Tool("clangd", r"clangd"),
    Tool("flang", r"(?:amd)?flang(?:-new)?|bbc", (FORTRAN,)),
    Tool("opt", r"opt", (LLVM_IR,), takes_pipe=True, needs_flags=True),
    Tool("llc", r"llc", (LLVM_IR, MIR), takes_pipe=True),
    Tool("ir-tool", r"lli|llvm-(?:as|dis|link|extract|reduce|spirv|split)", (LLVM_IR,), takes_pipe=True),
    Tool("assembler", r"llvm-(?:mc|mca|ml)", (ASSEMBLY,), takes_pipe=True),
    Tool("tblgen", r"\w+-tblgen", (TABLEGEN, BRACES)),
    Tool("lit", r"llvm-lit"),
    Tool("lld", r"(?:ld\.|ld64\.)?lld(?:-link)?|wasm-ld"),
    Tool("binary-tool", r"llvm-(?!project|config|toolchain|dev)[a-z-]+|dsymutil|perf2bolt"),
    Tool("model-tool", r"iree-(?:[a-z]+-module|import-[a-z]+)|tflite_convert"),
    Tool("firtool", r"firtool", (FIRRTL, MLIR), takes_pipe=True),
    Tool("circt-verilog", r"circt-verilog", (VERILOG,)),
    Tool("rustc", r"rustc|rustdoc", (RUST, BRACES)),
    Tool("onnx-mlir", r"onnx-mlir|zdlc", (BINARY, MLIR)),
    Tool("xla", r"run_hlo_module|hlo-opt|hlo_runner_main|multihost_hlo_runner", (HLO, MLIR)),
    Tool(
        "mlir",
        r"[a-z][\w-]*(?:-opt|[-_]translate)|iree-[a-z-]+|mlir-(?:[a-z]+-)?runner|mlir-reduce|circt-[a-z]+|arcilator"
        r"|catalyst|tco",
        (MLIR,),
        takes_pipe=True,
        needs_flags=True,
    ),
)
# A program that is not listed above, but that the failure's own output names.
UNLISTED = Tool("unlisted", "", (MLIR, LLVM_IR, *_C_SOURCES))

# What a project is called in a title, and the tool that is then meant.
PROJECT_TOOLS = {"mlir": "mlir-opt", "flang": "flang", "clang": "clang", "tablegen": "llvm-tblgen"}

# Anybody can write `Program arguments: rm ...`, so these never count as an unlisted compiler.
_SYSTEM_PROGRAMS = re.compile(
    r"(?:ba|da|z|k|c|tc|fi)?sh|pwsh|powershell|cmd|env|eval|exec|source|command|builtin|trap|alias|sudo|su|doas|xargs"
    r"|nohup|nice|time(?:out)?|watch|busybox|find|rm(?:dir)?|unlink|shred|truncate|mv|cp|ln|dd|tee|cat|echo|touch|install"
    r"|ch(?:mod|own|grp|root)|mkfs.*|mount|p?kill(?:all)?|reboot|shutdown|crontab|curl|wget|ssh|scp|s?ftp|rsync|nc|ncat"
    r"|socat|git|gh|tar|g?(?:un)?zip|[gm]?awk|sed|vim?|nano|less|perl|ruby|node|php|lua|pip[\d.x]*|uvx?|np[mx]|apt.*|cargo"
    r"|[cg]?make|ninja|bazel|docker|podman|gdb|lldb|valgrind|ed|ex|emacs|m4|expect|tclsh|wish|osascript|script|strace|setsid|flock"
)
_RENAMED_FAMILIES = frozenset({"clang", "flang", "python", "lld", "onnx-mlir", "rustc"})
_PROGRAM_NAME = re.compile(r"[A-Za-z][\w.+-]{1,59}", re.ASCII)
_VERSION = re.compile(r"-(?:\d{1,2}(?:\.\d{1,2}){0,2}|trunk|dev)$")
_OWN_CLANG = re.compile(r"x?(clang(?:\+\+)?)(?:-?[a-z]{2,8})?")  # What people call a build beside the system's.


def base_name(path: str) -> str:
    return path.rpartition("/")[2].rpartition("\\")[2]


def program_name(path: str) -> str:
    """The name to type on any machine: no folder, Bazel package, version or `.exe`."""
    name = base_name(path).rpartition(":")[2].removesuffix(".exe").removesuffix(".EXE")
    own_build = _OWN_CLANG.fullmatch(name)
    return own_build[1] if own_build and not find_tool(name) else _VERSION.sub("", name)


@lru_cache(maxsize=1024)
def find_tool(name: str) -> Tool | None:
    if not _PROGRAM_NAME.fullmatch(name):
        return None
    return next((tool for tool in TOOLS if re.fullmatch(tool.names, name)), None)


def tool_for(name: str) -> Tool:
    return find_tool(name) or UNLISTED


def may_be_compiler(name: str) -> bool:
    return _PROGRAM_NAME.fullmatch(name) is not None and not _SYSTEM_PROGRAMS.fullmatch(name)


def same_program(one: str, other: str) -> bool:
    """Whether a failure in one can come from running the other: `clang++` and `clang`, but not two `*-opt` tools."""
    tool = find_tool(one)
    return one == other or (tool is find_tool(other) and tool is not None and tool.family in _RENAMED_FAMILIES)
