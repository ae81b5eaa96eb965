"""A progress bar for work on many issues."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def counting() -> Progress:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
