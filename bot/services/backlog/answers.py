"""A triager's answers to findings. They are stored as decisions, and the next visit writes them to GitHub."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from bot.core.comment import code
from bot.core.pipeline import Reading
from bot.core.runs.findings import Answer, Finding
from bot.core.verdict import Match
from bot.repository_settings import Mode
from bot.services import tasks
from bot.services.backlog.findings import Found, unanswered
from bot.services.classify.classifier import told_finding
from bot.services.triage import decisions
from bot.services.triage.decisions import Decision, RefusedError
from bot.store import actions, issues, jobs
from bot.store.actions import ActionKind
from bot.store.issues import Issue
from bot.store.repositories import Repository

CLOSABLE = (Finding.GONE, Finding.SAME)
WORDING = {
    Finding.GONE: "no longer fails",
    Finding.SAME: "same bug",
    Finding.BACK: "fails again",
    Finding.STILL: "still fails",
}


class Shown(BaseModel):
    """The row that the person answered. If the finding has changed since, the answer is refused."""

    number: int = Field(gt=0, lt=2**31)
    finding: Finding
    original: int | None = Field(None, gt=0, lt=2**31)


@dataclass(slots=True)
class Answered:
    action_ids: list[int] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def why_silent(repository: Repository) -> str | None:
    """Why the bot cannot comment or close here."""
    if not repository.is_served:
        return "The App is not running on this repository"
    mode = repository.settings.mode
    return None if mode in (Mode.ACTIVE, Mode.APPROVE) else f"The bot is in {mode} mode"


def answer(
    connection: Connection, repository: Repository, rows: Sequence[Shown], given: Answer, actor: str
) -> Answered:
    """A refusal for one issue leaves the others' answers standing."""
    if given.comments and (reason := why_silent(repository)):
        raise RefusedError(f"{reason}, so it cannot comment or close.")
    waiting, outcome = unanswered(connection, repository.id), Answered()
    known = issues.numbered(connection, repository.id, [row.number for row in rows])
    for row in {row.number: row for row in rows}.values():
        try:
            issue = _check(connection, known.get(row.number), row, waiting.get(row.number), given)
            decision = Decision(answer=given, finding=row.finding)
            if row.original and given is Answer.CLOSE:
                decisions.check_original(connection, issue, row.original)
                decision = Decision(answer=given, finding=row.finding, duplicate_of=row.original)
            detail = _detail(given, row.finding, row.original)
            outcome.action_ids += filter(None, [decisions.log(connection, repository, issue, decision, detail, actor)])
            outcome.numbers.append(row.number)
            if given.comments:
                jobs.add(connection, tasks.triage(repository, row.number))
        except RefusedError as refusal:
            outcome.refusals.append(f"#{row.number}: {refusal}")
    return outcome


def why_lapsed(repository: Repository, issue: Issue, reading: Reading, matches: Sequence[Match]) -> str | None:
    """Why an answer that waits to be written must not be, now that the issue has been read from GitHub."""
    if not (issue.answer_pending and issue.was_told_to_comment):
        return None
    if why_silent(repository) or issue.off:
        return "the bot may no longer comment there"
    finding = told_finding(issue, reading)
    originals = [match.number for match in matches if match.is_proved]
    is_same = issue.duplicate_of in originals if issue.duplicate_pending else bool(originals)
    return None if finding and (is_same or finding is not Finding.SAME) else "its finding has changed"


def lapse(connection: Connection, seen: Issue, cause: str) -> Issue:
    """Drop an unwritten answer, which would otherwise be written at some later visit. Its finding is asked again."""
    issue = issues.get(connection, seen.id)
    if not (issue.answer_pending and issue.was_told_to_comment and issue.has_answer_of(seen)):
        return issue
    if issue.duplicate_pending and issue.duplicate_of and issue.answered_finding == Finding.SAME:
        decisions.drop_decided_link(connection, issue.id, issue.duplicate_of)
    actions.add(connection, issue, ActionKind.LAPSED, cause)
    return issues.change(connection, issue.id, answer=Answer.UNDONE, answered_finding=None, answer_pending=False)


def is_closing_undone(connection: Connection, issue: Issue) -> bool:
    decided = (each for each in actions.of_issue(connection, issue.id) if each.kind == ActionKind.DECIDED)
    closings = [each for each in decided if each.detail == _detail(Answer.CLOSE, Finding.GONE)]
    return bool(closings) and closings[-1].undo is None and not issue.duplicate_of


def _detail(given: Answer, finding: Finding, original: int | None = None) -> str:
    return f"{given}: {WORDING[finding]}" + (f" as #{original}" if original else "")


def _check(connection: Connection, issue: Issue | None, row: Shown, found: Found | None, given: Answer) -> Issue:
    if issue is None or issue.erased:
        raise RefusedError("There is no such issue.")
    if found is None or (found.finding, found.original and found.original.number) != (row.finding, row.original):
        decided = [each for each in actions.of_issue(connection, issue.id) if each.kind == ActionKind.DECIDED]
        if decided and issue.answered_finding == row.finding:
            raise RefusedError(f"{code(decided[-1].actor or '')} has already decided {code(decided[-1].detail)}.")
        raise RefusedError("This finding has changed since the page was loaded.")
    if given is Answer.CLOSE and row.finding not in CLOSABLE:
        raise RefusedError("It still fails, so the bot does not close it.")
    return issue
