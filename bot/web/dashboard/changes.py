"""The forms that change something. `routes` has checked the CSRF token and the triage role."""

from collections.abc import Collection, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field, Json, StringConstraints

from bot.core.comment import code
from bot.core.comment.markup import counted
from bot.services import tasks
from bot.services.dashboard import reviewing
from bot.services.dashboard.reviewing import Proposal, ReviewAnswer, ReviewOutcome
from bot.services.triage.decisions import RefusedError
from bot.store import jobs
from bot.web.dashboard.sessions import FlashMessage
from bot.web.dashboard.view import FormModel, PageView, parse

# Both keep a notice small enough for its cookie.
MOST_AT_ONCE = 100
LONGEST_REFUSAL = 200

IdField = Annotated[int, Field(gt=0, lt=2**63)]
LabelField = Annotated[str, StringConstraints(strip_whitespace=True, max_length=50)]  # GitHub's limit.


class AnswerForm(BaseModel):
    answer: ReviewAnswer
    item: list[Json[Proposal]]
    label: LabelField = ""


class UndoForm(BaseModel):
    action: list[IdField] = Field(min_length=1, max_length=2 * MOST_AT_ONCE)


class ComponentForm(BaseModel):
    do: Literal["map", "create", "unmap"]
    component: str = Field(min_length=1, max_length=200)
    label: LabelField = ""


class RetryForm(BaseModel):
    job: IdField | None = None  # None: all of the repository's.


async def answer(view: PageView) -> FlashMessage:
    form = await read_form(view, AnswerForm, repeated="item")
    check_selection(form.item)
    actor = view.viewer.login
    outcome = await reviewing.answer(view.context, view.repository, form.item, form.answer, form.label, actor)
    problem = first_refusal(outcome.refusals)
    done = _what_was_done(form, outcome) if outcome.changed else "" if problem else "That was already so."
    return FlashMessage(done, problem, outcome.action_ids)


async def undo(view: PageView) -> FlashMessage:
    form = await read_form(view, UndoForm, repeated="action")
    numbers = await reviewing.undo(view.context, view.repository, form.action, view.viewer.login)
    return FlashMessage(f"Undone on {name_issues(numbers)}.")


async def map_component(view: PageView) -> FlashMessage:
    form = await read_form(view, ComponentForm)
    label = None if form.do == "unmap" else form.label
    if label == "":
        raise RefusedError("Type the label's name.")
    await reviewing.map_component(view.context, view.repository, form.component, label, create=form.do == "create")
    return FlashMessage(f"{code(form.component)} now gets {code(label) if label else 'its usual label, if any'}.")


async def retry_jobs(view: PageView) -> FlashMessage:
    form = await read_form(view, RetryForm)
    queued = await view.context.database.write_rows(jobs.retry, tasks.queue_of(view.repository), form.job)
    return FlashMessage(f"{counted(queued, 'job')} queued again.")


async def read_form(view: PageView, model: type[FormModel], repeated: str = "") -> FormModel:
    sent = await view.request.post()
    return parse(model, {**sent, repeated: sent.getall(repeated, [])})


def check_selection(rows: Collection[object]) -> None:
    if not 0 < len(rows) <= MOST_AT_ONCE:
        raise RefusedError(f"Select between 1 and {MOST_AT_ONCE} issues.")


def first_refusal(refusals: Sequence[str]) -> str:
    others = f" {counted(len(refusals) - 1, 'other issue')} could not be changed either." * (len(refusals) > 1)
    return "".join(refusals[:1])[:LONGEST_REFUSAL] + others


def _what_was_done(form: AnswerForm, outcome: ReviewOutcome) -> str:
    first, issues = outcome.changed[0], name_issues([proposal.number for proposal in outcome.changed])
    is_accepted = form.answer is ReviewAnswer.ACCEPT
    if form.answer is ReviewAnswer.CHANGE:
        return f"Labelled {issues} {code(form.label)}."
    if len(outcome.changed) > 1:
        return f"{'Accepted' if is_accepted else 'Rejected'} on {issues}."
    if first.draft:
        return f"{'Sent' if is_accepted else 'Dropped'} the draft for {issues}."
    if first.duplicate_of:
        return f"Marked {issues} as {'' if is_accepted else 'not '}a duplicate of #{first.duplicate_of}."
    label = code(first.label or "")
    return f"Labelled {issues} {label}." if is_accepted else f"Rejected {label} on {issues}."


def name_issues(numbers: Collection[int]) -> str:
    return f"#{min(numbers)}" if len(numbers) == 1 else counted(len(numbers), "issue")
