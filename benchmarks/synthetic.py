"""Any number of varied issues, grown from real ones. `python -m benchmarks.synthetic CORPUS N` prints an export."""

import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from bot.services.history.exports import ExportedIssue, read_export

REPOSITORY = "llvm/llvm-project"
END = datetime(2026, 3, 31, tzinfo=UTC)
SPAN = timedelta(days=5 * 365)
BODY_CHARACTERS = 4000
RENAMED_SHARE = 0.4
DUPLICATE_SHARE = 0.08
CLOSED_SHARE = 0.7
MEAN_DAYS_OPEN = 40
_COMPOUND_NAME = re.compile(r"\b([A-Za-z][a-z]+(?:[A-Z_][a-z]+)+)\b")
_SUFFIXES = [
    f"{first}{second}"
    for first in ("Base", "Deep", "Fast", "Late", "Next", "Wide")
    for second in ("Arg", "Bit", "Def", "Key", "Map", "Ref", "Set", "Use")
]


def read_corpus(path: Path) -> list[ExportedIssue]:
    """The issues of one export, or of every export in a folder."""
    files = sorted(path.glob("*.jsonl*")) if path.is_dir() else [path]
    return [line for file in files for line in read_export(file) if isinstance(line, ExportedIssue)]


def generate(corpus: Path, count: int, seed: int = 0) -> Iterator[ExportedIssue]:
    """Issues 1 to `count` of one tracker, evenly spread over five years.

    Each is a real issue with some of its identifiers renamed throughout and a line of another's text added, so the
    vocabulary and the number of distinct failures grow with `count`. A duplicate is renamed as its original was.
    """
    chance = random.Random(seed)
    sources = read_corpus(corpus)
    templates = [_COMPOUND_NAME.split(f"{issue.title}\n{issue.body[:BODY_CHARACTERS]}") for issue in sources]
    asides = [issue.title for issue in sources]
    bugs: list[tuple[int, int]] = []  # For each issue, its source and the number that seeds its renaming.
    for number in range(1, count + 1):
        is_duplicate = bugs and chance.random() < DUPLICATE_SHARE
        source, original = chance.choice(bugs) if is_duplicate else (chance.randrange(len(sources)), number)
        bugs.append((source, original))
        title, _, body = _rename(templates[source], random.Random(f"{seed}:{original}")).partition("\n")
        created_at = END - SPAN * (1 - number / count)
        closed_at = created_at + timedelta(days=chance.expovariate(1 / MEAN_DAYS_OPEN))
        is_closed = closed_at < END and chance.random() < CLOSED_SHARE
        yield ExportedIssue(
            repo=REPOSITORY,
            number=number,
            title=title,
            body=f"{chance.choice(asides)}\n\n{body}",
            created_at=created_at,
            closed_at=closed_at if is_closed else None,
            state="closed" if is_closed else "open",
            labels=sources[source].labels,
            duplicate_of=original if is_duplicate and is_closed else None,
        )


def _rename(template: list[str], chance: random.Random) -> str:
    """The template's odd items are its names."""
    renamed = {
        name: name + chance.choice(_SUFFIXES) if chance.random() < RENAMED_SHARE else name
        for name in dict.fromkeys(template[1::2])
    }
    pieces = template.copy()
    pieces[1::2] = [renamed[name] for name in template[1::2]]
    return "".join(pieces)


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.argument("count", type=click.IntRange(1))
def main(corpus: Path, count: int) -> None:
    for issue in generate(corpus, count):
        click.echo(issue.model_dump_json())


if __name__ == "__main__":
    main()
