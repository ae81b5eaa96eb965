"""Retraining a repository's label model from people's labels."""

from contextlib import closing

from sqlalchemy import Connection

from bot.core.labels import Labeller, TrainingExample, is_due
from bot.core.labels.ownership import LabelState, labels_in
from bot.learn import train
from bot.services import tasks
from bot.services.classify.child import run_in_child
from bot.services.context import Context
from bot.store import contents, issues, jobs, labels, models, repositories
from bot.store.database import Database
from bot.store.repositories import Repository

RECLASSIFIED = 500  # Open failures that get the new model's suggestions. This bounds the cost of one correction.


async def train_if_due(context: Context, repository: Repository) -> None:
    if await context.database.read(_is_due, repository):
        await run_in_child("Training", train_repository, context.settings.database_url, repository.id)


def _is_due(connection: Connection, repository: Repository) -> bool:
    last = models.last_training(connection, repository.id)
    if last is None:
        return repository.examples > 0
    return last.corrections != repository.corrections or is_due(last.examples, repository.examples)


def train_repository(database_url: str, repository_id: int) -> None:
    with closing(Database(database_url)) as database:
        with database.reading() as connection:
            repository = repositories.get(connection, repository_id)
            labeller = Labeller(repository.rules, labels.known(connection, repository_id))
            examples = _examples(connection, repository_id)
        model = train(examples, labeller)
        with database.writing() as connection:
            models.save(connection, repository, model.to_bytes() if model else None)
            issues.mark_unclassified(connection, repository_id, newest=RECLASSIFIED)
            jobs.add(connection, tasks.background(tasks.JobKind.RECLASSIFY, repository))


def _examples(connection: Connection, repository_id: int) -> list[TrainingExample]:
    on_issues = labels.of_repository(connection, repository_id)
    examples = []
    for issue_id, evidence, corrected in contents.label_evidence(connection, repository_id):
        given, removed = (labels_in(on_issues[issue_id], state) for state in (LabelState.GIVEN, LabelState.REMOVED))
        if given or removed:
            examples.append(TrainingExample(evidence, given, removed, corrected))
    return examples
