"""Following an issue, its labels and its repository through their lives, by webhook."""

import asyncio
import random
from datetime import timedelta

import pytest
from sqlalchemy import select

from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.labels.model import LabelModel
from bot.core.labels.ownership import LabelState
from bot.core.slash_commands import SlashCommand, Verb
from bot.services.triage import decisions
from bot.services.triage.budget import MAX_CHANGES
from bot.services.triage.snapshots import MAX_COMMENT_CHARACTERS
from bot.store import contents, labels, models, repositories
from bot.store.database import now
from bot.store.schema import metadata
from tests.support.reports import LLVM_LABELS, TOSA_CRASH, crash
from tests.support.running import start_bot


@pytest.fixture
async def issue(bot, repo, github):
    opened = repo.open_issue("mlir-opt crashes", crash())
    await bot.settle()
    github.log.clear()
    return opened


def is_stored(bot, text):
    with bot.database.reading() as connection:
        rows = (row for table in metadata.sorted_tables for row in connection.execute(select(table)))
        return any(text in str(value) for row in rows for value in row)  # A row's own text cuts long values short.


def states(bot, repo, issue):
    return {name: label.state for name, label in bot.read(labels.of_issue, bot.stored(repo, issue).id).items()}


async def test_a_trace_in_a_later_comment_starts_the_triage(bot, repo):
    issue = repo.open_issue("It stops", "I will attach the log.")
    await bot.settle()
    assert not issue.bot_comments
    issue.comment(crash(), by="reporter")
    await bot.settle()
    assert len(issue.bot_comments) == 1
    assert "mlir:vector" in issue.label_names


async def test_an_edit_that_changes_the_verdict_updates_in_place(bot, issue):
    [before] = issue.bot_comments
    issue.edit(body=TOSA_CRASH)
    await bot.settle()
    assert issue.bot_comments == [before]
    assert "foldPadAmounts" in before.body
    assert set(issue.label_names) == {"crash", "mlir:tosa"}
    assert not is_stored(bot, "foldLaneSelect")


async def test_changes_that_leave_the_verdict_cause_no_write(bot, issue, github):
    issue.comment("Same here.", by="passer-by")
    issue.comment(f"@llvm/issue-subscribers-mlir\n\n{crash()}", by="llvmbot")
    issue.edit(body="Hello!\n\n" + crash())
    issue.label("bug")
    await bot.settle()
    assert not github.log.writes


async def test_deleted_text_leaves_the_store_and_the_comment(bot, repo):
    issue = repo.open_issue("It stops", "I will attach the log.")
    log = issue.comment(crash(function="foldSecretProject"), by="reporter")
    await bot.settle()
    assert is_stored(bot, "foldSecretProject")
    log.delete()
    await bot.settle()
    assert not is_stored(bot, "foldSecretProject")
    assert (issue.bot_comments, list(issue.label_names)) == ([], [])


async def test_peoples_labels_are_told_from_the_bots(bot, repo, issue):
    issue.unlabel("mlir:vector")
    issue.label("mlir:linalg")
    await bot.settle()
    assert states(bot, repo, issue) == {
        "crash": LabelState.APPLIED,
        "mlir:vector": LabelState.REMOVED,
        "mlir:linalg": LabelState.GIVEN,
    }
    issue.unlabel("mlir:linalg")
    issue.edit(body=crash(assertion="lane >= 0"))
    await bot.settle()
    assert list(issue.label_names) == ["crash"]


async def test_a_correction_changes_the_verdict_on_the_next_similar_issue(bot, repo, issue):
    assert "mlir:vector" in issue.label_names
    issue.comment("/triage unlabel mlir:vector\n/triage label mlir:memref")
    await bot.settle(train=True)
    similar = repo.open_issue("mlir-opt crashes again", crash(line=250))
    await bot.settle()
    assert "mlir:vector" not in similar.label_names
    assert "mlir:memref" in similar.bot_comments[0].body


