"""Finding every compiler command in a thread, without whatever wraps it.

A command starts at its tool's name, so prompts, `gdb --args`, `ccache`, `time` and the like fall away by themselves.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from bot.core.document import Block, Document
from bot.core.reproduce.flags import STEERING_VARIABLE, is_flag
from bot.core.reproduce.languages import EXTENSION
from bot.core.reproduce.tools import FILECHECK, PYTHON_TOOL, find_tool, may_be_compiler, program_name
from bot.core.reproduce.words import WORD, is_input, read_list, read_printed, read_typed, unquote
from bot.core.reproducer import Stage


class Origin(Enum):
    TYPED = auto()  # On a line of its own, or marked as code.
    SENTENCE = auto()  # In running text, where it may be only a part of the command.
    PRINTED = auto()  # By the tool itself as it crashed.
    LINKED = auto()  # Stored with a Compiler Explorer link.


@dataclass(frozen=True, slots=True)
class Command:
    stages: tuple[Stage, ...]
    origin: Origin
    start: int  # In the document's text.
    end: int


_FRAMES = r"(?:\n[ \t]*+(?:#?\d++:?[ \t]++(?:[^\s]++ ++)??0x|@ ++0x)[^\n]*+)++"
_INPUT = rf"%s|<source>|(?:< ?)?\S{{1,400}}?\.{EXTENSION}"
_INPUT = rf"%s|<source>|(?:< ?)?\S{{1,400}}?\.{EXTENSION}"
_FLAG = r"--?[A-Za-z#]|--? |/[A-Za-z]\w{0,8}[ :]|\$\{?[A-Z]"
_FIRST_ARGUMENT = rf"""[ \t]*+(?:\\[ \t]*+\n|["']?(?:{_FLAG}|{_INPUT}))"""
_PRINTED = r"(?<=Program )arguments:(?P<printed>[^\n]*+)"
_LANDMARK = re.compile(rf"{_FRAMES}| (?:{_PRINTED}|(?P<arguments>)(?={_FIRST_ARGUMENT}))")
_LONGEST_LEAD = 600

_PROMPT = re.compile(r"(?:^|[\s)\]~/])[$%#>❯➜§+] +$|\S[$#>] +$|RUN: +$")  # noqa: RUF001
_NOT_A_RUN = re.compile(
    r"core dumped|-(?:path|compiler|linker|binary|exe)\s$"
    r"|\b(?:install|ninja|make|cmake(?! -E)|checkout|clone|grep|which|cd|ls|bazel (?:build|test))\s[^|;&`]*+$"
)
_ASKS_ABOUT_TOOL = re.compile(r"--?(?:v|V|vV|version|verbose|help|###|cc1)")
_CONTAINER = re.compile(r"\b(?:docker|podman|nerdctl|singularity|apptainer) (?:container )?run\b")
_DEBUGGER_ARGUMENTS = re.compile(
    r"\((?:gdb|lldb)\) (?:r|run|set args|process launch --|[\w -]{0,20}target\.run-args) *$"
)
_DEBUGGER_TARGET = re.compile(
    r"""(?:target create|executable set to|Reading symbols from|\b(?:gdb|lldb)(?: -q)?) ["']?([^\s"']{1,400}+)"""
)
_ASSIGNMENT = re.compile(rf"(?<![\w-])({STEERING_VARIABLE.pattern})=({WORD})", re.ASCII)
_PIPED_FILE = re.compile(r"\bcat ([^\s|<-][^\s|]*+) *+\| *+$")
_LIT_ECHO = re.compile(r"(?:^\+|executed command:) (?:not )?$")
_CRASH_SCRIPT = "# Driver args:"
_EXPORT = re.compile(r"export [A-Z][^\n]*+")
_LIT_SUBSTITUTIONS = {"%clang_cc1": ("clang", "-cc1"), "%clang": ("clang",), "%flang_fc1": ("flang", "-fc1")}
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2013\u2014", '""--')
_LOOK_BACK = 4000
_REACH = 70_000  # More than GitHub lets one post hold.


def find_commands(document: Document, failing_tool: str | None, position: int) -> list[Command]:
    """In the order of the text. The failing tool counts as a compiler even if it is not a known one."""
    scanners = (_Scanner(document, block, failing_tool) for block in _worth_scanning(document, position))
    return [command for scanner in scanners for command in scanner.scan()] + list(_linked_commands(document))


def _worth_scanning(document: Document, position: int) -> Iterator[Block]:
    """Of a huge thread, only its start, the stretch round the failure, and crash scripts."""
    stretches = [(0, _REACH), (position - _REACH, position + _REACH)]
    if position <= 2 * _REACH:
        stretches = [(0, position + _REACH)]
    for block in document.blocks:
        is_script = block.text.startswith("# Crash reproducer")
        for start, end in [(block.start, block.start + _REACH)] if is_script else stretches:
            if start <= block.start and block.end <= end:
                yield block
            elif (start := max(start, block.start)) < (end := min(end, block.end)):
                yield replace(block, text=document.text[start:end], start=start)


def printed_stage(line: str) -> Stage | None:
    """The command in a `Program arguments` line."""
    words = read_printed(line) if len(line) < _REACH else []
    # A Windows folder can have unquoted spaces.
    first = next((index for index, word in enumerate(words[:4]) if word.lower().endswith(".exe")), 0)
    if not words or not may_be_compiler(name := program_name(words[first])):
        return None
    arguments = tuple(words[first + 1 :])
    if "-cc1" in arguments[:1] and not find_tool(name):
        name = "clang"
    return Stage(name, arguments) if find_tool(name) or any(map(is_input, arguments)) else None


def exported_variables(text: str, end: int) -> tuple[tuple[str, str], ...]:
    """The steering variables that `export` lines set shortly before this position."""
    return _variables("\n".join(_EXPORT.findall(text, max(end - _LOOK_BACK, 0), end)))


def _variables(text: str) -> tuple[tuple[str, str], ...]:
    return tuple((name, unquote(value)) for name, value in _ASSIGNMENT.findall(text)) if "=" in text else ()


def _linked_commands(document: Document) -> Iterator[Command]:
    blocks = {block.post: block for block in document.blocks}
    for post, attachment in enumerate(document.thread.attachments, len(document.thread.comments) + 1):
        name, _, options = (attachment.command or "").partition(" ")
        if find_tool(name) and post in blocks:
            stages, _ = read_typed(options, 0, in_sentence=False)
            stage = Stage(name, (*stages[0], attachment.name))
            yield Command((stage,), Origin.LINKED, blocks[post].start, blocks[post].start)


class _Scanner:
    """Reads one block."""

    def __init__(self, document: Document, block: Block, failing_tool: str | None) -> None:
        self.document, self.block, self.failing_tool = document, block, failing_tool
        self.text = block.text if block.text.isascii() else block.text.translate(_TYPOGRAPHY)
        self.last_tools: set[str] = set()

    def scan(self) -> Iterator[Command]:
        position = 0
        while landmark := _LANDMARK.search(self.text, position):
            position = landmark.end()
            command = None
            if landmark["printed"] and (stage := printed_stage(landmark["printed"])):
                command = Command((stage,), Origin.PRINTED, landmark.start(), position)
            elif landmark["arguments"] is not None:
                command, position = self._read(landmark.start())
            if command:
                yield replace(command, start=command.start + self.block.start, end=command.end + self.block.start)

    def _read(self, gap: int) -> tuple[Command | None, int]:
        """The command whose first argument follows this space, if there is one, and where to go on."""
        line = self.text[max(gap - _LONGEST_LEAD, 0) : gap].rpartition("\n")[2].rstrip()
        lead, _, word = line.replace("\t", " ").rpartition(" ")
        opening, _, path = word.rpartition("`")
        lead = f"{lead} {opening}`" if "`" in word else f"{lead} "
        program = self._program(path.strip("\"',([").removeprefix("$").rpartition("'")[2], line)
        if not program:
            return None, gap + 1
        in_sentence = not (self.block.is_code or lead.endswith("`") or lead.count("`") % 2 or _PROMPT.search(lead[-8:]))
        if path.endswith(("',", '",')):
            words, end = read_list(self.text, gap - 1)
            pipe, in_sentence = [words], False
        else:
            pipe, end = read_typed(self.text, gap, in_sentence=in_sentence)
        start, end = gap - len(path), max(end, gap + 1)
        arguments = (*program[1:], *(pipe[0][1:] if pipe[0][:1] == ["--"] else pipe[0]))
        # lit prints a test's whole line, and then each stage of it again.
        is_echo = program[0] in self.last_tools and _LIT_ECHO.search(lead[-30:])
        if is_echo or _NOT_A_RUN.search(lead[-80:]) or not _compiles(program[0], arguments):
            return None, end
        if piped_file := _PIPED_FILE.search(lead):
            arguments += (piped_file[1],)
        environment = dict(exported_variables(self.document.text, self.block.start + start) + _variables(lead))
        stages = (Stage(program[0], arguments, tuple(environment.items())), *self._later_stages(pipe[1:]))
        if not _LIT_ECHO.search(lead[-30:]):
            self.last_tools = {stage.tool for stage in stages}
        is_partial = in_sentence and not any(map(is_input, arguments))
        return Command(stages, Origin.SENTENCE if is_partial else Origin.TYPED, start, end), end

    def _program(self, path: str, line: str) -> tuple[str, ...] | None:
        """The compiler that the word before some arguments stands for, with any arguments that the word implies."""
        if path in _LIT_SUBSTITUTIONS:
            return _LIT_SUBSTITUTIONS[path]
        if line.endswith(_CRASH_SCRIPT):
            return ("flang" if "-fc1" in self.text else "clang",)
        if is_flag(path) and not line.endswith("launch --"):
            return None
        if "=" not in path and self._is_compiler(name := program_name(path)):
            return (name,)
        if "db) " in line and _DEBUGGER_ARGUMENTS.search(line[-60:]):
            return self._debugged_program
        if " run " in line and _CONTAINER.search(line):
            return self._image_program(path, line)
        return None

    def _is_compiler(self, name: str) -> bool:
        return find_tool(name) is not None or (name == self.failing_tool and may_be_compiler(name))

    @cached_property
    def _debugged_program(self) -> tuple[str] | None:
        targets = _DEBUGGER_TARGET.findall(self.text, 0, _LOOK_BACK)
        names = (*(program_name(target.rstrip(".")) for target in targets), self.failing_tool or "")
        return next(((name,) for name in names if self._is_compiler(name)), None)

    def _image_program(self, image: str, line: str) -> tuple[str] | None:
        """A container's entry point, where this word is the image and not the value of one of the runtime's flags."""
        before = line.split()[-2]
        if is_flag(before) and "=" not in before and before not in ("--rm", "-it", "-ti", "-i", "-t"):
            return None
        repository = image.rpartition("/")[2].partition(":")[0]
        names = (self.failing_tool or "", repository, repository.rpartition("-")[0])
        return next(((name,) for name in names if self._is_compiler(name)), None)

    def _later_stages(self, pipe: list[list[str]]) -> Iterator[Stage]:
        for words in pipe:
            if not words or not self._is_compiler(name := program_name(words[0])):
                return
            yield Stage(name, tuple(words[1:]))


def _compiles(name: str, arguments: tuple[str, ...]) -> bool:
    tool = find_tool(name)
    if tool is PYTHON_TOOL:
        return any(".py" in argument for argument in arguments) and not {"-c", "pip", "setup.py"} & set(arguments)
    return tool is not FILECHECK and not all(map(_ASKS_ABOUT_TOOL.fullmatch, arguments))
