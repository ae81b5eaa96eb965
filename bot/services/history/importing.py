"""Loading history from an export."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import structlog

from bot.core.errors import UserError
from bot.core.pipeline import read
from bot.services import tasks
from bot.services.history.exports import ExportedIssue
from bot.services.tasks import JobKind
from bot.services.triage.recording import ObservedIssue, record_history
from bot.store import jobs, repositories
from bot.store.database import Database
from bot.store.issues import Facts
from bot.store.repositories import Repository

BATCH = 500

log = structlog.get_logger()


@dataclass(slots=True)
class Imported:
    stored: Counter[str] = field(default_factory=Counter)  # By repository.
    kept: int = 0  # Issues that were repeated, or already read from GitHub.


def import_issues(
    database: Database,
    exported: Iterable[ExportedIssue],
    complain: Callable[[str], None],
    *,
    name: str | None = None,
    public: bool = False,
) -> Imported:
    """Store each good issue, even if the export turns out to be cut short."""
    result = Imported()
    known: dict[str, Repository] = {}
    batches: defaultdict[str, list[ObservedIssue]] = defaultdict(list)

    def flush(repository_name: str) -> None:
        batch, repository = batches.pop(repository_name), known[repository_name]
        with database.writing() as connection:
            stored = record_history(connection, repository, batch)
            jobs.add(connection, tasks.background(JobKind.RECLASSIFY, repository))
        result.stored[repository.name] += stored
        result.kept += len(batch) - stored

    try:
        for issue in exported:
            repository_name = name or issue.repo
            if repository_name is None:
                raise UserError("The export does not name its repository. Pass --repo OWNER/NAME.")
            if repository_name not in known:
                known[repository_name] = _register(database, repository_name, public=public)
            try:
                batches[repository_name].append(_observed(known[repository_name], issue))
            except UserError as error:
                complain(f"issue {issue.number}: {error}")
            except Exception as error:
                log.exception("skipped an issue", repository=repository_name, issue=issue.number)
                complain(f"issue {issue.number}: {error!r}")
            if len(batches[repository_name]) >= BATCH:
                flush(repository_name)
    finally:
        for repository_name in list(batches):
            flush(repository_name)
    return result


def _register(database: Database, name: str, *, public: bool) -> Repository:
    with database.writing() as connection:
        repository = repositories.register(connection, name)
        if public and repository.github_id is None:  # Otherwise GitHub has said.
            return repositories.change(connection, repository.id, private=False)
        return repository


def _observed(repository: Repository, issue: ExportedIssue) -> ObservedIssue:
    thread = issue.thread
    given = issue.model_dump(include=set(Facts.__slots__))
    facts = Facts(**given, is_open=issue.is_open, updated_at=None, is_pull_request=False)
    return ObservedIssue(facts, thread, read(thread, repository.rules), issue.labels)
