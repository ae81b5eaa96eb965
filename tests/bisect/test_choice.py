from hypothesis import given
from hypothesis import strategies as st

from bot.core.bisection.choice import MOST_SKIPPED, next_commit, suspects_in
from bot.core.runs.results import Outcome


def search(count, culprit, skipped):
    line = [str(number) for number in range(count)]
    known = {line[-1]: Outcome.FAILS}
    while commit := next_commit(suspects_in(line, known), known):
        assert commit not in known
        outcome = Outcome.FAILS if int(commit) >= culprit else Outcome.PASSES
        known[commit] = Outcome.UNKNOWN if int(commit) in skipped else outcome
    return [int(commit) for commit in suspects_in(line, known)], len(known) - 1


def test_without_skips_it_is_a_binary_search():
    for culprit in range(64):
        assert search(64, culprit, ()) == ([culprit], 6)


@given(st.integers(0, 39), st.sets(st.integers(0, 38), max_size=MOST_SKIPPED - 1))
def test_the_suspects_are_the_culprit_and_only_what_skips_hide(culprit, skipped):
    suspects, _ = search(40, culprit, skipped)
    assert culprit in suspects
    assert skipped.issuperset(suspects[:-1])


def test_a_long_breakage_is_neither_walked_through_nor_built_whole():
    broken = range(900, 1100)
    suspects, builds = search(2000, 1500, broken)
    assert (suspects, builds <= 14) == ([1500], True)
    suspects, builds = search(2000, 1000, broken)
    assert 1000 in suspects
    assert len(suspects) < 250
    assert builds < 40
