"""Which compiler, if any, the word before some arguments stands for."""

import re
from functools import cached_property
from itertools import pairwise

from bot.core.invocation.flags import is_flag
from bot.core.invocation.tools import CLANG, find_tool, may_be_compiler, program_name

PROMPT_END = re.compile(r"(?:(?:^|[\s)\]~/])[$%#>❯➜§+]|\S[$#>]|RUN:) ++$")  # noqa: RUF001

# What can touch a program's name: a prompt, a notebook's `!`, a variable's `$`, a list's bracket, quotes or italics.
_GLUED_ON = re.compile(r"[>$!'(\[]")
_OPENING = '"{_'
_CLOSING = "\"',)}"
_SYSTEM_COMPILERS = {"cc": "clang", "CC": "clang", "c++": "clang++", "CXX": "clang++"}
_LIT_SUBSTITUTIONS = {"%clang_cc1": ("clang", "-cc1"), "%clang": ("clang",), "%flang_fc1": ("flang", "-fc1")}
_CRASH_SCRIPT = "# Driver args:"
_CONTAINER = re.compile(r"\b(?:docker|podman|nerdctl|singularity|apptainer) (?:container )?run\b")
_CONTAINER_SWITCH = re.compile(r"-[itdP]{1,4}|--(?:rm|init|privileged|interactive|tty|detach|read-only|nv|cleanenv)")
_SUBSTITUTION = re.compile(r"\$\([^()]{0,200}+\)|`[^`]{1,40}+`(?=[:/\s])|\"[^\"]{0,200}+\"|'[^']{0,200}+'")
_DEBUGGER_ARGUMENTS = re.compile(r"\((?:gdb|lldb)\) (?:r|run|set args|process launch --|[\w -]{0,20}target\.run-args)$")
_DEBUGGER_TARGET = re.compile(
    r"""(?:target create|executable set to|Reading symbols from|\b(?:gdb|lldb)(?: -q)?) ["']?([^\s"']{1,400}+)"""
)
_SESSION_START = 4000  # Where a debugger names its program.
_IR_FILE = re.compile(r"\.(?:mlir|ll)(?!\S)")
_LONGEST_LINE = 600

Program = tuple[str, ...]  # A compiler's name, and any arguments that the word implies.


class Programs:
    """For one block of text. The failing tool counts as a compiler even if it is not a known one."""

    def __init__(self, text: str, failing_tool: str | None) -> None:
        self._text = text
        self._failing_tool = failing_tool or ""

    def is_compiler(self, name: str) -> bool:
        return find_tool(name) is not None or (name == self._failing_tool and may_be_compiler(name))

    def named_by(self, word: str, line: str, position: int) -> Program | None:
        """`word` ends `line`, and its arguments start at `position`."""
        lead = line.removesuffix(word)
        word = _GLUED_ON.split(word.rstrip(_CLOSING))[-1].lstrip(_OPENING)
        if word in _LIT_SUBSTITUTIONS:
            return _LIT_SUBSTITUTIONS[word]
        if line.endswith(_CRASH_SCRIPT):
            return ("flang" if "-fc1" in self._text else "clang",)
        if "db) " in line and _DEBUGGER_ARGUMENTS.search(line):
            return self._debugged
        if is_flag(word) or "=" in word:
            return None
        name = program_name(word)
        if self.is_compiler(name) or self._is_run_on_ir(name, lead, position):
            return (name,)
        if name in _SYSTEM_COMPILERS and find_tool(self._failing_tool) is CLANG:
            return (_SYSTEM_COMPILERS[name],)
        if name.isupper() and line.endswith((f"${name}", f"${{{name}}}")):
            return self._first_compiler(name.lower().replace("_", "-"))
        return self._entry_point(word, line) if " run " in line and _CONTAINER.search(line) else None

    def _is_run_on_ir(self, name: str, lead: str, position: int) -> bool:
        """An unknown program is a compiler if it is typed at a prompt, with a long flag and a file of IR."""
        if self._failing_tool or not PROMPT_END.search(lead) or not may_be_compiler(name):
            return False
        arguments = self._text[position : position + _LONGEST_LINE].partition("\n")[0]
        return " --" in arguments and _IR_FILE.search(arguments) is not None

    @cached_property
    def _debugged(self) -> Program | None:
        targets = _DEBUGGER_TARGET.findall(self._text, 0, _SESSION_START)
        return self._first_compiler(*(program_name(target.rstrip(".")) for target in targets), self._failing_tool)

    def _entry_point(self, image: str, line: str) -> Program | None:
        """What a container runs, if this word is its image: the first that is no flag of the runtime's, or value."""
        words = _SUBSTITUTION.sub("_", _CONTAINER.split(line)[-1]).split()
        operands = [
            index
            for index, (before, word) in enumerate(pairwise(["", *words]))
            if not is_flag(word) and (not is_flag(before) or "=" in before or _CONTAINER_SWITCH.fullmatch(before))
        ]
        if operands != [len(words) - 1]:
            return None
        repository = image.rpartition("/")[2].partition(":")[0]
        return self._first_compiler(self._failing_tool, repository, repository.rpartition("-")[0])

    def _first_compiler(self, *names: str) -> Program | None:
        return next(((name,) for name in names if self.is_compiler(name)), None)
