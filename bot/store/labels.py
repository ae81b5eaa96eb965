"""A repository's labels, and the labels on each issue."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict

from sqlalchemy import Connection, Select, delete, select, update

from bot.core.labels.ownership import IssueLabel, LabelState
from bot.core.labels.scheme import KnownLabels, LabelScheme
from bot.store import repositories
from bot.store.dashboard import summaries
from bot.store.database import Database, put, upsert
from bot.store.schema import issue_labels, issues, tracker_labels

LabelsByIssue = defaultdict[int, dict[str, IssueLabel]]


def known(connection: Connection, repository_id: int) -> KnownLabels:
    rows = connection.execute(select(tracker_labels).where(tracker_labels.c.repository_id == repository_id)).all()
    names = frozenset(row.name for row in rows if not row.deleted)
    return KnownLabels(
        names=names,
        deleted=frozenset(row.name for row in rows if row.deleted),
        created_by_bot=frozenset(row.renamed_to or row.name for row in rows if row.created_by_bot),
        renamed={row.name.lower(): row.renamed_to for row in rows if row.renamed_to in names},
    )


def note_created(connection: Connection, repository_id: int, names: Collection[str]) -> None:
    rows = [{"repository_id": repository_id, "name": name, "created_by_bot": True} for name in names]
    put(connection, tracker_labels, rows)
    flag_components(connection, repository_id)


def add_known(connection: Connection, repository_id: int, names: Collection[str]) -> None:
    """Add labels that were never known here. Deleted ones stay deleted."""
    adding = upsert(connection, tracker_labels).on_conflict_do_nothing().returning(tracker_labels.c.name)
    if names and connection.execute(adding, [{"repository_id": repository_id, "name": name} for name in names]).all():
        flag_components(connection, repository_id)


def note_deleted(connection: Connection, repository_id: int, name: str) -> None:
    """Remember a label that came and went between two readings of the list."""
    row = {"repository_id": repository_id, "name": name, "deleted": True}
    connection.execute(upsert(connection, tracker_labels).on_conflict_do_nothing(), row)


def replace_known(connection: Connection, repository_id: int, live: Mapping[int, str]) -> bool:
    """Follow GitHub's list of ids and names. True if a label was renamed or deleted."""
    of_repository = tracker_labels.c.repository_id == repository_id
    rows = connection.execute(select(tracker_labels).where(of_repository, ~tracker_labels.c.deleted)).all()
    by_folded_name = {name.lower(): name for name in live.values()}
    lost = {row.name: live.get(row.github_id) or by_folded_name.get(row.name.lower()) for row in rows}
    lost = {name: successor for name, successor in lost.items() if successor != name}
    for name, successor in lost.items():
        was_or_is = (tracker_labels.c.name == name) | (tracker_labels.c.renamed_to == name)
        retiring = update(tracker_labels).where(of_repository, was_or_is)
        connection.execute(retiring.values(deleted=True, renamed_to=successor))
        _move_issue_labels(connection, repository_id, name, successor)
    listed = {"repository_id": repository_id, "deleted": False, "renamed_to": None}
    put(connection, tracker_labels, [{**listed, "name": name, "github_id": id_} for id_, name in live.items()])
    flag_components(connection, repository_id)
    return bool(lost)


def refresh_stale_summaries(database: Database, repository_id: int, is_component: Callable[[str], bool]) -> None:
    """Call before the dashboard's queries. It seldom has work, and takes the write lock for one batch at a time."""
    with database.reading() as connection:
        if not (_misflagged(connection, repository_id, is_component) or summaries.stale(connection, repository_id)):
            return
    with database.writing() as connection:
        flag_components(connection, repository_id)
    while True:
        with database.writing() as connection:
            if not (batch := summaries.stale(connection, repository_id)):
                return
            summaries.refresh(connection, batch)


def _misflagged(connection: Connection, repository_id: int, is_component: Callable[[str], bool]) -> list[str]:
    """The labels whose `is_component` flag is out of date, as after a change of settings or a new release."""
    flags = select(tracker_labels.c.name, tracker_labels.c.is_component).filter_by(repository_id=repository_id)
    return [name for name, flag in connection.execute(flags) if flag != is_component(name)]


def flag_components(connection: Connection, repository_id: int) -> None:
    """Correct the `is_component` flags, and mark the summaries that were built on the old ones as stale."""
    scheme = LabelScheme(repositories.get(connection, repository_id).rules, known(connection, repository_id))
    if names := _misflagged(connection, repository_id, scheme.is_component_label):
        flags = update(tracker_labels).filter_by(repository_id=repository_id).where(tracker_labels.c.name.in_(names))
        connection.execute(flags.values(is_component=~tracker_labels.c.is_component))
        summaries.mark_stale(connection, repository_id, _issues_with(names))


def _move_issue_labels(connection: Connection, repository_id: int, name: str, successor: str | None) -> None:
    summaries.mark_stale(connection, repository_id, _issues_with([name]))
    named = (issue_labels.c.issue_id.in_(_issue_ids(repository_id)), issue_labels.c.name == name)
    old = connection.execute(delete(issue_labels).where(*named).returning(issue_labels))
    rows = [{**row, "name": successor} for row in old.mappings()]
    if successor:
        put(connection, issue_labels, rows)


def _issues_with(names: Collection[str]) -> Select[int]:
    return select(issue_labels.c.issue_id).where(issue_labels.c.name.in_(names))


def of_repository(connection: Connection, repository_id: int) -> LabelsByIssue:
    return of_issues(connection, _issue_ids(repository_id))


def _issue_ids(repository_id: int) -> Select[int]:
    return select(issues.c.id).where(issues.c.repository_id == repository_id)


def of_issues(connection: Connection, issue_ids: Iterable[int] | Select[int]) -> LabelsByIssue:
    found: LabelsByIssue = defaultdict(dict)
    query = select(issue_labels).where(issue_labels.c.issue_id.in_(issue_ids)).order_by(issue_labels.c.name)
    for issue_id, name, state, *rest in connection.execute(query):
        found[issue_id][name] = IssueLabel(LabelState(state), *rest)
    return found


def of_issue(connection: Connection, issue_id: int) -> dict[str, IssueLabel]:
    return of_issues(connection, [issue_id])[issue_id]


def put_on_issues(connection: Connection, changed: Mapping[int, Mapping[str, IssueLabel]]) -> None:
    rows = [
        {"issue_id": issue_id, "name": name, **asdict(label)}
        for issue_id, labels in changed.items()
        for name, label in labels.items()
    ]
    put(connection, issue_labels, rows)
    summaries.refresh(connection, [issue_id for issue_id, labels in changed.items() if labels])


def mark_written(connection: Connection, issue_id: int, name: str, state: LabelState) -> None:
    """Clear `pending`, unless another decision has come in since."""
    this = (issue_labels.c.issue_id == issue_id, issue_labels.c.name == name, issue_labels.c.state == state)
    connection.execute(update(issue_labels).where(*this).values(pending=False))
