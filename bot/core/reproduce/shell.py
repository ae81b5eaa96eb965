"""Writing a reproducer as shell text, in which nothing from the issue is more than an argument or a file's content."""

import re
import shlex
from collections.abc import Mapping

from bot.core.invocation import Invocation
from bot.core.reproduce.inputs import safe_name
from bot.core.reproducer import Reproducer
from bot.core.text.redaction import defuse, without_slash_commands

# A terminal acts on these while they are pasted, before any shell sees the quotes round them.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BREAKS_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_DELIMITER = "EOF"
_DELIMITER_LIKE = re.compile(rf"{_DELIMITER}\d*+")
LONGEST_RUN_COMMAND = 8000
_SHORT_INPUT_LINES = 25
_SHORT_INPUT_SIZE = 1500
_LARGEST_MINIMISED_INPUT = 8000


def command_line(reproducer: Reproducer, then: str = " && ") -> str:
    """One shell line, to run in a folder that holds the reproducer's files."""
    return then.join((*map(_stage_line, reproducer.steps), " | ".join(map(_stage_line, reproducer.stages))))


def script(reproducer: Reproducer) -> str:
    """A block that writes the files and runs the command, in one paste."""
    files = "".join(_here_document(name, text) for name, text in reproducer.files.items())
    return files + command_line(reproducer, " &&\n")


def fits_in_comment(files: Mapping[str, str], *, minimised: bool) -> bool:
    """A long input is already in the thread, unless the bot made it."""
    size = sum(len(name) + len(text) for name, text in files.items())
    if minimised:
        return size <= _LARGEST_MINIMISED_INPUT
    return size <= _SHORT_INPUT_SIZE and sum(text.count("\n") for text in files.values()) <= _SHORT_INPUT_LINES


def is_repeatable(reproducer: Reproducer) -> bool:
    """Whether its script can be posted as it is, and then gives a compiler these very words and files."""
    commands = (*reproducer.steps, *reproducer.stages)
    words = (word for each in commands for word in (*each.arguments, *dict(each.environment).values()))
    if any(_BREAKS_LINE.search(word) or defuse(word) != word for word in words):
        return False
    if any(_CONTROL.search(text) or not text.endswith("\n") for text in reproducer.files.values()):
        return False
    return without_slash_commands(defuse(text := script(reproducer))) == text


def _stage_line(stage: Invocation) -> str:
    variables = (f"{name}={_quote(value)}" for name, value in stage.environment if _VARIABLE_NAME.fullmatch(name))
    return " ".join((*variables, safe_name(stage.tool), *map(_quote, stage.arguments)))


def _quote(word: str) -> str:
    return shlex.quote(_BREAKS_LINE.sub(" ", word))


def _here_document(name: str, text: str) -> str:
    text = _CONTROL.sub("", text).removesuffix("\n")
    # Terminals drop pasted tabs, so the delimiter must not be anywhere in the text, even with tabs inside it.
    taken = set(_DELIMITER_LIKE.findall(text.replace("\t", "")))
    free = (f"{_DELIMITER}{number or ''}" for number in range(len(taken) + 1))
    delimiter = next(candidate for candidate in free if candidate not in taken)
    return f"cat > {safe_name(name)} <<'{delimiter}'\n{text}\n{delimiter}\n"
