"""`import` and `backfill`."""

import gzip
import json
from contextlib import closing

import pytest
from click.testing import CliRunner

from bot.cli import main
from bot.store import contents, issues, repositories
from bot.store.database import Database
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, crash


@pytest.fixture
def run(tmp_path):
    environment = {"DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": None, "GITHUB_TOKEN": None}
    return lambda *arguments, **more: CliRunner().invoke(main, list(map(str, arguments)), env=environment | more)


@pytest.fixture
def stored(tmp_path):
    def stored(name="acme/cc"):
        with (
            closing(Database(f"sqlite:///{tmp_path / 'data/triage.db'}")) as database,
            database.reading() as connection,
        ):
            repository = repositories.named(connection, name)
            found = issues.numbered(connection, repository.id, range(500))
            return repository, {number: contents.get(connection, issue.id) for number, issue in found.items()}

    return stored


def line(number, body=FEATURE_REQUEST, **fields):
    return json.dumps({"repo": "acme/cc", "number": number, "title": "Title", "body": body, **fields}) + "\n"


def test_a_bad_line_is_named_and_the_good_ones_are_kept_and_judged(run, stored, tmp_path):
    file = tmp_path / "export.jsonl"
    file.write_text(line(1, crash()) + "{broken\n" + line(3, crash(line=300)))
    result = run("import", file)
    assert (result.exit_code, result.stdout) == (1, "Imported 2 issues into acme/cc.\n")
    assert "line 2" in result.stderr
    repository, found = stored()
    assert repository.private
    assert found[3].classification.matches[0].number == 1


def test_importing_again_replaces(run, stored, tmp_path):
    file = tmp_path / "export.jsonl"
    for body in ("Before", "After"):
        file.write_text(line(1, body))
        assert run("import", file, "--public").exit_code == 0
    repository, found = stored()
    assert (repository.private, [each.thread.body for each in found.values()]) == (False, ["After"])


def test_ghs_output_needs_its_repository_named(run, stored, tmp_path):
    file = tmp_path / "issues.json"
    file.write_text(json.dumps([{"number": 5, "title": "Title", "body": "", "state": "OPEN"}]))
    assert "--repo" in run("import", file).stderr
    assert run("import", file, "--repo", "acme/cc").exit_code == 0
    assert list(stored()[1]) == [5]


def test_a_cut_file_keeps_what_was_read(run, stored, tmp_path):
    file = tmp_path / "export.jsonl.gz"
    file.write_bytes(gzip.compress("".join(line(n, FEATURE_REQUEST * 60) for n in range(1, 300)).encode())[:-200])
    result = run("import", file)
    assert result.exit_code == 1
    assert "Cannot read" in result.stderr
    assert len(stored()[1]) > 100


def test_backfill_with_a_token_reads_a_tracker_that_has_no_app(run, stored, threaded_github):
    github = threaded_github
    repo = github.add_repository("upstream/llvm", labels=LLVM_LABELS, install=False)
    repo.open_issue("mlir-opt crashes", crash())
    settings = {"GITHUB_API_URL": github.endpoints.api_url, "GITHUB_TOKEN": github.token_for("reader")}
    result = run("backfill", "upstream/llvm", **settings)
    assert (result.exit_code, result.stdout) == (0, "Read 1 issue of upstream/llvm.\n")
    assert "1 of 1" in result.stderr

    repo.open_issue("Time each pattern", FEATURE_REQUEST)
    run("backfill", "upstream/llvm", **settings)
    repository, found = stored("upstream/llvm")
    assert (repository.private, repository.is_served, list(found)) == (False, False, [1, 2])
    assert not github.log.writes


def test_backfill_without_credentials_says_what_it_needs(run):
    result = run("backfill", "acme/cc")
    assert result.exit_code == 1
    assert "GITHUB_TOKEN" in result.stderr
