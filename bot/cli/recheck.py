"""`recheck`: run a stored repository's issues on the installed builds, now."""

import asyncio
import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import click
from sqlalchemy import Connection

from bot import app
from bot.cli.counting import counting
from bot.cli.options import check_repository
from bot.cli.reports import printable
from bot.core.comment.markup import counted
from bot.core.comment.output import reproduction_json
from bot.core.comment.runs import finding_line
from bot.core.duplicates.running import same_crashes
from bot.core.errors import UserError
from bot.core.runs import Build
from bot.execution import Verifier, open_verifier
from bot.execution.session import WORKERS
from bot.server_settings import ServerSettings, load_settings
from bot.services.backlog import recheck as rechecking
from bot.services.backlog.answers import WORDING
from bot.services.backlog.findings import Found, grouped_by_place, unanswered
from bot.services.classify import upkeep
from bot.services.classify.reading import skipping_on_error
from bot.services.context import Context
from bot.store import contents, footprints, issues, repositories
from bot.store.repositories import Repository

PLAIN_PROGRESS_EVERY = 50


@click.command()
@click.argument("name", metavar="OWNER/NAME", callback=check_repository)
@click.option("--json", "as_json_lines", is_flag=True, help="Print one JSON object for each issue with a reproducer.")
@click.option("--closed", is_flag=True, help="Also run the closed issues, to find those that fail again.")
def recheck(name: str, as_json_lines: bool, closed: bool) -> None:
    """Run the stored open issues' reproducers on the builds that have not run them. Nothing is written to GitHub.

    Each issue's runs are stored as it ends, so after Ctrl-C the same command goes on from there.
    """
    app.configure_logging(logging.WARNING)
    asyncio.run(_recheck(load_settings(), name, as_json_lines, closed))


async def _recheck(settings: ServerSettings, name: str, as_json_lines: bool, closed: bool) -> None:
    async with app.open_context(settings) as context:
        database = context.database
        repository = await database.read(repositories.named, name)
        if repository is None:
            raise UserError(f"{name} is not stored. Load it first, with `crash-triage backfill` or `import`.")
        if not repository.settings.verification.enabled:
            raise UserError(f"The settings of {name} switch verification off.")
        verifier = await asyncio.to_thread(open_verifier, settings.toolchains)
        if not (builds := list(await asyncio.to_thread(verifier.builds))):
            raise UserError("No compiler is installed. `crash-triage toolchains add llvm@17..23` installs LLVM's.")
        while await upkeep.reread(context) is not None:  # After an upgrade.
            pass
        due = await database.read(footprints.unchecked, repository.id, rechecking.pool_of(builds))
        made = await _run_all(context, verifier, repository, [n for n, is_open in due if is_open or closed], builds)
        while await upkeep.reclassify(context, repository) is not None:
            pass
        with database.reading() as connection:
            found = unanswered(connection, repository.id)
            lines = (
                _as_json(connection, repository, found, closed)
                if as_json_lines
                else _readable(connection, repository, found)
            )
            for line in lines:
                click.echo(line)
    counts = Counter(each.finding for each in found.values())
    totals = ", ".join(f"{wording}: {counts[finding]:,}" for finding, wording in WORDING.items())
    click.echo(
        f"Made {counted(sum(made), 'run')} of {counted(sum(map(bool, made)), 'issue')}. {totals.capitalize()}.",
        err=True,
    )


async def _run_all(
    context: Context, verifier: Verifier, repository: Repository, numbers: Sequence[int], builds: Sequence[Build]
) -> list[int]:
    """Several issues at once, since the last runs of each are made one after another."""
    waiting, made = iter(numbers), list[int]()

    async def work() -> None:
        for number in waiting:
            with skipping_on_error(repository, number):
                made.append(await rechecking.recheck(context, verifier, repository, number, builds, by_hand=True))
            progress.advance(bar)
            if progress.disable and len(made) % PLAIN_PROGRESS_EVERY == 0:
                click.echo(f"{len(made):,} of {counted(len(numbers), 'issue')}", err=True)

    with counting() as progress:
        bar = progress.add_task("Rechecking", total=len(numbers))
        await asyncio.gather(*(work() for _ in range(max(2, WORKERS // 2))))
    return made


def _as_json(connection: Connection, repository: Repository, found: Mapping[int, Found], closed: bool) -> Iterator[str]:
    crashed = {each.number: each for each in footprints.of_repository(connection, repository.id)}
    by_place = grouped_by_place(crashed.values())
    for number, is_open in footprints.runnable(connection, repository.id):
        issue = issues.find(connection, repository.id, number) if is_open or closed else None
        if stored := issue and contents.get(connection, issue.id):
            shown, own = stored.reading.reproduction, crashed.get(number)
            alike = same_crashes(own, by_place.get(own.footprint.key, [])) if own else []
            yield json.dumps(
                {
                    "number": number,
                    "reproduce": reproduction_json(shown) if shown else None,
                    "same_crash_as": sorted(each.number for each in alike),
                    "finding": found[number].finding if number in found else None,
                }
            )


def _readable(connection: Connection, repository: Repository, found: Mapping[int, Found]) -> Iterator[str]:
    titles = issues.numbered(connection, repository.id, found)
    for each in sorted(found.values(), key=lambda each: list(WORDING).index(each.finding)):
        match, number = each.original, each.issue.number
        said = f"Same bug as #{match.number}: {', '.join(match.reasons)}." if match else ""
        said = said or re.sub(r"\*\*|`", "", finding_line(each.finding, each.issue.footprint.standing))
        yield printable(f"#{number} {titles[number].title[:100]}\n    {said}")
