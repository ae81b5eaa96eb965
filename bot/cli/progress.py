"""A session's progress, in a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.execution import Progress


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    # Imported here: rich takes as long to load as a compiler takes to run.
    from rich import progress as display
    from rich.console import Console

    columns = (display.SpinnerColumn(), display.TextColumn("{task.description}"), display.TimeElapsedColumn())
    with display.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting")
        yield lambda now: bar.update(task, description=f"{now.step} · {now.size:,} characters · {now.calls} runs")
