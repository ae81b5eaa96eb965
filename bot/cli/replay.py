"""`crash-triage replay`: what the bot would have said on a repository's past issues."""

import json
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track
from rich.table import Column, Table
from rich.text import Text

from bot.cli.options import EXISTING_FILE, config_option, rules_for
from bot.core.comment.markup import counted
from bot.core.comment.output import as_json
from bot.core.labels import KnownLabels, Labeller
from bot.services.history import replay as service
from bot.services.history.accuracy import LabelTally, ReplayAccuracy
from bot.services.history.exports import good_issues


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--json", "as_lines", is_flag=True, help="Print each issue's verdict, one JSON object a line.")
@click.option("--repo", metavar="OWNER/NAME", help="The repository, if FILE names none or several.")
@config_option
def replay(file: Path, as_lines: bool, repo: str | None, config: Path | None) -> None:
    """Backtest on a repository's export, and print the accuracy.

    FILE is JSON Lines or the output of `gh issue list --json`, plain or gzipped. Each issue is classified from its own
    title, body and creation time, and from earlier issues only.
    """
    exported = good_issues(file, lambda problem: click.echo(f"{file}: skipped {problem}", err=True))
    name, issues = service.choose_repository(exported, repo)
    rules = rules_for(name, config)
    results = service.replay(issues, rules)
    if as_lines:
        for result in results:
            click.echo(json.dumps({"number": result.issue.number, **as_json(result.verdict)}))
        return
    accuracy = ReplayAccuracy(issues, Labeller(rules, KnownLabels(service.list_labels(issues))).is_component_label)
    stderr = Console(stderr=True)
    shown = track(results, "Replaying", len(issues), console=stderr, transient=True, disable=not stderr.is_terminal)
    for result in shown:
        accuracy.add(result)
    click.echo(f"{name or file.name}: {counted(accuracy.issues, 'issue')}, {accuracy.failures:,} with a failure\n")
    Console().print(_label_table(accuracy), "", _duplicate_table(accuracy))


def _label_table(accuracy: ReplayAccuracy) -> Table | str:
    if not accuracy.all_reports.issues:
        return "No issue has a component label, so labels cannot be checked."
    table = _table("Component label", "Issues", "Ranked first", "Applied", "Precision", "Coverage")
    table.caption = (
        "Counted on issues to which maintainers gave a component label. Precision is the share of applied labels "
        "that they gave too; coverage is the share of the issues that got theirs. "
        "Only a report with a failure is labelled."
    )
    for name, tally in sorted(accuracy.by_label.items(), key=lambda item: (-item[1].issues, item[0])):
        table.add_row(Text(name), *_label_cells(tally))
    table.add_section()
    table.add_row("All reports", *_label_cells(accuracy.all_reports))
    table.add_row("With a failure", *_label_cells(accuracy.failure_reports), style="bold")
    return table


def _label_cells(tally: LabelTally) -> tuple[str, ...]:
    return (
        f"{tally.issues:,}",
        _share(tally.ranked_first, tally.issues),
        f"{tally.applied:,}",
        _share(tally.applied_rightly, tally.applied),
        _share(tally.applied_rightly, tally.issues),
    )


def _duplicate_table(accuracy: ReplayAccuracy) -> Table:
    tally, known = accuracy.duplicates, len(accuracy.duplicates.ranks)
    table = _table("Duplicates", "Issues", "Of", "Share")
    table.caption = "Maintainers link only some duplicates, so a likely match without a link is not always wrong."
    for name, count, total in (
        ("Linked to an earlier issue", known, accuracy.issues),
        ("  it was ranked first", tally.found_within(1), known),
        ("  it was in the first three", tally.found_within(3), known),
        ("  it was in the first ten", tally.found_within(10), known),
        ("  it was called a likely duplicate", tally.called_likely, known),
        ("Given a likely duplicate", tally.issues_with_a_likely_match, accuracy.issues),
    ):
        table.add_row(name, f"{count:,}", f"{total:,}", _share(count, total))
    return table


def _table(subject: str, *figures: str) -> Table:
    columns = (Column(figure, justify="right") for figure in figures)
    return Table(Column(subject, overflow="fold"), *columns, caption_justify="left")


def _share(count: int, total: int) -> str:
    return f"{count / total:.0%}" if total else "-"