async def test_closing_as_a_duplicate_and_reopening_reach_the_store(bot, repo, issue):
    later = repo.open_issue("Something else", TOSA_CRASH)
    await bot.settle()
    later.close_as_duplicate(issue)
    await bot.settle()
    assert (bot.stored(repo, later).is_open, bot.stored(repo, later).duplicate_of) == (False, issue.number)
    later.reopen()
    await bot.settle()
    assert (bot.stored(repo, later).is_open, bot.stored(repo, later).duplicate_of) == (True, None)


@pytest.mark.parametrize(
    ("reason", "labels", "lead"),
    [
        ("completed", (), "Seen before"),
        ("not_planned", (), "Possibly related"),
        ("completed", ("invalid",), "Possibly related"),
    ],
)
async def test_only_an_issue_that_was_fixed_may_have_come_back(bot, repo, issue, reason, labels, lead):
    issue.close(reason)
    await bot.settle()
    issue.label(*labels)
    await bot.settle()
    later = repo.open_issue("Again", crash(line=300))
    await bot.settle()
    assert f"**{lead}" in later.bot_comments[0].body


async def test_a_deleted_issue_is_erased_and_no_longer_named(bot, repo):
    first = repo.open_issue("Crash in Secretproject", crash())
    later = repo.open_issue("Again", crash(line=300))
    await bot.settle()
    assert f"#{first.number}" in later.bot_comments[0].body
    first.delete()
    await bot.settle()
    assert not is_stored(bot, "ecretproject")
    assert f"#{first.number}" not in later.bot_comments[0].body


async def test_a_transferred_issue_moves_with_its_one_comment(bot, repo, issue, github):
    other = github.add_repository("acme/mlir", labels=LLVM_LABELS)
    await bot.settle()
    moved = issue.transfer(other)
    await bot.settle()
    assert bot.stored(repo, issue).erased
    assert bot.stored(other, moved).signature
    assert len(moved.bot_comments) == 1


async def test_a_deleted_comment_stays_deleted_until_asked(bot, issue):
    issue.bot_comments[0].delete()
    await bot.settle()
    issue.edit(body=TOSA_CRASH)
    await bot.settle()
    assert not issue.bot_comments
    issue.comment("/triage")
    await bot.settle()
    assert len(issue.bot_comments) == 1


async def test_a_strangers_copy_of_the_marker_fools_nothing(bot, repo):
    issue = repo.open_issue("mlir-opt crashes", crash())
    copy = issue.comment(f"{TRIAGE_MARKER}\nNothing to see.", by="stranger")
    await bot.settle()
    assert copy.body.endswith("Nothing to see.")
    copy.delete()
    issue.edit(body=TOSA_CRASH)
    await bot.settle()
    [comment] = issue.bot_comments
    assert "foldPadAmounts" in comment.body


async def test_a_renamed_label_is_followed(bot, repo, issue):
    refused = repo.open_issue("Another crash", crash(function="foldSplat", assertion="isSplat"))
    await bot.settle()
    refused.unlabel("mlir:vector")
    await bot.settle()
    repo.rename_label("mlir:vector", "dialect/vec")
    later = repo.open_issue("A third crash", crash(function="foldMask", assertion="mask"))
    await bot.settle()
    refused.comment("/triage")
    await bot.settle()
    assert "dialect/vec" in later.label_names
    assert "dialect/vec" not in refused.label_names
    assert "mlir:vector" not in repo.label_names
    assert states(bot, repo, issue)["dialect/vec"] is LabelState.APPLIED


async def test_a_deleted_label_is_never_made_again_even_if_its_event_is_lost(bot, repo, issue, github):
    repo.delete_label("mlir:vector")
    github.outbox.take()
    issue.comment("/triage")
    repo.open_issue("Another crash", crash(function="foldSplat", assertion="isSplat"))
    await bot.settle()
    assert "mlir:vector" not in repo.label_names


