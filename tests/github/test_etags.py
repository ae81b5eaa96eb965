import pytest

from bot.github.errors import Gone
from bot.github.etags import CacheView, answer_cache


async def test_an_unchanged_answer_costs_no_quota(github, client, issue, throttle):
    assert await client.issue(1) == await client.issue(1)
    issue.edit(title="Changed")
    assert (await client.issue(1)).title == "Changed"
    assert [call.status for call in github.log.calls if call.method == "GET"] == [200, 304, 200]
    assert [remaining for _, _, remaining, _ in throttle.quotas] == [4999, 4999, 4998]


@pytest.mark.parametrize("count", [99, 100, 150, 200])
async def test_a_new_comment_is_seen_however_the_pages_fall(client, issue, count):
    for number in range(count):
        issue.comment(str(number))
    await client.comments(1)
    issue.comment("/triage")
    assert (await client.comments(1))[-1].body == "/triage"


async def test_installations_share_no_answers(github, app, client, repo, issue):
    stranger = app.repository(github.add_repository("else/where").installation.id, repo.full_name)
    await client.issue(1)
    await stranger.issue(1)
    assert github.log.calls[-1].status == 200
    repo.make_private()
    with pytest.raises(Gone):
        await stranger.issue(1)


def test_all_credentials_share_one_budget():
    cache = answer_cache(max_bytes=10_000)
    first, second = CacheView(cache), CacheView(cache)
    first["/a"] = "tag", None, "x" * 6000, None
    second["/b"] = "tag", None, "y" * 6000, None
    assert second["/b"] == ("tag", None, "y" * 6000, None)
    with pytest.raises(KeyError):
        first["/a"]


def test_an_answer_over_the_budget_leaves_no_older_one_behind():
    view = CacheView(answer_cache(max_bytes=1000))
    view["/a"] = "old", None, "small", None
    view["/a"] = "new", None, "x" * 2000, None
    with pytest.raises(KeyError):
        view["/a"]
