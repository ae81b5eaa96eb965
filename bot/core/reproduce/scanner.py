"""Finding every compiler command in a thread, without whatever wraps it.

A command starts at its tool's name, so prompts, `gdb --args`, `ccache`, `time` and the like fall away by themselves.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import dropwhile, takewhile

from bot.core.invocation import Invocation, tools
from bot.core.invocation.flags import is_flag
from bot.core.invocation.languages import EXTENSION
from bot.core.invocation.options import is_input
from bot.core.reproduce.environment import expand_variables, find_environment
from bot.core.reproduce.programs import PROMPT_END, Programs
from bot.core.reproduce.words import read_list, read_printed, read_typed
from bot.core.text.document import Block, Document


class Origin(Enum):
    TYPED = auto()  # On a line of its own, marked as code, or whole in a sentence.
    SENTENCE = auto()  # In running text and with no input, so perhaps only a part of the command.
    PRINTED = auto()  # By the tool itself as it crashed.
    LINKED = auto()  # Stored with a Compiler Explorer link.


@dataclass(frozen=True, slots=True)
class QuotedCommand:
    stages: tuple[Invocation, ...]
    origin: Origin
    start: int  # In the document's text.
    end: int


# The scan stops at each space that a flag or a file follows. It passes stack frames, the bulk of a report, in one step.
_FRAMES = r"(?:\n[ \t]*+(?:#?\d++:?[ \t]++(?:[^\s]++ ++)??0x|@ ++0x)[^\n]*+)++"
_INPUT = rf"%s|<source>|(?:< ?)?\S{{1,400}}?\.{EXTENSION}"
_FLAG = r"--?[A-Za-z#]|--? |/[A-Za-z]\w{0,8}[ :]|\$\{?[A-Z]"
_ARGUMENTS = rf"""(?P<arguments>)(?<![ \t] )(?=[ \t]*+["']?(?:{_FLAG}|{_INPUT}))"""
_PRINTED = r"(?<=Program )arguments:(?P<printed>[^\n]*+)"
_LANDMARK = re.compile(rf"{_FRAMES}| (?:{_PRINTED}|{_ARGUMENTS})")

_OTHER_PROGRAM = (
    r"\b(?:install|ninja|make|cmake(?! -E)|checkout|clone|grep|which|cd|ls|bazel (?:build|test))\s[^|;&`]*+$"
)
_NOT_A_RUN = re.compile(rf"core dumped|-(?:path|compiler|linker|binary|exe)\s$|{_OTHER_PROGRAM}")
_ASKS_ABOUT_TOOL = re.compile(r"--?(?:v|V|vV|version|verbose|help|###)(?:=\w++)?")
_PIPED_FILE = re.compile(r"\bcat ([^\s|<-][^\s|]*+) *+\| *+$")
_WRAPPER = re.compile(r"not|--crash|time|timeout|\d++[sm]?|env|[A-Z_]++=.*+|gdb|lldb|--args|--|valgrind")
_LIT_ECHO = re.compile(r"(?:^\+|executed command:) (?:not )?$")
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u2013\u2014", "\"\"''--")
_LINE_CONTINUATION = re.compile(r" (?:\\\n(?: *+> )?|`\n )")  # With the shell's second prompt; or PowerShell's.
_LINKED_FILE = re.compile(r"\[([\w.+-]{1,100}+)\]\(http[^\s()]{1,400}+\)")

_LONGEST_LEAD = 600
_NEAR = 80
_MOST_WORDS_IN_PATH = 8
_REACH = 70_000  # More than GitHub lets one post hold.


def find_commands(document: Document, failing_tool: str | None, position: int) -> list[QuotedCommand]:
    """In the order of the text. `position` is the failure's."""
    scanners = (_Scanner(document, block, failing_tool) for block in _worth_scanning(document, position))
    return [command for scanner in scanners for command in scanner.scan()] + list(_linked_commands(document))


@lru_cache(maxsize=4)  # One report's line is asked for three times.
def printed_stage(line: str) -> Invocation | None:
    """The command in a `Program arguments` line."""
    words = read_printed(line) if len(line) < _REACH else []
    # A Windows folder can have unquoted spaces.
    path = takewhile(lambda word: not is_flag(word), words[:_MOST_WORDS_IN_PATH])
    first = next((index for index, word in enumerate(path) if word.lower().endswith(".exe")), 0)
    if not words or not tools.may_be_compiler(name := tools.program_name(words[first])):
        return None
    arguments = tuple(words[first + 1 :])
    if "-cc1" in arguments[:1] and not tools.find_tool(name):
        name = "clang"
    # The driver ends a frontend line with its input, so one that has none was cut short.
    is_cut_short = "-disable-free" in arguments and not any(map(is_input, arguments)) and "-x" not in arguments
    if is_cut_short or (tools.find_tool(name) is tools.PYTHON_TOOL and not _compiles(name, arguments)):
        return None
    is_compiler = tools.find_tool(name) or any(map(is_input, arguments))
    return Invocation(name, arguments, release=tools.release_in(words[first])) if is_compiler else None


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


def _linked_commands(document: Document) -> Iterator[QuotedCommand]:
    blocks = {block.post: block for block in document.blocks}
    for post, attachment in enumerate(document.thread.attachments, len(document.thread.comments) + 1):
        program, _, options = (attachment.command or "")[:_REACH].partition(" ")
        if tools.find_tool(name := tools.program_name(program)) and post in blocks:
            stages, _ = read_typed(options, 0, in_sentence=False)
            stage = Invocation(name, (*stages[0], attachment.name), release=tools.release_in(program))
            yield QuotedCommand((stage,), Origin.LINKED, blocks[post].start, blocks[post].start)


class _Scanner:
    """Reads one block."""

    def __init__(self, document: Document, block: Block, failing_tool: str | None) -> None:
        self._document = document
        self._block = block
        self._text = _as_a_shell_reads_it(block.text)
        self._programs = Programs(self._text, failing_tool)
        self._last_tools: set[str] = set()

    def scan(self) -> Iterator[QuotedCommand]:
        position, offset = 0, self._block.start
        while landmark := _LANDMARK.search(self._text, position):
            position = landmark.end()
            command = None
            if landmark["printed"] and (stage := printed_stage(landmark["printed"])):
                command = QuotedCommand((stage,), Origin.PRINTED, landmark.start(), position)
            elif landmark["arguments"] is not None:
                command, position = self._read(landmark.start())
            if command:
                yield replace(command, start=offset + command.start, end=offset + command.end)

    def _read(self, gap: int) -> tuple[QuotedCommand | None, int]:
        """The command whose first argument follows this space, if there is one, and where to go on."""
        line = self._text[max(gap - _LONGEST_LEAD, 0) : gap].rpartition("\n")[2].rstrip()
        word = line.rpartition(" ")[2].rpartition("\t")[2].rpartition("`")[2]
        lead = line.removesuffix(word)
        program = self._programs.named_by(word, line, gap)
        if not program:
            return None, gap + 1
        in_sentence = not (self._block.is_code or lead.endswith("`") or lead.count("`") % 2 or PROMPT_END.search(lead))
        if word.endswith(("',", '",', "'),")):
            (first, *later), end = read_list(self._text, gap - 1)
        else:
            (first, *later), end = read_typed(self._text, gap, in_sentence=in_sentence)
        start, end = gap - len(word), max(end, gap + 1)
        arguments = (*program[1:], *(first[1:] if first[:1] == ["--"] else first), *_PIPED_FILE.findall(lead))
        arguments = expand_variables(arguments, self._text, start)
        if _NOT_A_RUN.search(lead[-_NEAR:]) or not _compiles(program[0], arguments):
            return None, end
        environment = find_environment(self._document.text, self._block.start + start, lead)
        release = tools.release_in(word.rstrip("\"',)"))
        stages = (Invocation(program[0], arguments, environment, release), *self._later_stages(later))
        if self._is_echo(stages, lead):
            return None, end
        is_partial = in_sentence and not any(map(is_input, arguments))
        return QuotedCommand(stages, Origin.SENTENCE if is_partial else Origin.TYPED, start, end), end

    def _later_stages(self, pipe: list[list[str]]) -> Iterator[Invocation]:
        for stage in pipe:
            if stage[:1] == ["tee"]:
                continue
            words = list(dropwhile(_WRAPPER.fullmatch, stage))
            name = tools.program_name(words[0]) if words else ""
            if not self._programs.is_compiler(name) or tools.find_tool(name) is tools.PYTHON_TOOL:
                return
            yield Invocation(name, tuple(words[1:]), release=tools.release_in(words[0]))

    def _is_echo(self, stages: tuple[Invocation, ...], lead: str) -> bool:
        """lit prints a test's whole line, and then each stage of it again."""
        if _LIT_ECHO.search(lead):
            return stages[0].tool in self._last_tools
        self._last_tools = {stage.tool for stage in stages}
        return False


def _as_a_shell_reads_it(text: str) -> str:
    """With continued lines joined, and links, curly quotes and dashes undone. Every position stays the same."""
    if "\\\n" in text or " `\n" in text:
        text = _LINE_CONTINUATION.sub(lambda continuation: " " * len(continuation[0]), text)
    if "](http" in text:
        text = _LINKED_FILE.sub(lambda link: link[1].ljust(len(link[0])), text)
    return text if text.isascii() else text.translate(_TYPOGRAPHY)


def _compiles(name: str, arguments: tuple[str, ...]) -> bool:
    tool = tools.find_tool(name)
    if tool is tools.PYTHON_TOOL:
        return any(".py" in argument for argument in arguments) and not {"-c", "pip", "setup.py"} & set(arguments)
    # clangd logs the command that it would compile a file with, and `clang -v` prints `clang -cc1 version ...`.
    has_resources = any(word.startswith("-resource-dir=") for word in arguments)
    is_logged = "--" in arguments and tool is tools.CLANG and has_resources
    if is_logged or "version" in arguments[:2] or "--explain" in arguments:
        return False
    return tool is not tools.FILECHECK and not all(map(_ASKS_ABOUT_TOOL.fullmatch, arguments))
