"""Finding the pieces of a thread that could be a compiler's input."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.core.failures.frames.paths import base_name
from bot.core.invocation.flags import is_flag
from bot.core.invocation.languages import (
    BINARY,
    EXTENSION,
    PYTHON,
    TELLING_LINE,
    Language,
    language_of_file,
    language_of_text,
)
from bot.core.reproduce.scanner import QuotedCommand
from bot.core.text.document import Block, Document
from bot.core.text.thread import Attachment


@dataclass(frozen=True, slots=True)
class Source:
    text: str
    language: Language
    name: str | None = None  # What the thread calls it.
    label: str | None = None  # On its fence.
    caption: str = ""  # The line above it.
    is_binary: bool = False  # Then `text` is its Base64.
    is_authors: bool = True
    start: int = 0  # Of its block, in the document's text.

    @property
    def stands_alone(self) -> bool:
        return self.is_binary or not self.language.whole or re.search(self.language.whole, self.text) is not None


_LOGIN = (
    r"\[?[\w.-]{1,40}@[^\n$#%]{1,200}+[$#%]|\[[^\]\n]{1,200}+\] ?[$#%]|(?:ba|z)?sh-[\d.]{1,8}+[$#]"
    r"|PS [A-Z]:[^\n>]{0,200}+>|[\w.-]{1,40}+:[~/][^\s$#%]{0,200}+(?: \w{1,40}+)? ?[$#%]"
)
_PROMPT = rf"(?:\([\w.-]{{1,40}}\) )?(?:{_LOGIN}|[~/][^\s$#%]{{0,200}}+ ?[$#%]|[$%>❯➜])(?: |(?<!>)(?=\n))"  # noqa: RUF001
_OUTPUT = (
    r"PLEASE |Please report|Stack dump|\d{1,2}\.[ \t]++(?:Program|Running)",
    r"#?\d{1,3}:?[ \t]++(?:\S++ ++)??0x[0-9a-fA-F]{6}",
    r"(?:fatal |LLVM )?(?:error|ERROR|warning|WARNING|note)(?:\[\w++\])?: |Assertion |UNREACHABLE |Traceback \(|Fatal ",
    r"[^\s\"]{1,400}?:\d++[:\d ]{0,20}+ ?(?:fatal error|error|warning|note|runtime error)\b",
    r"[\w.+-]{1,60}+: (?:\S{1,400}?:\d++:|error|warning|note)|(?:thread|task) '|stack backtrace|\w{0,60}Error: ",
    r"Segmentation fault|Aborted|In file included|\*\*\* |\d{4}-\d\d-\d\d \d\d:|[FEWI]\d{4} \d\d:|\(gdb\)|\(lldb\)",
)
_BREAK = re.compile(rf"\n[ ]{{0,4}}+(?:{_PROMPT}|\$?cat [\w<>./]|{'|'.join(_OUTPUT)})")
_SHOWING_COMMAND = re.compile(r"""(?<![\w.-])(?:cat |echo |printf )|<<(?=-? ?["']?[A-Z]{3})""")
_SHOWS_FILE = re.compile(r"cat (?:-\w )?([^\s<>|;&]{1,400}+)[ \t]*+$")
_HERE_DOCUMENT = re.compile(r"""<<-? ?["']?([A-Za-z_]\w{0,40}+)["']?[^\n]{0,400}+\n""")
_ECHOED = re.compile(r"""(?:echo|printf) (?:-\w )?(?:'([^']{1,4000}+)'|"([^"]{1,4000}+)")[ \t]*+[|>]""")
_FILE_NAME = re.compile(rf"(?<![\w.+-])[\w+-][\w.+-]{{0,100}}?\.{EXTENSION}(?![.]\w)")
_HEADING = re.compile(rf"{_FILE_NAME.pattern}:?\n++")
_COMMENT = re.compile(r"\n[ \t]*+(?://|;|!|/?\*|# ?RUN)")
_NAMING_COMMENT = re.compile(r"[ \t]*+(?://|;|#|!|/\*)(?! ?(?:include|import|RUN))[^\n]{0,80}+(?:\n|$)")
_UNFENCED_START = re.compile(
    rf"{TELLING_LINE.pattern}|\n(?:struct|class|union|enum|static|extern|const|unsigned|char|long) "
)
_UNFENCED_LINE = re.compile(r"[ \t#!%^;]|@(?:\S++ = |\w++[.(])|//|/\*|attributes |template|import |from ")
_CODE_ENDINGS = tuple(";{}(,\\")
_PYTHON_STATEMENT = re.compile(r"[\w.\[\], ]{1,200}+[=(]|(?:def|class|with|for|if|try|except|else)\b|[)\]]")
_INTERPRETER_PROMPT = re.compile(r"^(?:>>>|\.\.\.) ?(.*)", re.MULTILINE)
# Issue forms fence the whole answer, with any sentence that leads up to the script.
_INTRODUCTION = re.compile(r"(?:[A-Z][^\n=(#]*+\n++)++(?=import |from )")
_PATCH = re.compile(r"^(?:diff --git |@@ -\d|--- a/)", re.MULTILINE)
_FILE_SEPARATOR = re.compile(r"\n(?://|[;#!])--- ([\w./+-]{1,200}+)(?=\n)")  # As LLVM's `split-file` reads it.
_CRASH_REPRODUCER = "mlir_reproducer"  # MLIR prints the module that failed in the middle of its log.
_LONGEST_CAPTION = 200
_MOST_SOURCES = 40


def find_sources(document: Document, commands: list[QuotedCommand]) -> list[Source]:
    thread = document.thread
    first_attachment = len(thread.comments) + 1
    found: list[tuple[int, Source]] = []
    for block in document.blocks:
        if block.post >= first_attachment:
            sources = _attached(block, thread.attachments[block.post - first_attachment])
        elif len(found) >= _MOST_SOURCES or not (block.is_code or block.start or not document.title):
            continue
        else:
            sources = (
                _fenced(document, block, commands[:_MOST_SOURCES]) if block.is_code else _unfenced(document, block)
            )
        found += ((block.post, replace(source, start=block.start)) for source in sources)
    for post, attachment in enumerate(thread.attachments, first_attachment):
        if attachment.is_binary and (language := language_of_file(attachment.name)):
            name = base_name(attachment.name).removesuffix(".txt")
            found.append((post, Source(attachment.text, language, name, is_binary=True)))
    owned = [source if thread.is_authors(post) else replace(source, is_authors=False) for post, source in found]
    return _named_in_turn(owned, commands[:_MOST_SOURCES])


def _named_in_turn(sources: list[Source], commands: list[QuotedCommand]) -> list[Source]:
    """Where several tests alternate with their commands, each has the name that its own command gives it."""
    written = {base_name(each.value or "") for command in commands for each in command.stages[-1].named("o")}
    first_use: dict[str, int] = {}
    for command in commands:
        names = [base_name(each.flag) for each in command.stages[0].options if language_of_file(each.flag)]
        if len(names) == 1 and names[0] not in written and not is_flag(names[0]):
            first_use.setdefault(names[0], command.start)
    tests = [each for each in sources if each.stands_alone and any(map(each.language.suits, first_use))]
    if len(tests) < 2 or len(tests) != len(first_use):
        return sources
    pairs = list(zip(tests, first_use, strict=True))
    below = [start for test, name in pairs for start in (test.start, first_use[name])]
    above = [start for test, name in pairs for start in (first_use[name], test.start)]
    # A test that follows another's command has taken that for its caption.
    follow = [test for test in tests if any(0 < test.start - each.start <= len(test.caption) + 1 for each in commands)]
    fit = all((test.name in (None, name) or test in follow) and test.language.suits(name) for test, name in pairs)
    named = dict(pairs) if fit and (below == sorted(below) or above == sorted(above)) else {}
    return [replace(each, name=named[each]) if each in named else each for each in sources]


def _attached(block: Block, attachment: Attachment) -> Iterator[Source]:
    # A file was never pasted, so it needs none of the repairs that the block's text has had.
    name, text = attachment.name, attachment.text.replace("\r\n", "\n").rstrip("\n")
    language = language_of_file(name)
    if language and language is not BINARY:
        yield Source(text, language, base_name(name).removesuffix(".txt"), block.language)
    elif name.endswith(".txt") and not _BREAK.search(f"\n{block.text}") and (language := language_of_text(block.text)):
        yield Source(text, language)


def _fenced(document: Document, block: Block, commands: list[QuotedCommand]) -> Iterator[Source]:
    """A block is a source up to its first line of a terminal session, in which `cat` and `echo` can show more."""
    text = f"\n{block.text}\n"
    if text.startswith("\n>>> "):
        text = "\n".join(("", *_INTERPRETER_PROMPT.findall(text), ""))
    own = [command.start - block.start + 1 for command in commands if block.start <= command.start < block.end]
    line_starts = (text.rfind("\n", 0, start) for start in own)
    command_lines = [start for start in line_starts if not _COMMENT.match(text, start)]

    def end_of_source(start: int) -> int:
        found = _BREAK.search(text, start)
        return min([found.start() if found else len(text), *(line for line in command_lines if line >= start)])

    end = end_of_source(0)
    yield from _source(text[:end], block.language, _caption(document, block.start))
    if _CRASH_REPRODUCER in text and end < len(text):
        yield from _unfenced(document, block, after=end)
    elif command_lines[:1] == [0] and TELLING_LINE.match(text, below := text.index("\n", 1)):
        yield from _source(text[below : end_of_source(below)], block.language, "")
    for offset, shown, command_line in _shown_files(text, end):
        yield from _source(shown or text[offset : end_of_source(offset)], block.language, command_line)


def _shown_files(text: str, position: int) -> Iterator[tuple[int, str | None, str]]:
    """Each file that a session shows: where it starts, its text if that is delimited, and the line that names it."""
    if not any(word in text for word in ("cat ", "<<", "echo ", "printf ")):
        return
    for _ in range(_MOST_SOURCES):
        if not (shown := _SHOWING_COMMAND.search(text, position)):
            return
        line_start = text.rfind("\n", 0, shown.start()) + 1
        position = text.index("\n", shown.start())
        line = text[line_start:position][-_LONGEST_CAPTION:]
        here = _HERE_DOCUMENT.search(text, line_start, position + 1)
        if here and (end := text.find(f"\n{here[1]}\n", position)) >= 0:
            yield position, text[position:end], line
            position = end
        elif echoed := _ECHOED.match(text, shown.start()):
            yield shown.start(), (echoed[1] or echoed[2]).replace("\\n", "\n"), text[echoed.end() : position]
        elif _SHOWS_FILE.search(line):
            yield position, None, line


def _unfenced(document: Document, block: Block, after: int = -1) -> Iterator[Source]:
    """Code pasted as prose: from a line that only code could have, for as long as the lines look like code."""
    text = f"\n{block.text}\n"
    position = 0
    for _ in range(_MOST_SOURCES):
        if not (first := _UNFENCED_START.search(text, position)):
            return
        end, position = _end_of_code(text, first.start(), is_python=first.lastgroup == PYTHON.name)
        code = text[first.start() : end]
        if first.start() > after and ("{" in code or (first.lastgroup == PYTHON.name and "(" in code)):
            yield from _source(code, None, _caption(document, block.start + first.start()))
        position = max(position, first.end())


def _end_of_code(text: str, position: int, *, is_python: bool) -> tuple[int, int]:
    """Where the last whole declaration ends, and how far the text was read."""
    depth, end = 0, position
    while (line_end := text.find("\n", position + 1)) >= 0 and not _BREAK.match(text, position):
        line = text[position + 1 : line_end].rstrip()
        is_code = _UNFENCED_LINE.match(line) or line.endswith(_CODE_ENDINGS) or text.startswith("\n{", line_end)
        is_statement = TELLING_LINE.match(text, position) or (is_python and _PYTHON_STATEMENT.match(line))
        if line and depth <= 0 and not (is_code or is_statement):
            break
        depth += line.count("{") - line.count("}")
        position = line_end
        if line and depth <= 0 and not line.startswith("##"):
            end = line_end
    return end, position


def _caption(document: Document, start: int) -> str:
    above = document.text[max(start - _LONGEST_CAPTION, len(document.title)) : start]
    return above.rstrip().rpartition("\n")[2]


def _source(text: str, label: str | None, caption: str) -> Iterator[Source]:
    text = "\n".join(line.rstrip(" \t") for line in text.split("\n")).strip("\n")
    if len(parts := _FILE_SEPARATOR.split(f"\n{text}\n", _MOST_SOURCES)) > 1:
        for name, part in zip(parts[1::2], parts[2::2], strict=True):
            if language := language_of_file(name):
                yield Source(part.strip("\n"), language, base_name(name), label)
        return
    language = language_of_text(text, label) if text and not _PATCH.search(text, 0, _LONGEST_CAPTION) else None
    if language and language is not BINARY:
        if language is PYTHON and (introduction := _INTRODUCTION.match(text)):
            text = text[introduction.end() :]
        if heading := _HEADING.match(text):
            text, caption = text[heading.end() :], heading[0]
        comment = _NAMING_COMMENT.match(text)
        names = _FILE_NAME.findall(comment[0] if comment else "") or _FILE_NAME.findall(caption)
        yield Source(text, language, names[-1] if names else None, label, caption)
