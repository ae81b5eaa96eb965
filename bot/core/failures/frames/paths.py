"""Source paths without the part that belongs to one machine."""

import posixpath
import re

from bot.core.text.patterns import Pattern

_LONGEST_PATH = 400
_HOME = r"(?:[A-Za-z]:)?[/\\](?:(?:home|Users|users)[/\\][^/\\\s]{1,64}+|root\b)"
_HOME_FOLDER = re.compile(_HOME)
_LLVM_PROJECTS = "llvm|clang|mlir|flang|flang-rt|lld|lldb|polly|bolt|compiler-rt|libcxx|openmp|offload"
_LLVM_FOLDERS = "lib|include|tools|utils|unittests|test|source|runtime|src|ELF|COFF|MachO|wasm|Common"
# Tried in order, on at most `_LONGEST_PATH` characters. The path is kept from the last match on.
_ROOTS = (
    re.compile(r".*/(?:site|dist)-packages/()"),
    re.compile(rf".*/()(?:(?:{_LLVM_PROJECTS})/(?:{_LLVM_FOLDERS})|clang-tools-extra)/"),
    re.compile(r".*/()(?:tensorflow/(?:core|compiler|python|lite|c|cc|dtensor|tsl)|compiler/(?:rustc_\w++|src))/"),
    re.compile(r".*/()(?:xla/|include/c\+\+/|library/(?:core|std|alloc)/)"),
    re.compile(r".*/()(?:lib|include)/(?=[A-Z]|[\w-]++/[A-Z])"),
    re.compile(r".*/()src/(?=[A-Z]|lib|rustc/|comp/|rt/)"),
)
_RELATIVE_PREFIX = Pattern(r"^(?:\.\./)+")


def source_path(path: str) -> str:
    """The path from its project's root down, or only the file's name where no root shows."""
    path = path[-_LONGEST_PATH:].replace("\\", "/")
    if "/" not in path:
        return path
    if "./" in path or "//" in path:
        path = posixpath.normpath(path)
    rooted = "/" + _HOME_FOLDER.sub("", path)
    for root in _ROOTS:
        if found := root.match(rooted):
            return rooted[found.start(1) :]
    is_machines = path.startswith(("/", "~")) or ":" in path or len(rooted) <= len(path)
    return base_name(path) if is_machines else _RELATIVE_PREFIX.sub("", path)


def base_name(path: str) -> str:
    return path.rpartition("/")[2].rpartition("\\")[2]


def without_home(text: str) -> str:
    return _HOME_FOLDER.sub("~", text)
