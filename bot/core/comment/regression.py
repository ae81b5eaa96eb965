"""The answer to `/triage test`, and what the dashboard and the terminal say of the same test."""

from bot.core.comment.markup import code, fence, listing
from bot.core.comment.runs import build_name
from bot.core.lit import INPUTS, LitTest, NoLitTestError, lit_test
from bot.core.pipeline import Reading, Verdict
from bot.core.text.redaction import defuse, without_slash_commands

LONGEST_POSTED_TEST = 16_000
_FENCE_LABELS = {"ll": "llvm", "mlir": "mlir", "c": "c", "cpp": "cpp", "f90": "fortran"}


def render_lit_test(verdict: Verdict) -> str:
    test, notes = lit_test_with_notes(verdict.reading)
    if test is None:
        return notes[0]
    is_long = len(test.text) > LONGEST_POSTED_TEST
    # All of it or none: an altered copy may no longer fail.
    if is_long or without_slash_commands(defuse(test.text)) != test.text:
        return (
            f"The regression test is {'too long' if is_long else 'not safe'} to repeat here. "
            "It is on the issue's page in the dashboard, and `crash-triage reduce --write` makes it too."
        )
    block = fence(test.text.removesuffix("\n"), _FENCE_LABELS.get(test.name.rpartition(".")[2], "text"))
    return f"**Regression test**\n{block}\n{' '.join(notes)}"


def lit_test_with_notes(reading: Reading) -> tuple[LitTest | None, list[str]]:
    """Without a test, the one note says why. Backticks mark code."""
    try:
        test = lit_test(reading)
    except NoLitTestError as error:
        return None, [f"There is no regression test, because {error}."]
    run = reading.reproduction and reading.reproduction.run
    assert run, "a test is made only of a run"
    inputs = listing([code(name) for name in test.inputs])
    notes = (
        f"Suggested place: {code(f'{test.folder}/{test.name}')}." if test.folder else None,
        f"Save the attached {inputs} in {code(INPUTS)} beside it." if inputs else None,
        test.expectation.value,
        f"Its command and input failed on {build_name(run.build)}; the test itself has not been run.",
    )
    return test, list(filter(None, notes))
