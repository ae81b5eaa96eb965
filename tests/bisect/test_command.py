"""`crash-triage bisect` on a real C project, with real git, cc and the sandbox."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.commands import in_process
from tests.support.sources import BUG, REJECTING, Project, report, states

pytestmark = pytest.mark.usefixtures("sandbox")
CULPRIT = 41


@pytest.fixture(scope="module")
def sixty(tmp_path_factory):
    history = states(60, CULPRIT, broken={12, 29, 30, 31, 52}, crashing={34, 35, 47})
    return Project(tmp_path_factory.mktemp("sixty"), history)


@pytest.fixture
def project(sixty):
    sixty.log.unlink(missing_ok=True)
    return sixty


def arguments(project, tmp_path, *more, good=None, bad="main", command=None):
    (file := tmp_path / "report.md").write_text(report(project.tool))
    ends = ("--good", good or project.commits[0], "--bad", bad)
    building = ("--build", command or project.command, "--cache", str(tmp_path / "cache"))
    return ["bisect", str(file), "--source", str(project.folder), *building, *ends, *more]


def bisect(project, tmp_path, *more, variables=None, **choices):
    ended = in_process(arguments(project, tmp_path, "--json", *more, **choices), variables or {})
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout)


def start(words):
    command = [sys.executable, "-m", "bot", *words]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_sixty_commits_take_at_most_ten_builds_and_none_the_second_time(project, tmp_path):
    before = files_of(project.folder)
    found = bisect(project, tmp_path)
    assert (found["first_bad"], found["last_good"]) == (project.commits[CULPRIT], project.commits[CULPRIT - 1])
    assert found["builds"] == project.built.total() <= 10
    assert {"does not build", "fails in another way"} <= {probe["reason"] for probe in found["tried"]}
    assert files_of(project.folder) == before

    again = in_process(arguments(project, tmp_path), {})
    assert f"The first bad commit is {found['first_bad']}\n    Change 41 (#1041)\n" in again.stdout
    assert "commits left, about" in again.stderr
    assert project.built.total() == found["builds"]


def test_a_kill_during_a_build_ends_that_build_and_loses_no_other(project, tmp_path):
    """With no room in the cache, so that only the search's notes can remember."""
    hanging = tmp_path / "hanging"
    pause = (
        f"if [ $(wc -l < {project.log}) = 5 ]; then echo $$ > {hanging}.new; mv {hanging}.new {hanging}; sleep 60; fi"
    )
    command = f'echo "$COMMIT" >> {project.log}; echo half > "$OUTPUT/bin/mlir-opt"; {pause}; {project.compile}'
    with start(arguments(project, tmp_path, "--cache-gb", "0", command=command)) as first:
        while not hanging.exists():
            assert first.poll() is None, first.stderr.read()
            time.sleep(0.02)
        build = psutil.Process(int(hanging.read_text()))
        first.kill()
    interrupted = project.log.read_text().split()[-1]

    found = bisect(project, tmp_path, "--cache-gb", "0", command=command)
    assert found["first_bad"] == project.commits[CULPRIT]
    assert [commit for commit, count in project.built.items() if count > 1] == [interrupted]
    assert len(project.built) <= 10
    assert not build.is_running() or build.status() == psutil.STATUS_ZOMBIE
    assert len(list((tmp_path / "cache").glob("build-*"))) == 3  # The two ends, and the last.


def test_two_searches_at_once_share_their_builds(project, tmp_path):
    both = [
        start(arguments(project, tmp_path, "--json", good=project.commits[good], bad="main~15")) for good in (36, 37)
    ]
    found = [json.loads(process.communicate()[0]) for process in both]
    assert [each["first_bad"] for each in found] == [project.commits[CULPRIT]] * 2
    assert set(project.built.values()) == {1}


def test_skips_that_hide_the_culprit_give_a_range(tmp_path):
    project = Project(tmp_path, states(7, 3, broken={2}, rejecting={3}), tool="toy-opt")
    found = bisect(project, tmp_path)
    assert (found["first_bad"], found["last_good"]) == (None, project.commits[1])
    assert found["suspects"] == project.commits[2:5]
    said = in_process(arguments(project, tmp_path), {}).stdout
    assert "It is one of the 3 in" in said
    assert "Change 3 (#1003) (rejects the input)" in said


def test_an_input_that_was_always_an_error_passes_by_that_error(tmp_path):
    project = Project(tmp_path, [{REJECTING}, {REJECTING}, {BUG}, {BUG}], tool="opt")
    said = in_process(arguments(project, tmp_path), {})
    assert f"The first bad commit is {project.commits[2]}" in said.stdout, said.stderr
    assert f"Its parent {project.commits[1][:12]} rejects the input." in said.stdout


def test_the_search_follows_a_merge_into_its_branch(tmp_path):
    project = Project(tmp_path, [(), ()])
    project.git("switch", "--quiet", "--create", "topic")
    culprit = [project.commit(state) for state in ((), {BUG}, {BUG})][1]
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
    assert bisect(project, tmp_path)["first_bad"] == culprit


def test_the_build_sees_no_secret_and_no_earlier_build(project, tmp_path):
    secrets = {"GITHUB_PRIVATE_KEY": "s3cret", "github_token": "s3cret", "DATABASE_URL": "s3cret", "MY_TOKEN": "s3cret"}
    command = f"test ! -e left && touch left && env >> {tmp_path}/seen && {project.compile}"
    ends = {"good": project.commits[CULPRIT - 1], "bad": project.commits[CULPRIT]}
    bisect(project, tmp_path, command=command, variables=secrets | {"CCACHE_DIR": "kept"}, **ends)
    seen = (tmp_path / "seen").read_text()
    assert "s3cret" not in seen
    assert "CCACHE_DIR=kept" in seen


@pytest.mark.parametrize(
    ("good", "bad", "command", "cause"),
    [
        (42, 43, None, "fails too"),
        (0, 5, None, "does not show the reported failure: it passes"),
        (0, 47, None, "does not show the reported failure: it fails in another way"),
        (12, 43, None, "does not build.\nopt.c"),
        (43, 0, None, "is older than the good one"),
        (43, 43, None, "are both"),
        (0, 43, "true", "leaves no program in $OUTPUT/bin"),
        (0, 43, "cp /bin/true $OUTPUT/bin/llc", "leaves no `mlir-opt` in $OUTPUT/bin"),
        (0, 43, "ln -s $PWD/opt.c $OUTPUT/bin/mlir-opt", "where copies are needed"),
    ],
)
def test_ends_that_are_not_as_given_are_refused(project, tmp_path, good, bad, command, cause):
    ends = {"good": project.commits[good], "bad": project.commits[bad]}
    ended = in_process(arguments(project, tmp_path, command=command, **ends), {})
    assert (ended.returncode, ended.stdout) == (1, "")
    assert cause in ended.stderr


def test_bad_arguments_are_named(project, tmp_path):
    assert "has no commit '--all'" in in_process(arguments(project, tmp_path, good="--all"), {}).stderr
    words = arguments(project, tmp_path)
    elsewhere = {"GIT_CEILING_DIRECTORIES": os.fspath(tmp_path.parent)}
    assert "is not a git checkout" in in_process([*words, "--source", str(tmp_path)], elsewhere).stderr
    assert "Cannot keep builds in" in in_process([*words, "--cache", f"{words[1]}/cache"], {}).stderr
    (tmp_path / "report.md").write_text("It is slow.")
    assert "shows no failure" in in_process(words, {}).stderr
    assert not project.built
