"""Lists of issues, and the review queue."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, or_, select, true

from bot.store.actions import ActionKind
from bot.store.contents import Classification
from bot.store.dashboard.scope import WAITING, Condition, Filter, Page, Scope, summary
from bot.store.dashboard.summaries import NUMBERS, Question
from bot.store.database import now
from bot.store.schema import actions, issue_contents, issue_summaries, issues


@dataclass(frozen=True)
class IssueRow:
    number: int
    title: str
    is_open: bool
    created_at: datetime | None
    closed_at: datetime | None
    duplicate_of: int | None
    kind: str | None
    message: str | None
    culprit: str | None
    running_pass: str | None
    release: str | None
    signature: str | None
    component: str | None
    labels: list[str]


def issue_page(scope: Scope, chosen: Filter, *within: Condition) -> Page[IssueRow]:
    found = scope.found(chosen, [*within, *scope.matching(chosen)])
    page, _ = scope.page(chosen, found, "date_order", true(), descending=chosen.sort != "oldest")
    return Page(list(numbered(scope, [row.date_order % NUMBERS for row in page.items]).values()), page.total)


def review_queue(scope: Scope, chosen: Filter) -> tuple[Page[tuple[int, Question]], dict[Question, int]]:
    """Issues' numbers with their questions, and each question's count. Pages are of issues, and one may have two."""
    conditions = [summary.is_open, *scope.matching(chosen)]
    found = scope.found(chosen, conditions, summary.asks_duplicate, summary.label_question)
    asks = {question: found.c.label_question == question for question in Question}
    asks[Question.DUPLICATE] = found.c.asks_duplicate
    wanted = [chosen.ask] if chosen.ask else WAITING
    shown = or_(*(asks[question] for question in wanted))
    page, counts = scope.page(chosen, found, "date_order", shown, *asks.values(), descending=chosen.sort != "oldest")
    items = [
        (row.date_order % NUMBERS, question)
        for row in page.items
        for question in wanted
        if (row.asks_duplicate if question is Question.DUPLICATE else row.label_question == question)
    ]
    return Page(items, page.total), dict(zip(asks, counts, strict=True))


def numbered(scope: Scope, numbers: Sequence[int]) -> dict[int, IssueRow]:
    """In the order given."""
    columns = (summary.labels if name == "labels" else issues.c[name] for name in IssueRow.__annotations__)
    query = select(*columns).join_from(issues, issue_summaries).where(*_with_numbers(scope, numbers))
    found = {
        row.number: IssueRow(**row._asdict() | {"labels": row.labels.split("\n")[1:-1]}) for row in scope.fetch(query)
    }
    return {number: found[number] for number in numbers if number in found}


def classifications(scope: Scope, numbers: Sequence[int]) -> dict[int, tuple[int, Classification | None]]:
    """Each issue's id and classification."""
    query = select(issues.c.number, issues.c.id, issue_contents.c.judgement).outerjoin(issue_contents)
    found = scope.fetch(query.where(*_with_numbers(scope, numbers)))
    return {number: (id_, text and Classification.model_validate_json(text)) for number, id_, text in found}


def _with_numbers(scope: Scope, numbers: Sequence[int]) -> tuple[Condition, Condition]:
    return issues.c.repository_id == scope.repository.id, issues.c.number.in_(numbers)


def recent_decisions(connection: Connection, repository_id: int, limit: int) -> Sequence[Row[*tuple[Any, ...]]]:
    """Those that can still be undone, newest first."""
    query = (
        select(actions.c.id, issues.c.number, actions.c.at, actions.c.detail, actions.c.actor)
        .join_from(actions, issues)
        .where(actions.c.repository_id == repository_id, actions.c.kind == ActionKind.DECIDED)
        .where(actions.c.undo.is_not(None), ~issues.c.erased)
    )
    return connection.execute(query.order_by(actions.c.at.desc()).limit(limit)).all()


def lapsed_answers(connection: Connection, repository_id: int, limit: int) -> Sequence[Row[int, str]]:
    """The numbers of the issues whose answer was dropped in the last day and not given again, each with why."""
    query = (
        select(issues.c.number, actions.c.detail)
        .join_from(actions, issues)
        .where(actions.c.repository_id == repository_id, actions.c.kind == ActionKind.LAPSED)
        .where(actions.c.at > now() - timedelta(days=1), issues.c.answered_finding.is_(None), ~issues.c.erased)
    )
    return connection.execute(query.order_by(actions.c.at.desc()).limit(limit)).all()
