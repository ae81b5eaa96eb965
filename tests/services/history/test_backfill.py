"""A backfill's pace, and what it does about holes in GitHub's answers."""

from datetime import timedelta

import pytest

from bot.services.history import backfill
from bot.store import contents, labels
from tests.support.running import start_bot


@pytest.fixture
def tracker(github):
    with github.quietly():
        return github.add_repository("acme/compiler", labels=["crash"])


@pytest.mark.parametrize(
    ("where", "field", "kind"),
    [
        ("issue", "fullDatabaseId", None),
        ("issue", "labels", None),
        ("issue", "labels", "INTERNAL"),
        ("first comment", "fullDatabaseId", None),
        ("first comment", "body", "INTERNAL"),
        ("last comment", "body", "INTERNAL"),
    ],
)
async def test_what_graphql_leaves_out_is_read_through_rest(bot, github, tracker, where, field, kind):
    with github.quietly():
        issue = tracker.open_issue("Holed", labels=["crash"])
        comments = [issue.comment(f"Remark {number}") for number in range(35)]
        tracker.open_issue("Whole")
    holed = {"issue": issue, "first comment": comments[0], "last comment": comments[-1]}[where]
    github.graphql_nulls = {(holed.id, field): kind}
    repository = await backfill.connect(bot.context, tracker.full_name)
    assert (await backfill.read_pages(bot.context, repository, lambda *_: True)).backfill_count == 2
    stored = bot.stored(tracker, issue)
    assert list(bot.read(labels.of_issue, stored.id)) == ["crash"]
    assert len(bot.read(contents.get, stored.id).thread.comments) == 35
    assert github.log.count("GET", "/issues/2") == 0


async def test_pages_are_paced(github, tracker, tmp_path):
    with github.quietly():
        for number in range(101):
            tracker.open_issue(f"Request {number}")
    async with start_bot(github, tmp_path, write_interval=7) as bot:
        repository = await backfill.connect(bot.context, tracker.full_name)
        assert await backfill.backfill_page(bot.context, repository) >= timedelta(seconds=7)
        assert await backfill.backfill_page(bot.context, bot.repository(tracker)) is None