async def test_a_renamed_repository_keeps_its_history(bot, repo, issue):
    later = repo.open_issue("Again", crash(line=300))  # Its event still has the old name.
    repo.rename("compiler")
    await bot.settle()
    assert bot.repository(repo).name == "acme/compiler"
    assert f"#{issue.number}" in later.bot_comments[0].body


async def test_an_upstream_is_searched_only_while_it_is_public(bot, repo, issue, github):
    downstream = github.add_repository("acme/downstream", labels=LLVM_LABELS)
    downstream.push_file(".github/crash-triage.yml", "upstreams: [acme/llvm-project]")
    await bot.settle()
    before = downstream.open_issue("Crash", crash(line=300))
    await bot.settle()
    assert "acme/llvm-project" in before.bot_comments[0].body

    repo.make_private()
    await bot.settle()
    after = downstream.open_issue("Crash", crash(line=301))
    await bot.settle()
    assert "acme/llvm-project" not in after.bot_comments[0].body


@pytest.mark.parametrize("leave", [lambda repo: repo.uninstall(), lambda repo: repo.installation.delete()])
async def test_an_uninstalled_repository_is_erased_and_left_alone(bot, repo, issue, github, leave):
    late = repo.open_issue("tosa crashes", TOSA_CRASH)
    its_event = github.outbox.take()
    leave(repo)
    await bot.settle()
    await bot.deliver(its_event)
    await bot.settle()
    assert not late.bot_comments
    assert not is_stored(bot, "foldLaneSelect")

    repo.install()
    await bot.settle()
    assert is_stored(bot, "foldLaneSelect")


async def test_a_suspended_installation_keeps_its_data(bot, repo, issue):
    repo.installation.suspend()
    await bot.settle()
    assert not bot.repository(repo).is_served
    repo.installation.unsuspend()
    later = repo.open_issue("Again", crash(line=300))
    await bot.settle()
    assert f"#{issue.number}" in later.bot_comments[0].body


