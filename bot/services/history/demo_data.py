"""Playing a repository's export through shadow mode, as if the bot had been there when each issue was filed."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

import structlog
from pydantic import TypeAdapter

from bot.core.plan import plan_new_issue
from bot.core.runs import Run
from bot.repository_settings import Mode, RepositorySettings
from bot.services.classify.classifier import Classifier
from bot.services.classify.training import train_repository
from bot.services.context import Context
from bot.services.history.exports import ExportedIssue
from bot.services.history.importing import import_issues
from bot.services.history.replay import list_labels
from bot.services.triage import publishing
from bot.store import contents, footprints, issues, labels, repositories, runs
from bot.store.database import now
from bot.store.repositories import Repository

RETRAIN_EVERY = 10
RECORDED_RUNS = TypeAdapter(tuple[int, list[Run]])  # An issue's number, and its runs.

log = structlog.get_logger()


def ending_now(exported: Sequence[ExportedIssue]) -> list[ExportedIssue]:
    """The issues with their dates moved, so that the last thing to happen has just happened."""
    times = [time for issue in exported for time in (issue.created_at, issue.closed_at) if time]
    shift = now() - max(times) if times else timedelta()
    return [
        issue.model_copy(
            update={name: time + shift for name in ("created_at", "closed_at") if (time := getattr(issue, name))}
        )
        for issue in exported
    ]


def load_demo(context: Context, name: str, exported: Sequence[ExportedIssue]) -> Repository:
    """Each issue is classified without its labels, comments or closing. Then those are stored, as people gave them."""
    database = context.database
    with database.writing() as connection:
        repository = repositories.register(connection, name, config=RepositorySettings(mode=Mode.SHADOW))
        labels.add_known(connection, repository.id, list_labels(exported))
    for earlier, issue in enumerate(exported):
        if earlier and (len(exported) - 1 - earlier) % RETRAIN_EVERY == 0:  # From the end: the last gets the best.
            train_repository(context.settings.database_url, repository.id)
        as_filed = ExportedIssue(number=issue.number, title=issue.title, body=issue.body, created_at=issue.created_at)
        import_issues(database, [as_filed], log.warning, name=name)
        _triage_in_shadow(context, repository, issue.number)
        import_issues(database, [issue], log.warning, name=name)
    return repository


def add_recorded_runs(context: Context, repository: Repository, lines: Iterable[str]) -> None:
    """What real releases printed for some of the issues, so that the backlog needs no compiler."""
    with context.database.writing() as connection:
        for number, made in map(RECORDED_RUNS.validate_json, lines):
            issue = issues.numbered(connection, repository.id, [number])[number]
            for run in made:
                runs.add(connection, issue.id, run, request=0)
            if stored := contents.get(connection, issue.id):
                footprints.mark_checked(connection, issue.id, stored.reading, pool="recorded")


def _triage_in_shadow(context: Context, repository: Repository, number: int) -> None:
    with context.database.reading() as connection:
        classifier = Classifier.load(connection, context, repository)
        issue = issues.find(connection, repository.id, number)
        stored = contents.get(connection, issue.id) if issue else None
    if not (issue and stored):
        return
    classification = classifier.classify(issue, stored)
    with context.database.writing() as connection:
        verdict = classifier.save(connection, issue, stored.reading, classification)
        publishing.stage(connection, repository, issue, plan_new_issue(verdict, classifier.labeller), issue.created_at)
