import stat
from contextlib import closing

import pytest
from sqlalchemy import insert, inspect, select, text, update

from bot.app import open_database
from bot.store import copying, counters, jobs, repositories, schema
from bot.store.database import Database, StoreUnavailableError, now
from bot.store.jobs import Task
from tests.support.commands import in_process
from tests.support.reports import crash


def db(url, *arguments, **variables):
    return in_process(["db", *map(str, arguments)], {"DATABASE_URL": url, **variables})


def dump(url):
    """The database's identity, and every other row."""
    with open_database(url) as database, database.writing() as connection:
        identity = counters.identity(connection)
        rows = {
            name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in schema.metadata.tables.items()
        }
    rows["counters"].remove(("identity", identity))
    return identity, rows


@pytest.fixture
async def used_url(bot, repo):
    repo.open_issue("Crash ☃", crash()).comment("/triage label bug")
    await bot.settle()
    model = {"repository_id": bot.repository(repo).id, "trained_at": now(), "weights": bytes(range(256))}
    with bot.database.writing() as connection:
        connection.execute(insert(schema.models), model)
        jobs.add(connection, *(Task(f"job {number}", "kind", "lane") for number in range(2 * copying.BATCH)))
    return bot.context.settings.database_url


def test_every_row_survives_a_move_a_backup_and_a_restore(used_url, postgres, tmp_path):
    moved, restored, backup = postgres.create_database(), postgres.create_database(), tmp_path / "new" / "backup.db"
    assert db(moved, "migrate").returncode == 0
    assert "Copied 1 issue (" in db(used_url, "copy", NEW_DATABASE_URL=moved).stdout
    assert db(moved, "backup", backup).returncode == 0
    assert list(backup.parent.iterdir()) == [backup]
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert db(restored, "restore", backup).returncode == 0

    identities, (original, *copies) = zip(*map(dump, (used_url, moved, restored)), strict=True)
    assert all(original[name] for name in ("issue_contents", "issue_labels", "commands", "actions", "models"))
    assert copies == [original, original]
    assert len(set(identities)) == 3
    with open_database(restored) as database, database.writing() as connection:
        assert repositories.register(connection, "acme/next").id == original["repositories"][-1].id + 1
        jobs.add(connection, Task("next", "kind", "lane"))


def test_a_backup_shows_one_instant_and_holds_up_no_writer(database, database_url, tmp_path, monkeypatch):
    copy_table = copying._copy_table

    def copy_while_the_bot_works(source, target, table):
        with database.writing() as connection:
            repositories.register(connection, f"acme/{table.name}")
        return copy_table(source, target, table)

    with database.writing() as connection:
        repositories.register(connection, "acme/before")
    monkeypatch.setattr(copying, "_copy_table", copy_while_the_bot_works)
    assert db(database_url, "backup", tmp_path / "backup.db").returncode == 0
    assert [row.name for row in dump(f"sqlite:///{tmp_path}/backup.db")[1]["repositories"]] == ["acme/before"]


def test_a_copy_that_fails_leaves_nothing(used_url, postgres, tmp_path, monkeypatch):
    def run_out_of_space(_):
        raise StoreUnavailableError("The disk is full.")

    monkeypatch.setattr(counters, "identity", run_out_of_space)
    folder, server = tmp_path / "backups", postgres.create_database()
    assert "disk is full" in db(used_url, "backup", folder / "backup.db").stderr
    assert "disk is full" in db(used_url, "copy", "--to", server).stderr
    assert list(folder.iterdir()) == []
    with closing(Database(server)) as database, database.reading() as connection:
        assert inspect(connection).get_table_names() == []


@pytest.mark.parametrize("taken", ["backup.db", "backup.db-wal"])
def test_no_file_is_overwritten(used_url, tmp_path, taken):
    (tmp_path / taken).write_text("precious")
    assert f"{taken} already exists" in db(used_url, "backup", tmp_path / "backup.db").stderr
    assert (tmp_path / taken).read_text() == "precious"


def test_a_server_that_holds_anything_is_refused(used_url, postgres):
    ours, another_programs = postgres.create_database(), postgres.create_database()
    db(used_url, "copy", "--to", ours)
    with closing(Database(another_programs)) as database, database.writing() as connection:
        connection.execute(text("CREATE TABLE invoices (id integer)"))
    for url in (ours, another_programs):
        refusal = db(used_url, "copy", "--to", url)
        assert refusal.returncode == 1
        assert "triage:***@" in refusal.stderr
        assert "is not empty" in refusal.stderr


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(None, "There is no database"), ("", "holds no crash-triage data"), ("text " * 100, "not a database")],
)
def test_only_a_backup_is_restored(tmp_path, content, complaint):
    backup, target = tmp_path / "backup.db", tmp_path / "triage.db"
    if content is not None:
        backup.write_text(content)
    assert complaint in db(f"sqlite:///{target}", "restore", backup).stderr
    assert not target.exists()
    assert backup.exists() == (content is not None)


def test_a_newer_format_is_not_copied_in_part(database, database_url, tmp_path):
    with database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "newer crash-triage" in db(database_url, "backup", tmp_path / "backup.db").stderr


def test_retry_queues_failed_jobs(database, database_url):
    with database.writing() as connection:
        jobs.add(connection, Task("key", "kind", "lane"))
        connection.execute(update(schema.jobs).values(state="failed"))
    assert "again: 1." in db(database_url, "retry").stdout
    with database.reading() as connection:
        assert jobs.depth(connection).waiting == 1
