"""Sort a report's lines into what its author wrote, what was compiled, and what the tools complained of."""

import re
from dataclasses import dataclass, field

from bot.core.text.document import Block, Document

# Only this much is read, so that a huge log costs no more than a short one. The failure is found in all of it.
MAX_BLOCKS = 40
BLOCK_CHARACTERS = 6000
LINE_CHARACTERS = 400

_FRAME = r"(?P<frame>#\d{1,4} |(?:\d{1,4}:? {1,12}(?:\S{1,60} {1,40})?)?0x[0-9a-f]{6})"
_BANNER = r"PLEASE |Stack dump|stack backtrace|note: |\d{1,2}\.(?:\t| {3})|Program terminated|Compiler returned"
_VERSION = r"(?:[\w+-]{1,20} ){1,2}version:? \d|rustc \d|Target:|Thread model:|InstalledDir:|Found cand|Selected "
_FIELD = r"(?:binary|commit-hash|commit-date|build-date|host|release|Build config): "
_BUILD = r"[$%] |Compiling |Fresh |Running |In file included|(?:at|from) /"
_EXCERPT = r"\d{0,6} ?\| |[\w./<>-]{1,80}:\d{1,6} |[\^~]"
_NOT_TEXT = re.compile(rf"{_FRAME}|{_BANNER}|{_VERSION}|{_FIELD}|{_BUILD}|{_EXCERPT}")
_CRASH = r"internal compiler error|ERROR|panicked at|failed at|Assertion|UNREACHABLE|overflowed"
_COMPLAINT = re.compile(rf"error: (?!internal comp)|Error: |warning: |note: |{_CRASH}")
_ERROR_MARKS = ("error: ", "Error: ")
_ASIDE_MARKS = ("warning: ", "note: ")
# An issue form's headings, tick boxes and unanswered questions.
_FORM_LINES = ("#", "- [", "_No response_", "<details", "</details", "<summary")
_HIDDEN = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_CODE_ENDINGS = (";", "{", "}")


@dataclass(slots=True)
class Passages:
    prose: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    crashes: list[str] = field(default_factory=list)  # Lines in which a tool says that it broke.
    errors: list[str] = field(default_factory=list)  # Ordinary diagnostics, without their place.


def sort_lines(document: Document) -> Passages:
    """Read the body alone: a discussion wanders, and would change the issue's terms with every comment."""
    passages = Passages()
    for block in document.blocks[bool(document.title) : MAX_BLOCKS]:
        if block.post == 0:
            _sort_block(block, passages)
    return passages


def _sort_block(block: Block, passages: Passages) -> None:
    plain, is_log = [], False
    text = block.text[:BLOCK_CHARACTERS]
    for whole_line in (text if block.is_code else _HIDDEN.sub("", text)).splitlines():
        line = whole_line[:LINE_CHARACTERS].strip()
        if start := _NOT_TEXT.match(line):
            is_log |= start.lastgroup == "frame"
        elif complaint := _COMPLAINT.search(line):
            is_log = True
            if complaint[0] in _ERROR_MARKS:
                passages.errors.append(line[complaint.end() :])
            elif complaint[0] not in _ASIDE_MARKS:
                passages.crashes.append(line[complaint.start() :] if block.is_code else line)
        elif line:
            plain.append(line)
    if block.is_code:
        passages.code += [line for line in plain if line.endswith(_CODE_ENDINGS)] if is_log else plain
    else:
        passages.prose += [line for line in plain if not line.startswith(_FORM_LINES)]
