"""How values are worded on a page."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from markupsafe import Markup
from yarl import URL

from bot.core.comment.markup import counted
from bot.core.comment.regression import lit_test_with_notes
from bot.core.comment.steps import defused, findings, status_parts
from bot.core.comment.summary import short_name, site
from bot.core.failures.failure import Frame, Kind
from bot.services.dashboard.reviewing import Proposal
from bot.store.dashboard.rows import IssueRow
from bot.store.database import now

MISSING = "\u2013"
RECENT = timedelta(days=30)  # Until then a time is shown as an age, and afterwards as a date.
# Each unit, and how many of it are needed before it is used.
_UNITS = (
    ("y", timedelta(days=365), 2),
    ("mo", timedelta(days=30), 3),
    ("d", timedelta(days=1), 1),
    ("h", timedelta(hours=1), 1),
)


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.0%}"


def duration(length: timedelta) -> str:
    larger = (f"{length // unit} {name}" for name, unit, least in _UNITS if length >= least * unit)
    return next(larger, f"{max(1, length // timedelta(minutes=1))} min")


def day(time: datetime) -> str:
    return f"{time.day} {time:%b %Y}"


def when(time: datetime | None) -> str:
    if time is None:
        return MISSING
    age = now() - time
    text = day(time) if abs(age) > RECENT else f"in {duration(-age)}" if age < timedelta() else f"{duration(age)} ago"
    element = Markup('<time datetime="{}" title="{} UTC">{}</time>')
    return element.format(time.isoformat(timespec="seconds"), f"{day(time)}, {time:%H:%M}", text)


def phrase(text: str) -> Markup:
    """Text with backticks round its quotations. Nothing else in it is markup."""
    parts = text.split("`")
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))


def failure_name(issue: IssueRow) -> str:
    """What best tells a failure from others."""
    if issue.culprit and (issue.kind == Kind.SIGNAL or not issue.message):
        return f"{issue.message or 'Crash'} in {short_name(Frame(issue.culprit))}"
    return issue.message or issue.title


def with_filters(url: URL, **changes: object) -> URL:
    """The address with other filters, on its first page unless one is given."""
    query = {**url.query, "page": None, **changes}
    return url.with_query({name: str(value) for name, value in query.items() if value})


def proposal(number: int, label: str | None = None, duplicate_of: int | None = None, draft: str | None = None) -> str:
    return Proposal(number=number, label=label, duplicate_of=duplicate_of, draft=draft).model_dump_json(
        exclude_none=True
    )


_BY_OWN_NAME = (counted, day, defused, duration, failure_name, findings, percent, phrase, proposal, when, with_filters)
FILTERS: dict[str, Callable[..., Any]] = {function.__name__: function for function in _BY_OWN_NAME} | {
    "lit_test": lit_test_with_notes,
    "number": "{:,}".format,
    "run_status": status_parts,
    "short_name": lambda function: short_name(Frame(function)),
    "site": lambda place: site(place.file, place.line),
}
