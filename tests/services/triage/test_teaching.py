"""Only people with the triage role make duplicate links and training examples."""

from datetime import timedelta

import pytest

from bot.services.triage.links import MAX_COMMENTERS
from bot.store import labels, models
from bot.store.database import now
from tests.support.github import faults
from tests.support.reports import FEATURE_REQUEST, LLVM_LABELS, crash


@pytest.fixture(params=["live", "backfill"])
def tracker(request, github):
    """Without the App, what happens is history by the time that `read` installs it."""
    return github.add_repository("acme/llvm-project", labels=LLVM_LABELS, install=request.param == "live")


async def read(bot, tracker):
    if not tracker.installation:
        tracker.install()
    await bot.settle(train=False)


def request_and_crash(tracker):
    return tracker.open_issue("Time each pattern", FEATURE_REQUEST), tracker.open_issue("It crashes", crash())


def said(login):
    def link(issue, original):
        issue.close()
        return issue.comment(f"Duplicate of #{original.number}", by=login)

    return link


def closed(login):
    return lambda issue, original: issue.close_as_duplicate(original, by=login)


def commanded(issue, original):
    issue.comment(f"/triage duplicate #{original.number}")


@pytest.mark.parametrize(
    ("link", "counts"),
    [
        (said("tess"), True),
        (said("passer-by"), False),
        (said("reporter"), False),
        (closed("tess"), True),
        (closed("reporter"), False),
    ],
    ids=["a triager says", "a passer-by says", "the author says", "a triager closes", "the author closes"],
)
async def test_a_link_needs_the_role(bot, tracker, link, counts):
    tracker.set_role("tess", "triage")
    wish, issue = request_and_crash(tracker)
    link(issue, wish)
    await read(bot, tracker)
    assert bot.stored(tracker, issue).duplicate_of == (wish.number if counts else None)


async def test_a_passer_by_cannot_overrule_a_triagers_link(bot, tracker):
    wish, issue = request_and_crash(tracker)
    said("maintainer")(issue, wish)
    issue.comment("Duplicate of #77", by="passer-by")
    issue.comment(f"/triage not-duplicate #{wish.number}", by="reporter")
    await read(bot, tracker)
    assert bot.stored(tracker, issue).duplicate_of == wish.number


async def test_a_triager_may_close_their_own_issue_as_a_duplicate(bot, tracker):
    tracker.set_role("reporter", "triage")
    wish, issue = request_and_crash(tracker)
    issue.close_as_duplicate(wish, by="reporter")
    await read(bot, tracker)
    assert bot.stored(tracker, issue).duplicate_of == wish.number


def marked(issue, original):
    said("maintainer")(issue, original)
    issue.mark_duplicate(original)


def delete_comment(issue, _):
    next(comment for comment in issue.comments if comment.author == "maintainer").delete()


def deny(issue, original):
    issue.comment(f"/triage not-duplicate #{original.number}")


def unmark(issue, original):
    issue.unmark_duplicate(original)
    issue.comment("Not the same after all.")  # An unmark sends no event.


def reopen_and_close(issue, _):
    issue.reopen()
    issue.close()


@pytest.mark.parametrize(
    ("link", "withdraw"),
    [
        (said("maintainer"), delete_comment),
        (said("maintainer"), deny),
        (said("maintainer"), reopen_and_close),
        (marked, unmark),
        (closed("maintainer"), unmark),
        (closed("maintainer"), deny),
        (commanded, unmark),
        (commanded, deny),
    ],
)
async def test_a_link_goes_with_its_source(bot, tracker, link, withdraw):
    wish, issue = request_and_crash(tracker)
    link(issue, wish)
    await bot.settle()
    assert not tracker.installation or bot.stored(tracker, issue).duplicate_of == wish.number
    withdraw(issue, wish)
    await read(bot, tracker)
    assert bot.stored(tracker, issue).duplicate_of is None


