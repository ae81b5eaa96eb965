"""The ends that the server chooses, and the line that it posts."""

import pytest

from bot.core.bisection import Blame
from bot.core.bisection.places import choose_pair, names_of
from bot.core.comment.bisection import blame_line
from bot.core.runs import Build
from bot.core.runs.results import Outcome

TAGS = ["llvmorg-19.1.7", "llvmorg-19.1.7-rc1", "llvmorg-119.1.7", "v3.14.0", "trunk"]
HASH = "3f2a9c1d" * 5


@pytest.mark.parametrize(
    ("version", "revision", "names"),
    [
        ("19.1.7", None, ["refs/tags/llvmorg-19.1.7"]),
        ("3.14.0", "2026-05-01", ["refs/tags/v3.14.0"]),
        ("19.1.7", "3f2a9c1d3f2a", ["3f2a9c1d3f2a"]),
        ("9.1.7", None, []),
        ("22.0.0git", None, []),
    ],
)
def test_a_build_is_known_by_its_commit_or_its_tag(version, revision, names):
    assert names_of(Build("key", "llvm", version, revision=revision), TAGS) == names


@pytest.mark.parametrize(
    ("outcomes", "pair"), [("ppff", (1, 2)), ("fppf", (2, 3)), ("pfpf", (0, 1)), ("ffpp", None), ("ff", None)]
)
def test_the_pair_is_the_first_step_from_passing_to_failing(outcomes, pair):
    assert choose_pair(enumerate(Outcome.PASSES if each == "p" else Outcome.FAILS for each in outcomes)) == pair


@pytest.mark.parametrize(
    ("subject", "number"),
    [
        ("Fold (#12)", 12),
        ("Merge pull request #7 from ada/fold", 7),
        ('Revert "Fold (#12)"', None),
        ('Revert "Fold (#12)" (#15)', 15),
        ("Fix #12", None),
    ],
)
def test_the_pull_request_is_the_commits_own(subject, number):
    assert Blame(subject=subject).pull_request == number


def test_the_line_neither_pings_nor_leaves_a_reference():
    line = blame_line(Blame("acme/llvm", "0" * 40, HASH, 1, "Thank @ada for `fold`, fixes #3 (#12)"))
    assert line == (
        f"**Bisected** to {HASH} ([`#12`](https://redirect.github.com/acme/llvm/issues/12)): "
        "`` Thank @ada for `fold`, fixes #3 ``. Its parent does not fail."
    )


def test_a_range_blames_no_commit():
    line = blame_line(Blame("acme/llvm", "0" * 40, HASH, 3, "Fold (#12)"))
    assert line == "**Bisected** to one of 3 commits, `000000000000..3f2a9c1d3f2a`: skipped ones hide which."


def test_a_parent_that_rejects_the_input_is_not_said_to_pass():
    line = blame_line(Blame("acme/llvm", "0" * 40, HASH, 1, "Add the op", parent_rejects=True))
    assert line.endswith("Its parent rejects the input.")
