"""What format 0001 kept of a run is kept, and is judged by today's rule."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, create_engine, select

from bot.app import open_database
from bot.core.comment.steps import status_parts
from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.core.runs.dating import by_release
from bot.store import contents, issues, jobs, schema
from bot.store.database import Database

DUMP = Path(__file__).parent / "formats/0001.sql"
MINIMISED = {"stages": [{"tool": "mlir-opt", "arguments": ["small.mlir"]}], "files": {"small.mlir": "module {}\n"}}
RUN = {
    "status": "confirmed",
    "version": "19.1.7",
    "has_assertions": False,
    "passes": [1, 0],
    "lines": [3, 1],
    "versions": {"16": "fails", "19": "fails", "15": "passes"},
    "different_failure": None,
    "unknown_because": None,
}
UNCONFIRMED = {"status": "not_reproduced", "output": "", "passes": None, "lines": None, "versions": {"19": "unknown"}}


def segfault(*functions):
    frames = (f" #{n} 0x000055aa0000{n}000 {name} (mlir-opt+0x{n + 1}000)\n" for n, name in enumerate(functions))
    return {"output": f"Stack dump:\n{''.join(frames)}Segmentation fault\n"}


REPORTED = segfault("foldLaneSelect()", "mlir::vector::FoldLaneSelectOp::fold()")


def empty_tables(is_sqlite):
    if not is_sqlite:
        return (DUMP.parent / "postgresql" / DUMP.name).read_text().strip()
    with closing(sqlite3.connect(":memory:")) as dump:
        dump.executescript(DUMP.read_text())
        wanted = ("CREATE", 'INSERT INTO "alembic_version"')
        return "\n".join(statement for statement in dump.iterdump() if statement.startswith(wanted))


@pytest.fixture
def migrated(database_url, tmp_path):
    """The dump, on either database, after these statements and the upgrade."""

    def migrate(statement, *parameters):
        with closing(sqlite3.connect(tmp_path / "dump.db")) as dump:
            dump.executescript(DUMP.read_text())
            dump.execute(statement, parameters)
            dump.commit()
        tables, source = MetaData(), create_engine(f"sqlite:///{tmp_path / 'dump.db'}")
        with closing(Database(database_url)) as database, database.writing() as target, source.connect() as rows:
            for statement in empty_tables(database.is_sqlite).split(";\n"):
                target.exec_driver_sql(statement)
            tables.reflect(target, only=lambda name, _: name != "alembic_version")
            for table in tables.sorted_tables:
                target.execute(table.insert(), rows.execute(select(table)).mappings().all())
            if not database.is_sqlite:
                target.exec_driver_sql("SELECT setval('jobs_id_seq', 1000)")
        return open_database(database_url)

    return migrate


@pytest.mark.parametrize(
    ("run", "said", "shown"),
    [
        (REPORTED, "confirmed on 19.1.7", "small.mlir"),
        (segfault("", "", ""), "crashes on 19.1.7, but nothing shows that it is this bug", "case.mlir"),
        (segfault("unrollLoop()", "tileBand()"), "fails differently on 19.1.7", "case.mlir"),
        (
            {"output": f"'+dotprod' is not a recognized feature (ignoring feature)\n{REPORTED['output']}"},
            "crashes on 19.1.7, but nothing shows that it is this bug",
            "case.mlir",
        ),
        (UNCONFIRMED, "not reproduced on 19.1.7", "case.mlir"),
        (UNCONFIRMED | {"different_failure": "Bus error"}, "fails differently on 19.1.7", "case.mlir"),
        (
            UNCONFIRMED | {"unknown_because": "that build rejects the input"},
            "inconclusive on 19.1.7: that build rejects the input",
            "case.mlir",
        ),
    ],
)
def test_a_stored_run_is_judged_again(migrated, run, said, shown):
    old = json.dumps({"subject": "", "reproducer": MINIMISED | {"run": RUN | run}})
    statement = "UPDATE issue_contents SET verification = ? WHERE issue_id = 1"
    with migrated(statement, old) as database, database.reading() as connection:
        stored = contents.get(connection, 1)
        is_revisited = bool(jobs.states(connection, ["triage issue 3000000000#1"]))
    reproduction = read(stored.thread, Rules(), stored.runs).reproduction
    assert (status_parts(reproduction)[0], list(reproduction.reproducer.files)) == (said, [shown])
    assert {str(made.build.release) for made in stored.runs} == set((RUN | run)["versions"])
    assert is_revisited is ((RUN | run)["status"] == "confirmed")
    assert stored.classification.labels


def reproduction_after(migrated, reproducer):
    old = json.dumps({"subject": "", "reproducer": reproducer | {"run": RUN | REPORTED}})
    statement = "UPDATE issue_contents SET verification = ? WHERE issue_id = 1"
    with migrated(statement, old) as database, database.reading() as connection:
        return contents.get(connection, 1).reading.reproduction


def test_a_stored_request_to_crash_is_no_longer_confirmed(migrated):
    asking = MINIMISED | {"files": {"small.c": "#pragma clang __debug crash\n"}}
    assert reproduction_after(migrated, asking).doubt == "the input asks the compiler to crash"


def test_releases_whose_output_was_not_kept_date_nothing(migrated):
    outcomes = reproduction_after(migrated, MINIMISED).outcomes
    assert by_release(outcomes) == {"15": "unknown", "16": "unknown", "19": "fails"}


def test_the_migrations_lead_to_the_declared_schema(migrated):
    with migrated("SELECT 1") as database, database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_queued_run_stays_queued(migrated):
    statement = "UPDATE jobs SET key = 'verify 1 2', kind = 'verify', state = 'waiting', is_delivery = 0 WHERE id = 1"
    with migrated(statement) as database, database.reading() as connection:
        assert jobs.states(connection, ["confirm 1 2"]) == {"confirm 1 2": "waiting"}


@pytest.mark.parametrize(("detail", "is_decided"), [("duplicate #1", True), ("duplicate #11", False)])
def test_a_link_that_a_triager_decided_is_known_as_theirs(migrated, detail, is_decided):
    statement = "UPDATE actions SET detail = ? WHERE detail = 'duplicate #1'"
    with migrated(statement, detail) as database, database.reading() as connection:
        issue = issues.find(connection, 1, 2)
    assert (issue.duplicate_of, issue.duplicate_decided, issue.checked_under) == (1, is_decided, None)
