"""Reading saved reports, and printing their verdicts."""

import json
import re
from collections.abc import Iterator

import click

from bot.core.comment import render_comment
from bot.core.comment.output import as_json
from bot.core.errors import UserError
from bot.core.pipeline import Verdict
from bot.core.text.damage import clean_characters
from bot.core.text.document import MAX_CHARACTERS
from bot.core.text.thread import Thread

_MOST_UNREADABLE = 0.25  # A few stray bytes are normal in a log. An archive or UTF-16 has far more.
_TITLE = re.compile(r"#[ \t]++(.*)")
_JSON_OBJECT = re.compile(r'[\s\[]*+\{\s*+"')
_POST_FIELD = re.compile(r'"(?:body|comments)"\s*+:')
_TERMINAL_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def read_report(source: str) -> Thread:
    """A file, or standard input for `-`. A first line `# text` is the title, unless it is an issue as JSON."""
    try:
        with click.open_file(source, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise UserError(f"Cannot read {source}: {error.strerror}.") from error
    if len(text) > MAX_CHARACTERS:
        remedy = "Cut it down to the part around the failure."
        raise UserError(f"{source} is over the limit of {MAX_CHARACTERS:,} characters. {remedy}")
    if text.count("\0") + text.count("\ufffd") > len(text) * _MOST_UNREADABLE:
        raise UserError(f"{source} is not UTF-8 text. Unpack it, or save it as UTF-8.")
    if not text.strip():
        click.echo(printable(f"Warning: {source} is empty."), err=True)
    if _JSON_OBJECT.match(text) and _POST_FIELD.search(text):
        return _from_json(source, text)
    first_line, _, rest = text.lstrip().partition("\n")
    title = _TITLE.fullmatch(clean_characters(first_line))
    return Thread(title[1].strip(), rest) if title else Thread("", text)


def _from_json(source: str, text: str) -> Thread:
    from bot.services.history.exports import read_thread  # Here, so that a plain report does not wait for it to load.

    try:
        return read_thread(text)
    except UserError as error:
        raise UserError(f"Cannot read {source} as an issue: {error}.") from error


def print_verdict(source: str, verdict: Verdict, *, as_json_line: bool) -> None:
    if as_json_line:
        click.echo(json.dumps({"source": source, **as_json(verdict)}))
    else:
        click.secho(printable(f"==> {source} <=="), bold=True)
        click.echo(printable("\n".join(_readable(verdict))) + "\n")


def printable(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _TERMINAL_CONTROL.sub("", text)


def _readable(verdict: Verdict) -> Iterator[str]:
    comment = render_comment(verdict, asked=True)
    if comment is None:
        yield "No failure found, so the bot would not comment."
    else:
        body, _, footer = comment.rpartition("<sub>")
        yield body + footer.removesuffix("</sub>")
        if render_comment(verdict) is None:
            yield "This only repeats the report, so the bot would post it only when asked."
    if verdict.reading.components:
        yield ""
    for component in verdict.reading.components[:2]:
        yield f"Component {component.name}: {'; '.join(component.evidence[:2])}"
