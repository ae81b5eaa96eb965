import pytest

from bot.core.duplicates import find_duplicate_link


@pytest.mark.parametrize(
    ("comments", "expected"),
    [
        (["Duplicate of #12"], 12),
        (["Thanks for the report. Closing as a duplicate of #12."], 12),
        (["Same trace.\r\n\r\ndup of #12"], 12),
        (["Duplicate of https://github.com/Acme/cc/issues/12"], 12),
        (["Duplicate of acme/cc#12"], 12),
        (["Duplicate of #12", "Duplicate of #7"], 7),
        (["Duplicate of other/cc#12"], None),
        (["Duplicate of https://github.com/other/cc/issues/12"], None),
        (["Duplicate of #12?"], None),
        (["This is not a duplicate of #12"], None),
        (["Maybe a duplicate of #12"], None),
        (["> Duplicate of #12\n\nI doubt it."], None),
        (["```\nDuplicate of #12\n```"], None),
        (["**Likely duplicate of** #12 (open)"], None),
        (["Duplicate of #" + "9" * 40], None),
    ],
)
def test_only_a_plain_verdict_links(comments, expected):
    assert find_duplicate_link(comments, "acme/cc") == expected
