"""Show how the work tree reads reports differently from a git revision, before a rule ships.

    python -m benchmarks.changes REVISION CORPUS...

Each side runs its own `explain --json` in a process of its own, so any revision that has that command will do.
"""

import io
import json
import subprocess
import sys
import tarfile
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click

from benchmarks.synthetic import read_corpus

ROOT = Path(__file__).parents[1]
# Run in a tree's root, which `-c` puts before any installed copy. The files come on standard input, as they are many.
EXPLAIN = "import sys; from bot.cli.explain import explain; explain(['--json', *sys.stdin.read().splitlines()])"
FIELDS = ("failure", "signature", "components", "reproducer")

Summary = dict[str, str]


@click.command()
@click.argument("revision")
@click.argument("corpora", nargs=-1, required=True, metavar="CORPUS...", type=click.Path(exists=True, path_type=Path))
def main(revision: str, corpora: tuple[Path, ...]) -> None:
    """Print what differs between REVISION and the work tree. A CORPUS is an export, a report, or a folder of them."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        old_tree = _check_out(revision, Path(scratch))
        names = {}
        for number, (name, text) in enumerate(report for corpus in corpora for report in _reports(corpus)):
            path = Path(scratch, f"{number}.md")
            path.write_bytes(text)
            names[str(path)] = name
        if not names:
            raise click.ClickException("There is no report in these corpora.")
        old, new = pool.map(lambda tree: _read_with(tree, list(names)), (old_tree, ROOT))
    changed: Counter[str] = Counter()
    for path, name in names.items():
        before, after = old.get(path, {}), new.get(path, {})
        if fields := [field for field in FIELDS if before.get(field) != after.get(field)]:
            click.secho(name, bold=True)
            changed.update(["reports", *fields])
        for field in fields:
            click.echo(f"  {field}\n    - {before.get(field, 'not read')}\n    + {after.get(field, 'not read')}")
    counts = ", ".join(f"{field} {changed[field]}" for field in FIELDS)
    click.echo(f"{changed['reports']} of {len(names)} reports changed: {counts}")


def _check_out(revision: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", "--end-of-options", revision, "bot"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise click.ClickException(archive.stderr.decode(errors="replace").strip())
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tree:
        tree.extraction_filter = getattr(tarfile, "data_filter", None)  # Not in every release of Python 3.11.
        tree.extractall(folder)
    return folder


def _reports(corpus: Path) -> Iterator[tuple[str, bytes]]:
    """Each report's name and text. An export's comments are left out, as they are when an issue is opened."""
    for path in sorted([*corpus.glob("*.md"), *corpus.glob("*.jsonl*")]) if corpus.is_dir() else [corpus]:
        if {".json", ".jsonl"}.intersection(path.suffixes):
            for issue in read_corpus(path):
                yield f"{issue.repo or path.name}#{issue.number}", f"# {issue.title}\n{issue.body}".encode()
        else:
            yield str(path), path.read_bytes()


def _read_with(tree: Path, paths: list[str]) -> dict[str, Summary]:
    """A report that the tree refuses, or does not reach, is left out. Its message goes to standard error."""
    command = [sys.executable, "-c", EXPLAIN]
    output = subprocess.run(command, cwd=tree, input="\n".join(paths), stdout=subprocess.PIPE, text=True).stdout
    if not output:
        raise click.ClickException(f"{'The work tree' if tree == ROOT else 'The revision'} read no report.")
    return {verdict["source"]: _summary(verdict) for verdict in map(json.loads, output.splitlines())}


def _summary(verdict: dict[str, Any]) -> Summary:
    failure, reproducer = verdict["failure"], verdict["reproduce"]
    return {
        "failure": _failure(failure) if failure else "none",
        "signature": failure["signature"] if failure else "none",
        "components": ", ".join(component["name"] for component in verdict["components"]) or "none",
        "reproducer": _reproducer(reproducer) if reproducer else "none",
    }


def _failure(failure: dict[str, Any]) -> str:
    culprit = next((frame["function"] for frame in failure["frames"] if frame["function"]), None)
    return f"{failure['kind']} {failure['message']!r} at {failure['file']}:{failure['line']} in {culprit!r}"


def _reproducer(reproducer: dict[str, Any]) -> str:
    """A file is shown by its start, its length and a checksum."""
    files = reproducer["files"].items()
    shown = (f"[{name}: {text[:40]!r}, {len(text)}, {zlib.crc32(text.encode()):08x}]" for name, text in files)
    return " ".join((reproducer["command"], *shown))


if __name__ == "__main__":
    main()
