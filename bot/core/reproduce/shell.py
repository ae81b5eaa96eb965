"""Writing a reproducer as shell text, in which nothing from the issue is more than an argument or a file's content."""

import re
import shlex

from bot.core.reproduce.inputs import safe_name
from bot.core.reproducer import Invocation, Reproducer

# A terminal acts on these while they are pasted, before any shell sees the quotes round them.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BREAKS_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_DELIMITER = "EOF"
_DELIMITER_LIKE = re.compile(rf"{_DELIMITER}\d*+")


def command_line(reproducer: Reproducer) -> str:
    """One shell line, to run in a folder that holds the reproducer's files."""
    return " | ".join(map(_stage_line, reproducer.stages))


def script(reproducer: Reproducer) -> str:
    """A block that writes the files and runs the command, in one paste."""
    return "".join(_here_document(name, text) for name, text in reproducer.files.items()) + command_line(reproducer)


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
