"""`python -m benchmarks DATA [NAME]...` runs the named benchmarks, or all of them."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

import click

from benchmarks.figures import Options

NAMES = [
    "extraction",
    "accuracy",
    "labels",
    "duplicates",
    "reduction",
    "scripts",
    "backlog",
    "commands",
    "server",
    "webhook",
    "dashboard",
    "faults",
]


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--quick", is_flag=True, help="Use small sizes, to check that the benchmarks run.")
def main(data: Path, names: tuple[str, ...], quick: bool) -> None:
    """Measure the product on DATA. Exits 1 if a figure misses its target."""
    missed = False
    for name in names or NAMES:
        click.secho(name, bold=True)
        with tempfile.TemporaryDirectory() as scratch:
            for figure in import_module(f"benchmarks.{name}").run(Options(data, Path(scratch), quick)):
                click.echo(f"  {figure}")
                missed |= figure.missed
    sys.exit(missed)


if __name__ == "__main__":
    main()
