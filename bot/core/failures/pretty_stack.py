"""The numbered lines under `Stack dump:`, which say what the tool was doing."""

import re
from typing import NamedTuple

from bot.core.failures.frames.paths import base_name, without_home
from bot.core.text.patterns import Pattern

_ARGUMENTS = "Program arguments:"
_HEADINGS = ("Stack dump:", _ARGUMENTS)
_ENTRY = re.compile(r"\n[ \t]{0,8}+\d{1,3}+\.[ \t]++([^\n]++)")
_GLUED_ENTRY = re.compile(r"[ \t](?=\d{1,2}\.[ \t])")
_RUNNING_PASS = re.compile(r"Running pass (?:'([^\n]{1,200}?)' on |\"([\w-]++))")
_LEADING_FOLDERS = Pattern(r"^(?:[A-Za-z]:)?[^\s:]*[/\\]")
# Pass managers and verifiers: none of them changes the code.
_BYSTANDER = re.compile(
    r".*Pass Manager|(?:machine-)?function|module|cgscc|loop(?:-mssa)?|devirt|require"
    r"|verify|VerifierPass|Module Verifier|Verify generated machine code"
)
_LONGEST_ENTRY = 200
_MOST_ENTRIES = 12
_FARTHEST_ENTRY = 400


class PrettyStack(NamedTuple):
    arguments: str | None = None
    passes: tuple[str, ...] = ()  # Innermost first, like the context.
    context: tuple[str, ...] = ()

    @property
    def tool(self) -> str | None:
        if not self.arguments:
            return None
        program, extension, _ = self.arguments.partition(".exe")
        is_windows = extension and " -" not in program
        return base_name(program if is_windows else self.arguments.partition(" ")[0]).strip("\"'`") or None


def read_pretty_stack(text: str) -> PrettyStack:
    """Read the first pretty stack in the text."""
    start = min((found for heading in _HEADINGS if (found := text.find(heading)) >= 0), default=-1)
    if start < 0:
        return PrettyStack()
    if "Running pass " in text.partition(_ARGUMENTS)[2].partition("\n")[0]:
        text = _GLUED_ENTRY.sub("\n", text)
    arguments = None
    if (position := text.find(_ARGUMENTS, start)) >= 0:
        arguments = text[position + len(_ARGUMENTS) :].partition("\n")[0].strip()
    passes, context = [], []
    end = max(start, position) + len(arguments or "")
    for entry in _ENTRY.finditer(text, start):
        if entry.start() - end > _FARTHEST_ENTRY:
            break
        end = entry.end()
        if running := _RUNNING_PASS.match(entry[1]):
            passes.append(running[1] or running[2])
        elif not entry[1].startswith((_ARGUMENTS, "0x")):
            context.append(entry[1])
    return PrettyStack(
        arguments or None,
        tuple(name for name in passes[::-1] if not _BYSTANDER.fullmatch(name))[:_MOST_ENTRIES],
        tuple(_shorten(entry) for entry in context[::-1][:_MOST_ENTRIES]),
    )


def _shorten(entry: str) -> str:
    if "/" in entry or "\\" in entry:
        entry = without_home(_LEADING_FOLDERS.sub("", entry[:_FARTHEST_ENTRY]))
    return entry[:_LONGEST_ENTRY].strip()
