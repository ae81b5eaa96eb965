import pytest

from bot.core.duplicates.mentions import find_mentions


@pytest.mark.parametrize(
    ("prose", "alike", "unlike"),
    [
        ("See #4 and https://github.com/acme/weaver/issues/5.", (4, 5), ()),
        ("Unlike #4, it needs no flag. It resembles #5.", (5,), (4,)),
        ("The check is that of #4 and #5, though the callers differ.", (), (4, 5)),
        ("It looks like #4. But the cause is different.", (), (4,)),
        ("This isn't a duplicate of #4", (), (4,)),
        ("It looks like #4.\nA different flag hides it.", (4,), ()),
    ],
)
def test_a_mention_may_set_an_issue_apart(prose, alike, unlike):
    assert find_mentions(prose) == (alike, unlike)