@pytest.mark.parametrize("mode", ["active", "labels-only"])
async def test_editing_back_and_forth_cannot_spend_the_quota(bot, repo, issue, github, mode):
    repo.push_file(".github/crash-triage.yml", f"mode: {mode}")
    for _ in range(MAX_CHANGES // 3):
        for body in ("Never mind.", crash(), TOSA_CRASH):
            issue.edit(body=body)
            await bot.settle(errors_allowed=True)
    assert len(github.log.writes) <= MAX_CHANGES


async def test_a_flood_of_long_comments_is_not_read_but_later_commands_are(bot, issue, github):
    with github.quietly():
        for number in range(MAX_COMMENT_CHARACTERS // 65_000 + 1):
            issue.comment(f"flood{number}".ljust(65_000, "."), by="stranger")
    issue.comment("/triage label bug")
    await bot.settle()
    assert "bug" in issue.label_names
    assert is_stored(bot, f"flood{number - 1}")
    assert not is_stored(bot, f"flood{number}")


async def test_a_burst_of_events_shares_its_visits(bot, issue, github):
    for number in range(20):
        issue.comment(f"Same here, {number}.", by="stranger")
    await bot.settle()
    assert github.log.count("GET", r"/issues/\d+$") <= 2  # One may start while events are still coming in.


async def test_a_decision_about_a_label_that_has_since_been_deleted_is_dropped(bot, repo, issue):
    issue.label("bug")
    await bot.settle()
    repository = bot.repository(repo)
    unlabel = SlashCommand(Verb.UNLABEL, labels=("bug",))
    action = await bot.database.write(decisions.decide, repository, bot.stored(repo, issue), unlabel, "tess")
    repo.delete_label("bug")
    await bot.settle()
    await bot.database.write(decisions.undo, repository, action, "tess")
    issue.comment("Same here.")
    async with asyncio.timeout(10):  # A job that loops is never idle.
        await bot.settle()
    assert "bug" not in repo.label_names


async def test_issues_from_a_suspension_are_history(bot, repo, github):
    await bot.database.write(repositories.change, bot.repository(repo).id, watch_from=now() - timedelta(days=90))
    repo.installation.suspend()
    await bot.settle()
    with github.quietly(), github.at(now() - timedelta(days=30)):
        meanwhile = repo.open_issue("mlir-opt crashes", crash())
    repo.installation.unsuspend()
    await bot.catch_up()
    assert bot.stored(repo, meanwhile).signature
    assert not github.log.writes


async def test_the_model_forgets_a_deleted_issue(bot, repo):
    def learned_terms():
        weights = bot.read(models.weights, bot.repository(repo).id)
        return LabelModel.from_bytes(weights).terms if weights else ()

    secret = repo.open_issue("Crash in secretproject", crash())
    await bot.settle()
    secret.comment("/triage unlabel mlir:vector\n/triage label mlir:memref")
    await bot.settle(train=True)
    assert "title:secretproject" in learned_terms()
    secret.delete()
    await bot.settle(train=True)
    assert "title:secretproject" not in learned_terms()


def live_a_life(repo):
    """Yields after each thing that people do."""
    first = repo.open_issue("mlir-opt crashes", crash())
    yield
    wrong = repo.open_issue("Looks alike", TOSA_CRASH)
    yield
    issue = repo.open_issue("It stops", TOSA_CRASH.replace("rank", "dims"))
    steps = [
        lambda: issue.label("bug"),
        lambda: issue.comment("/triage off"),
        lambda: issue.edit(body=crash(line=300)),
        lambda: issue.comment("/triage label good first issue"),
        lambda: issue.comment(f"/triage not-duplicate #{wrong.number}"),
        lambda: issue.comment("/triage on"),
        lambda: issue.comment("/triage unlabel good first issue, crash"),
        lambda: issue.comment("Wrong thread, sorry.", by="passer-by").delete(),
        lambda: issue.unlabel("bug"),
        lambda: first.edit(title="Folding a lane select crashes"),
    ]
    for step in steps:
        yield
        step()


async def end_state(github, folder, name, seed):
    """With no seed, each event is handled as it happens; with one, they come late, twice and in any order."""
    chance = random.Random(seed)
    repo = github.add_repository(f"acme/{name}", labels=LLVM_LABELS)
    async with start_bot(github, folder / name) as bot:
        on_the_way = []
        for _ in live_a_life(repo):
            if seed is None:
                await bot.settle()
            else:
                on_the_way += github.outbox.take() * 2
                chance.shuffle(on_the_way)
                await bot.deliver([on_the_way.pop() for _ in range(min(len(on_the_way), chance.randrange(3)))])
                await bot.work()
        await bot.deliver(on_the_way)
        await bot.settle()
    return [(sorted(issue.label_names), [c.body for c in issue.bot_comments]) for issue in repo.issues.values()]


async def test_shuffled_and_repeated_events_end_in_the_same_state(github, tmp_path):
    in_order = await end_state(github, tmp_path, "in-order", None)
    assert in_order[2][0] == ["mlir:vector"]
    assert "#1" in in_order[2][1][0]
    for seed in range(6):
        assert await end_state(github, tmp_path, f"shuffled-{seed}", seed) == in_order, f"seed {seed}"


async def test_the_stored_thread_tells_the_author_from_others(bot, repo, issue):
    for text, login in (("/triage help", "ann"), ("Same.", "bob"), ("More.", "reporter"), ("Yes.", "bob")):
        issue.comment(text, by=login)
    await bot.settle()
    thread = bot.read(contents.get, bot.stored(repo, issue).id).thread
    assert (thread.comments, thread.commenters) == (("Same.", "More.", "Yes."), (1, 0, 1))
