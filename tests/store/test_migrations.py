"""Each released format has a dump in `formats/`, made by that release, with rows in every table."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from bot.app import open_database
from bot.core.errors import UserError
from bot.core.labels.model import LabelModel
from bot.core.labels.ownership import LabelState
from bot.repository_settings import Mode
from bot.services.classify.labellers import Labellers
from bot.store import actions, contents, inbox, issues, jobs, labels, migrations, models, repositories
from bot.store.copying import copy_database
from bot.store.dashboard.components import overview
from bot.store.dashboard.rows import issue_page
from bot.store.dashboard.scope import Filter, Scope

DUMPS = sorted((Path(__file__).parent / "formats").glob("*.sql"))
CONVERTED = {"verification", "judgement"}  # By 0002, which has tests of its own.
RENAMED = {"lessons": "examples"}


@pytest.fixture(params=DUMPS, ids=lambda dump: dump.stem)
def released(request, tmp_path):
    path = tmp_path / "released.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(request.param.read_text())
    return path


def rows_in(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = sqlite3.Row
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'")
        return {name: [dict(row) for row in connection.execute(f"SELECT * FROM {name}")] for (name,) in list(names)}


def test_every_format_has_its_dump():
    versions = (Path(migrations.__file__).parent / "versions").glob("[0-9]*.py")
    assert sorted(version.name.partition("_")[0] for version in versions) == [dump.stem for dump in DUMPS]


def test_a_released_database_keeps_every_row(released):
    before = rows_in(released)
    with open_database(f"sqlite:///{released}"):
        after = rows_in(released)
    for table, rows in before.items():
        assert rows, f"the dump has no rows in {table}"
        columns = [column for column in rows[0] if column not in CONVERTED]
        kept = [{column: row[RENAMED.get(column, column)] for column in columns} for row in after[table]]
        for row in rows:
            assert {column: row[column] for column in columns} in kept or row.get("name") == "verifier_seen"


def test_a_released_database_reads_as_it_was_written(released, database_url):
    with open_database(f"sqlite:///{released}"):
        copy_database(f"sqlite:///{released}", database_url)
    with open_database(database_url) as database, database.writing() as connection:
        repository = repositories.named(connection, "acme/llvm-project")
        first, second, verified = (issues.find(connection, repository.id, number) for number in (1, 2, 3))
        assert (repository.settings.mode, repository.settings.labels.never_apply) == (Mode.ACTIVE, ("bug",))
        assert "lane < width" in contents.get(connection, first.id).thread.body
        assert labels.of_issue(connection, first.id)["mlir:vector"].state is LabelState.REMOVED
        assert "unlabel mlir:vector" in [action.detail for action in actions.of_issue(connection, first.id)]
        assert (second.duplicate_of, contents.get(connection, second.id).classification.matches[0].number) == (1, 1)
        assert [run.build.version for run in contents.get(connection, verified.id).runs][-1] == "19.1.7"
        assert LabelModel.from_bytes(models.weights(connection, repository.id))
        waiting = jobs.depth(connection).waiting
        inbox.admit(connection)
        assert jobs.depth(connection).waiting == waiting > 0


def test_a_released_databases_dashboard_is_right_at_once(released):
    with open_database(f"sqlite:///{released}") as database, database.snapshot() as connection:
        repository = repositories.named(connection, "acme/llvm-project")
        scope = Scope(connection, repository, Labellers().get(connection, repository))
        assert [row.number for row in issue_page(scope, Filter(q="lane", component="mlir:memref")).items] == [1]
        assert {row.component: row.total for row in overview(scope, Filter()).rows} == {
            "mlir:memref": 1,
            "mlir:vector": 1,
            "arith": 1,
        }


def test_a_newer_releases_database_is_refused(database):
    with database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="newer crash-triage"):
        migrations.migrate(database)
