"""`doctor`: what is wrong with this installation, and how to mend it."""

import asyncio

import click

from bot.proxies import open_http
from bot.server_settings import ServerSettings, load_settings
from bot.services.doctor import Diagnosis, Grade, github_app, machine, sources

COLOURS = {Grade.OK: "green", Grade.NOTE: "yellow", Grade.FAULT: "red"}
GRADE_WIDTH = 7
SUBJECT_WIDTH = 14


@click.command()
@click.option("--verify-only", is_flag=True, help="Check only what `worker --verify-only` needs.")
def doctor(verify_only: bool) -> None:
    """Check the App, database, sandbox, toolchains and sources. Exits 1 on a fault; notes are only advice."""
    faults = asyncio.run(_report(load_settings(), verify_only))
    click.echo(f"\nFaults: {faults or 'none'}.")
    if faults:
        raise SystemExit(1)


async def _report(settings: ServerSettings, verify_only: bool) -> int:
    async with open_http() as http:
        grades = [] if verify_only else [_show(finding) async for finding in github_app.check(settings, http)]
    grades += map(_show, machine.check(settings, verify_only=verify_only))
    grades += map(_show, sources.check(settings, verify_only=verify_only))
    return grades.count(Grade.FAULT)


def _show(finding: Diagnosis) -> Grade:
    grade = click.style(finding.grade.ljust(GRADE_WIDTH), fg=COLOURS[finding.grade])
    lines = [*finding.fact.splitlines(), *finding.remedy.splitlines()]
    next_line = "\n" + " " * (GRADE_WIDTH + SUBJECT_WIDTH)
    click.echo(grade + finding.subject.ljust(SUBJECT_WIDTH) + next_line.join(lines))
    return finding.grade
