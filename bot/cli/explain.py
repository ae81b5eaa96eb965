"""`crash-triage explain`: triage saved reports, with no server, store or credentials."""

from dataclasses import replace
from pathlib import Path

import click

from bot.cli.options import check_repository, config_option, rules_for
from bot.cli.reports import print_verdict, printable, read_report
from bot.core.errors import UserError
from bot.core.labels import Labeller
from bot.core.pipeline import Reading, Verdict, read
from bot.core.plan import plan_new_issue
from bot.core.rules import Rules
from bot.core.text.links import find_links
from bot.core.text.thread import Thread


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--repo",
    metavar="OWNER/NAME",
    callback=check_repository,
    help="The reports' repository. Without it, the project is inferred from the text.",
)
@config_option
@click.option("--json", "as_json_line", is_flag=True, help="Print one JSON object for each report.")
@click.option("--fetch", is_flag=True, help="Also read Compiler Explorer links and attachments, over the network.")
def explain(files: tuple[str, ...], repo: str | None, config: Path | None, as_json_line: bool, fetch: bool) -> None:
    """Triage saved reports, and print the comment that the bot would post.

    Each FILE is Markdown, a plain log or the output of `gh issue view --json`, and - is standard input. A first line
    "# text" is the title.
    """
    rules = rules_for(repo, config)
    has_failed = False
    for source in files:
        try:
            thread = read_report(source)
            verdict = classify(with_attachments(thread) if fetch else thread, rules)
        except UserError as error:
            click.ClickException(printable(str(error))).show()
            has_failed = True
        else:
            print_verdict(source, verdict, as_json_line=as_json_line)
    if has_failed:
        raise click.exceptions.Exit(1)


def classify(thread: Thread, rules: Rules) -> Verdict:
    return judge(read(thread, rules), rules)


def judge(reading: Reading, rules: Rules) -> Verdict:
    """The verdict on a report with no repository behind it."""
    labeller = Labeller(rules)
    labels = labeller.rank(reading.evidence, reading.assessed)
    return plan_new_issue(Verdict(reading, labels, is_public=True), labeller).verdict


def with_attachments(thread: Thread) -> Thread:
    # Imported here: these take longer to load than all the rest of `explain`.
    import asyncio

    from bot.fetch import Fetcher
    from bot.proxies import open_http

    async def fetch() -> Thread:
        async with open_http() as session:
            return replace(thread, attachments=await Fetcher(session).fetch(find_links(thread)))

    return asyncio.run(fetch())
