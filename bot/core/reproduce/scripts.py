"""A thread's scripts as they were before they were pasted."""

from collections.abc import Iterator
from dataclasses import replace

from bot.core.failures.failure import Failure
from bot.core.invocation import Invocation
from bot.core.invocation.languages import PYTHON
from bot.core.invocation.tools import PYTHON_TOOL
from bot.core.reproduce.environment import find_environment
from bot.core.reproduce.shell import fits_in_comment, is_repeatable
from bot.core.reproduce.source_choice import rank_sources
from bot.core.reproduce.sources import Source
from bot.core.reproducer import Reproducer
from bot.core.scripts import INTERPRETER, TABLE
from bot.core.scripts.mending import mended
from bot.core.text.document import Document
from bot.core.text.excerpts import excerpt
from bot.core.text.patterns import Pattern

_NAME = "repro.py"
_MOST_SCRIPTS = 3


def guessed_scripts(document: Document, sources: list[Source], reported: Failure) -> Iterator[Reproducer]:
    """Each alone, and then the author's as one, since a notebook's cells are pasted one by one."""
    scripts = [source for source in sources if source.language is PYTHON]
    ranked = rank_sources("", PYTHON_TOOL, scripts, reported)[:_MOST_SCRIPTS]
    cells = [source for source in scripts if source.is_authors]
    is_notebook = not all(cell.stands_alone for cell in cells[1:])
    texts = [*(source.text for source in ranked), *["\n".join(cell.text for cell in cells)] * is_notebook]
    command = Invocation(INTERPRETER, (_NAME,), find_environment(document.text, reported.position) if texts else ())
    for text in filter(None, map(mended, texts)):
        found = Reproducer((command,), {_NAME: text}, guessed=True)
        if not found.is_script:
            continue
        if any(text == f"{source.text}\n" for source in scripts):
            yield found
        elif fits_in_comment(found.files, minimised=True) and is_repeatable(found):  # It is nowhere else to be had.
            yield replace(found, mended=True)


def with_switches(script: Reproducer, document: Document) -> Iterator[Reproducer]:
    """With each setting that the reporter's machine may have had by default."""
    command, text = script.stages[0], "".join(script.files.values())
    for switch in TABLE["switches"].get(script.framework, ()):
        variable = switch["variable"]
        is_set = variable in dict(command.environment) or f'"{variable}"]' in text.replace("'", '"')
        is_hinted = Pattern(switch["used"]).occurs_in(text) or Pattern(switch["said"]).occurs_in(excerpt(document.text))
        if is_hinted and not is_set:
            environment = (*command.environment, (variable, switch["value"]))
            yield replace(script, stages=(replace(command, environment=environment),), guessed=True)