async def test_a_link_made_after_a_denial_stands(bot, tracker, github):
    with github.at(now() - timedelta(minutes=1)):
        wish, issue = request_and_crash(tracker)
        deny(issue, wish)
    issue.close_as_duplicate(wish)
    await read(bot, tracker)
    issue.comment("Thanks.")
    await bot.settle()
    assert bot.stored(tracker, issue).duplicate_of == wish.number


async def test_a_token_that_may_not_ask_for_roles_still_reads_githubs_marks(bot, github):
    tracker = github.add_repository("acme/llvm-project", install=False)
    wish, issue = request_and_crash(tracker)
    marked(issue, wish)
    github.faults.add(faults.answer(403, {"message": "Must have push access"}), "GET", "/permission", times=9)
    await read(bot, tracker)
    assert bot.stored(tracker, issue).duplicate_of == wish.number


async def test_reasons_that_are_a_duplicates_name_it(bot, repo):
    wish, issue = request_and_crash(repo)
    issue.close_as_duplicate(wish)
    await bot.settle()
    new = repo.open_issue("Again", crash(line=300))
    await bot.settle()
    assert "#1 (open): through its duplicate `#2` (same assertion, same top 3 frames" in new.bot_comments[0].body


@pytest.mark.parametrize(
    ("author", "labeller", "teaches"),
    [
        ("reporter", "reporter", False),
        ("reporter", "form-labeller[bot]", False),
        ("reporter", "maintainer", True),
        ("maintainer", "maintainer", True),
    ],
)
async def test_only_a_triagers_label_is_a_training_example(bot, tracker, author, labeller, teaches):
    issue = tracker.open_issue("It crashes", crash(), by=author)
    issue.label("mlir:memref", by=labeller)
    await read(bot, tracker)
    assert bot.repository(tracker).examples == teaches
    assert "mlir:vector" not in issue.label_names


async def test_a_form_cannot_change_the_label_on_other_peoples_reports(bot, repo):
    for number in range(40):
        repo.open_issue(f"Crash {number}", crash(line=number), by="mallory", labels=["mlir:memref"]).close(by="mallory")
    await bot.settle(train=True)
    new = repo.open_issue("It crashes", crash())
    await bot.settle()
    assert not bot.read(models.weights, bot.repository(repo).id)
    assert "mlir:vector" in new.label_names


async def test_a_triager_can_confirm_a_forms_label(bot, repo):
    issue = repo.open_issue("It crashes", crash(), labels=["mlir:memref"])
    await bot.settle()
    assert bot.repository(repo).examples == 0
    for text in ("/triage label mlir:memref", "Thanks."):
        issue.comment(text)
        await bot.settle()
    assert bot.read(labels.of_issue, bot.stored(repo, issue).id)["mlir:memref"].state == "given"


async def test_an_unmark_counts_even_if_github_still_names_the_original(bot, tracker):
    wish, issue = request_and_crash(tracker)
    issue.close_as_duplicate(wish)
    unmark(issue, wish)
    issue.duplicate_of = wish
    await read(bot, tracker)
    assert bot.stored(tracker, issue).duplicate_of is None


async def test_a_crowd_cannot_push_a_triagers_link_out_of_sight(bot, tracker):
    wish, issue = request_and_crash(tracker)
    said("maintainer")(issue, wish)
    for number in range(MAX_COMMENTERS):
        issue.comment("Duplicate of #77", by=f"puppet{number}")
    await read(bot, tracker)
    assert bot.stored(tracker, issue).duplicate_of == wish.number


@pytest.mark.parametrize(("login", "state"), [("maintainer", "given"), ("reporter", "preset")])
async def test_history_shows_that_a_forms_label_was_confirmed(bot, tracker, login, state):
    issue = tracker.open_issue("It crashes", crash(), labels=["mlir:memref"])
    issue.comment("/triage label MLIR:memref", by=login)
    await read(bot, tracker)
    assert bot.read(labels.of_issue, bot.stored(tracker, issue).id)["mlir:memref"].state == state
