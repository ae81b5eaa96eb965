"""Answers given on the dashboard. Each becomes the `/triage` commands that say the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from bot.core.comment import code
from bot.core.slash_commands import SlashCommand, Verb
from bot.repository_settings import Mode
from bot.services import tasks
from bot.services.classify.classifier import Classifier
from bot.services.classify.upkeep import classify_stored
from bot.services.context import Context
from bot.services.repositories import metadata
from bot.services.tasks import JobKind
from bot.services.triage import approving, decisions
from bot.services.triage.decisions import RefusedError
from bot.store import contents, issues, jobs, labels, repositories
from bot.store.issues import Issue
from bot.store.repositories import Repository


class ReviewAnswer(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    CHANGE = "change"


class Proposal(BaseModel):
    """What the person was shown. An answer is about this, even if the bot has changed its mind since."""

    number: int = Field(gt=0, lt=2**31)
    label: str | None = None
    duplicate_of: int | None = Field(None, gt=0, lt=2**31)
    draft: str | None = None


@dataclass(slots=True)
class ReviewOutcome:
    action_ids: list[int] = field(default_factory=list)
    changed: list[Proposal] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


async def answer(
    context: Context, repository: Repository, proposals: Sequence[Proposal], given: ReviewAnswer, label: str, actor: str
) -> ReviewOutcome:
    """`label` is the one to change to. A refusal for one issue leaves the others' answers standing."""
    if given is ReviewAnswer.CHANGE and not label:
        raise RefusedError("Type the label to give.")
    if given is not ReviewAnswer.REJECT:
        wanted = [
            (proposal.number, label if given is ReviewAnswer.CHANGE else proposal.label) for proposal in proposals
        ]
        for name in await context.database.read(_yet_to_create, repository, wanted):
            await _create_label(context, repository, name)

    def decide_each(connection: Connection) -> ReviewOutcome:
        outcome, classifier = ReviewOutcome(), Classifier.load(connection, context, repository)
        for proposal in proposals:
            try:
                issue = _issue(connection, repository, proposal.number)
                if proposal.draft and given is not ReviewAnswer.CHANGE:
                    approving.answer(connection, issue, proposal.draft, actor, is_approved=given is ReviewAnswer.ACCEPT)
                    _pass_on(connection, repository, issue)
                    outcome.changed.append(proposal)
                    continue
                commands = _commands(proposal, given, classifier.labeller.known_labels.spelling(label) or label)
                if done := _decide(connection, classifier, issue, commands, actor):
                    outcome.action_ids += done
                    outcome.changed.append(proposal)
            except RefusedError as refusal:
                outcome.refusals.append(f"#{proposal.number}: {refusal}")
        return outcome

    return await context.database.write(decide_each)


async def undo(context: Context, repository: Repository, action_ids: Sequence[int], actor: str) -> list[int]:
    """Undo all the decisions or none. Returns the numbers of their issues."""

    def undo_each(connection: Connection) -> list[Issue]:
        latest_first = sorted(set(action_ids), reverse=True)
        issue_ids = {decisions.undo(connection, repository, id_, actor).id for id_ in latest_first}
        undone = [issues.get(connection, issue_id) for issue_id in issue_ids]
        for issue in undone:
            _pass_on(connection, repository, issue)
        return undone

    undone = await context.database.write(undo_each)
    # Not left to the worker: a match that was rejected must be back on the next page.
    await context.database.run(classify_stored, context, repository, undone)
    return [issue.number for issue in undone]


async def map_component(
    context: Context, repository: Repository, component: str, label: str | None, *, create: bool = False
) -> None:
    """Have a component's issues get this label. None takes the choice back."""
    if component.lower() in map(str.lower, repository.settings.labels.map):
        raise RefusedError(f"The settings file maps {code(component)}, so change it there.")
    if label and not (await context.database.read(labels.known, repository.id)).spelling(label):
        if not create:
            raise RefusedError(f"There is no label {code(label)}. Choose Create to make it.")
        await _create_label(context, repository, label)

    def store(connection: Connection) -> None:
        mapped = {**repositories.get(connection, repository.id).label_map, component: label}
        repositories.change(connection, repository.id, label_map={name: to for name, to in mapped.items() if to})
        issues.mark_unclassified(connection, repository.id)
        jobs.add(connection, tasks.background(JobKind.RECLASSIFY, repository))

    await context.database.write(store)


async def _create_label(context: Context, repository: Repository, name: str) -> None:
    """At once, and not as a job: what follows needs the label to exist."""
    if repository.installation_id is None:
        await context.database.write(labels.note_created, repository.id, [name])
    elif repository.paused or repository.settings.mode is Mode.SHADOW:
        raise RefusedError(f"The bot may not write to this repository now, so create {code(name)} on GitHub.")
    else:
        await metadata.create_label(context, repository, name)


def _issue(connection: Connection, repository: Repository, number: int) -> Issue:
    issue = issues.find(connection, repository.id, number)
    if issue is None or issue.erased:
        raise RefusedError("There is no such issue.")
    return issue


def _commands(proposal: Proposal, given: ReviewAnswer, label: str) -> list[SlashCommand]:
    if given is ReviewAnswer.CHANGE:
        replaced = [SlashCommand(Verb.UNLABEL, (proposal.label,))] if proposal.label and proposal.label != label else []
        return [SlashCommand(Verb.LABEL, (label,)), *replaced]
    is_accepted = given is ReviewAnswer.ACCEPT
    if proposal.duplicate_of:
        return [SlashCommand(Verb.DUPLICATE if is_accepted else Verb.NOT_DUPLICATE, number=proposal.duplicate_of)]
    if proposal.label:
        return [SlashCommand(Verb.LABEL if is_accepted else Verb.UNLABEL, (proposal.label,))]
    raise RefusedError(f"There is no suggestion to {given}.")


def _decide(
    connection: Connection, classifier: Classifier, issue: Issue, commands: Sequence[SlashCommand], actor: str
) -> list[int]:
    with connection.begin_nested():  # All of the commands, or none.
        done = [decisions.decide(connection, classifier.repository, issue, command, actor) for command in commands]
    if any(done):
        stored = contents.get(connection, issue.id)
        if stored and stored.classification:  # Puts the next label on offer at once.
            classifier.save(connection, issue, stored.reading, stored.classification)
        _pass_on(connection, classifier.repository, issue)
    return list(filter(None, done))


def _pass_on(connection: Connection, repository: Repository, issue: Issue) -> None:
    """Have the worker classify the issue again, and tell GitHub where it can."""
    if repository.is_served:
        jobs.add(connection, tasks.triage(repository, issue.number))
    else:
        issues.change(connection, issue.id, judged=False)
        jobs.add(connection, tasks.background(JobKind.RECLASSIFY, repository))


def _yet_to_create(
    connection: Connection, repository: Repository, wanted: Sequence[tuple[int, str | None]]
) -> set[str]:
    """Those of the wanted labels that the bot offered to create. Any other unknown name is a typing mistake."""
    known = labels.known(connection, repository.id)
    names = set()
    for number, name in wanted:
        if name and not known.spelling(name) and (issue := issues.find(connection, repository.id, number)):
            names |= {name} & decisions.offered_new_labels(connection, issue)
    return names - known.deleted
