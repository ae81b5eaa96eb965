import pytest

from bot.core.labels.ownership import IssueLabel, LabelChange, LabelState, follow_labels

GIVEN, APPLIED, REMOVED, ABSENT, PRESET, DROPPED = LabelState
BOT_ADDS, BOT_REMOVES = LabelChange("x", True, True), LabelChange("x", False, True)
OTHER_BOT_REMOVES = LabelChange("x", False, False, by_triager=False)
FORM_ADDS = LabelChange("x", True, False, by_triager=False)
PERSON_ADDS, PERSON_REMOVES = LabelChange("x", True, False), LabelChange("x", False, False)


@pytest.mark.parametrize(
    ("known", "is_present", "changes", "state", "pending"),
    [
        pytest.param(None, True, [], GIVEN, False, id="imported"),
        pytest.param(IssueLabel(GIVEN), True, [FORM_ADDS], PRESET, False, id="imported, then seen to be a form's"),
        pytest.param(
            IssueLabel(PRESET, person_changes=1),
            True,
            [FORM_ADDS, PERSON_REMOVES, PERSON_ADDS],
            GIVEN,
            False,
            id="given again",
        ),
        pytest.param(None, True, [BOT_ADDS], APPLIED, False, id="the bot's, seen by a new database"),
        pytest.param(None, False, [PERSON_ADDS, PERSON_REMOVES], REMOVED, False, id="removed before the bot came"),
        pytest.param(None, False, [BOT_ADDS, OTHER_BOT_REMOVES], DROPPED, False, id="removed by another bot"),
        pytest.param(None, False, [BOT_ADDS, BOT_REMOVES], ABSENT, False, id="withdrawn by the bot"),
        pytest.param(IssueLabel(APPLIED, True), False, [BOT_ADDS], REMOVED, False, id="the event lags"),
        pytest.param(IssueLabel(GIVEN), True, [BOT_ADDS], GIVEN, False, id="added by command"),
        pytest.param(IssueLabel(REMOVED), False, [BOT_ADDS, BOT_REMOVES], REMOVED, False, id="removed by command"),
        pytest.param(IssueLabel(APPLIED, True, True), False, [], APPLIED, True, id="not yet written"),
        pytest.param(IssueLabel(APPLIED, True, True), True, [BOT_ADDS], APPLIED, False, id="written before a kill"),
        pytest.param(
            IssueLabel(APPLIED, True, True), False, [BOT_ADDS, PERSON_REMOVES], REMOVED, False, id="overruled"
        ),
        pytest.param(IssueLabel(GIVEN, False, True, 1), False, [PERSON_REMOVES], GIVEN, True, id="asked for again"),
    ],
)
def test_following_a_label(known, is_present, changes, state, pending):
    label = follow_labels({"x": known} if known else {}, ["x"] if is_present else [], changes)["x"]
    assert (label.state, label.pending) == (state, pending)


def test_the_bots_choice_is_remembered_after_a_person_removes_it():
    assert follow_labels({}, [], [BOT_ADDS, PERSON_REMOVES])["x"] == IssueLabel(REMOVED, True, person_changes=1)
