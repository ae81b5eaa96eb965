import pytest

from bot.core.duplicates import Resolution, find_resolution


@pytest.mark.parametrize(
    ("labels", "reason", "resolution"),
    [
        (["crash-on-invalid", "accepts-invalid"], "completed", Resolution.FIXED),
        (["invalid", "Resolution: Duplicate"], None, Resolution.DUPLICATE),
        ([], "DUPLICATE", Resolution.DUPLICATE),
        (["won't fix"], "completed", Resolution.DISMISSED),
        ([], "not_planned", Resolution.DISMISSED),
    ],
)
def test_labels_and_the_reason_for_closing_say_whether_it_was_fixed(labels, reason, resolution):
    assert find_resolution(labels, reason) is resolution
