"""The adapter against a GitHub written by others, which cannot share our misreadings of the API."""

from bot.github import GitHubApp
from tests.github.conftest import LONG_AGO


async def test_the_adapter_against_an_independent_server(emulator):
    app = GitHubApp(emulator.session, emulator.endpoints, emulator.app_id, emulator.private_key, None)
    assert await app.login() == emulator.bot_login
    assert [installation.account for installation in await app.installations()] == [emulator.owner]
    client = app.repository(await app.installation_for(emulator.full_name), emulator.full_name)
    assert (await client.details()).full_name == emulator.full_name
    assert (await client.file("README.md"), await client.file(".github/crash-triage.yml")) == (b"# compiler\n", None)
    assert (await client.can_triage(emulator.owner), await client.can_triage("stranger")) == (True, False)

    number = await emulator.open_issue("It crashes", None)
    for _ in range(2):
        await client.create_label("area/good first 🐛", "")
        await client.add_labels(number, ["area/good first 🐛"])
    await client.add_labels(number, ["crash"])
    for _ in range(2):
        await client.remove_label(number, "area/good first 🐛")
    issue = await client.issue(number)
    assert (issue.body, issue.author, issue.labels) == ("", emulator.owner, ("crash",))
    last = ((await client.events(number)).labels)[-1]
    assert (last.name, last.added, last.actor) == ("area/good first 🐛", False, emulator.bot_login)

    comment = await client.create_comment(number, "First")
    await client.update_comment(comment.id, "Second")
    assert [(each.body, each.author) for each in await client.comments(number)] == [("Second", emulator.bot_login)]
    await client.delete_comment(comment.id)
    assert await client.comments(number) == []

    others = [await emulator.open_issue("Again", "") for _ in range(110)]
    await client.close_as_duplicate(others[0], issue.id)
    listed = await client.updated_issues(LONG_AGO)
    assert sorted(each.number for each in listed) == [number, *others]
    assert [each.number for each in listed if not each.is_open] == others[:1]
