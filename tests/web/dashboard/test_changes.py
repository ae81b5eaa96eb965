import pytest
from sqlalchemy import update

from bot.repository_settings import CONFIG_PATH
from bot.services import tasks
from bot.store import jobs, schema
from tests.support.reports import LLVM_LABELS, crash
from tests.web.dashboard.conftest import NO_APP
from tests.web.dashboard.visitors import BASE, READS

VECTOR, TOSA = {"number": 1, "label": "mlir:vector"}, {"number": 2, "label": "mlir:tosa"}
REPEAT = {"number": 3, "duplicate_of": 1}


async def questions(visitor, path="/review"):
    return [(i["number"], i["label"] or i["likely_duplicate_of"]) for i in await visitor.listed(path)]


def components(issue):
    return {name for name in issue.label_names if name != "crash"}


async def test_the_queue_asks_each_question_with_its_evidence(reports, maintainer):
    assert await questions(maintainer) == [(3, 1), (3, "mlir:vector"), (2, "mlir:tosa"), (1, "mlir:vector")]
    assert await questions(maintainer, "/review?ask=duplicate") == [(3, 1)]
    assert all(item["evidence"] for item in await maintainer.listed("/review"))


async def test_accepting_reaches_github_and_the_model_and_undo_takes_it_back(bot, repo, reports, maintainer):
    before, examples = await questions(maintainer), bot.repository(repo).examples
    reply = await maintainer.answer("accept", VECTOR, TOSA, REPEAT, back=f"{BASE}/review?sort=oldest")
    assert (reply.path, "Accepted on 3 issues." in reply.words) == (f"{BASE}/review?sort=oldest", True)
    assert await questions(maintainer) == []
    await bot.settle()
    assert [components(issue) for issue in reports[:2]] == [{"mlir:vector"}, {"mlir:tosa"}]
    assert (reports[2].is_open, reports[2].state_reason) == (False, "duplicate")
    assert bot.repository(repo).examples == examples + 2

    assert "Undone on 3 issues." in (await maintainer.undo(reply)).words
    await bot.settle()
    assert [(components(issue), issue.is_open) for issue in reports] == [(set(), True)] * 3
    assert await questions(maintainer) == before
    assert "cannot be undone" in (await maintainer.undo(reply)).words


async def test_a_rejection_leaves_the_queue_and_the_comment_until_it_is_undone(bot, reports, maintainer):
    before = await questions(maintainer)
    reply = await maintainer.answer("reject", VECTOR, REPEAT)
    for _ in ("before the worker has run", "and after"):
        assert not {(1, "mlir:vector"), (3, 1)} & set(await questions(maintainer))
        await bot.settle()
    assert "mlir:vector" not in reports[0].bot_comments[0].body
    assert "#1" not in reports[2].bot_comments[0].body
    await maintainer.undo(reply)
    assert await questions(maintainer) == before
    await bot.settle()
    assert "#1" in reports[2].bot_comments[0].body


async def test_changing_replaces_a_label_that_the_bot_applied(bot, repo, maintainer):
    issues = [repo.open_issue("One", crash()), repo.open_issue("Two", crash(function="foldOther", assertion="x"))]
    await bot.settle()
    assert await questions(maintainer, "/review?ask=applied") == [(2, "mlir:vector"), (1, "mlir:vector")]
    await maintainer.answer("change", VECTOR, label=" MLIR:Linalg ")
    await maintainer.answer("change", VECTOR | {"number": 2}, label="MLIR:Vector")
    await bot.settle()
    assert list(map(components, issues)) == [{"mlir:linalg"}, {"mlir:vector"}]
    assert await questions(maintainer, "/review?ask=applied") == []
    scores = {score["label"]: (score["precision"], score["coverage"]) for score in await maintainer.listed("/health")}
    assert scores == {"crash": (1, 1), "mlir:vector": (0.5, 1), "mlir:linalg": (None, 0)}


async def test_in_shadow_mode_an_answer_writes_nothing_and_is_not_counted_as_the_bots(bot, repo, github, maintainer):
    repo.push_file(CONFIG_PATH, "mode: shadow")
    await bot.settle()
    repo.open_issue("One", crash())
    await bot.settle()
    reply = await maintainer.answer("change", VECTOR, label="mlir:linalg", back=f"{BASE}/issues/1")
    await bot.settle()
    assert "The bot would have labelled mlir:vector" in reply.words
    assert not [call for call in github.log.writes if "/repos/" in str(call)]
    scores = {score["label"]: (score["applied"], score["overruled"]) for score in await maintainer.listed("/health")}
    assert scores == {"crash": (1, 0), "mlir:vector": (1, 1), "mlir:linalg": (0, 0)}


async def test_a_refused_answer_says_why_and_spares_the_rest(bot, reports, maintainer):
    for answer, proposals, label, why in [
        ("change", [VECTOR], "mlir:vectr", "#1: There is no label mlir:vectr. Did you mean"),
        ("change", [VECTOR | {"label": "gone"}], "bug", "There is no label gone."),
        ("change", [VECTOR], " ", "Type the label"),
        ("accept", [], "", "Select between 1 and 100"),
        ("accept", [VECTOR] * 101, "", "Select between 1 and 100"),
        ("accept", [{"number": 1}], "", "no suggestion to accept"),
        ("accept", [{"number": 1, "duplicate_of": 1}], "", "own number"),
        ("accept", [{"number": 8}, TOSA, {"number": 9}], "", "mlir:tosa. #8: There is no such issue. 1 other issue"),
        ("accept", [TOSA], "", "already so"),
    ]:
        assert why in (await maintainer.answer(answer, *proposals, label=label)).words
    await bot.settle()
    assert list(map(components, reports)) == [set(), {"mlir:tosa"}, set()]


async def test_a_malformed_form_is_refused(reports, maintainer):
    for path, fields in [
        ("/answers", {"answer": "maybe"}),
        ("/answers", {"answer": "accept", "item": "{"}),
        ("/answers", {"answer": "accept", "item": '{"number": 99999999999}'}),
        ("/answers", {"answer": "accept", "item": '{"number": 1, "label": "\\ud800"}'}),
        ("/undo", {}),
        ("/undo", {"action": str(2**70)}),
        ("/components", {"do": "map"}),
        ("/retry", {"job": "x"}),
    ]:
        assert (await maintainer.post(path, **fields)).status == 400
    assert (await maintainer.post("/retry", back="https://evil.example/")).path == BASE


@pytest.mark.parametrize(("do", "label"), [("map", "bug"), ("create", "mlir:gpu-things")])
async def test_a_component_with_no_label_can_be_given_one(bot, repo, maintainer, do, label):
    repo.open_issue("One", crash("GPU"))
    await bot.settle()
    [row] = await maintainer.listed("")
    assert not row["has_label"]
    assert "Choose Create" in (await maintainer.post("/components", do="map", component="gpu", label="nil")).words
    await maintainer.post("/components", do=do, component=row["component"], label=label)
    later = repo.open_issue("Two", crash("GPU", "foldOther", "x"))
    await bot.settle()
    assert (components(later), set(repo.label_names)) == ({label}, {*LLVM_LABELS, label})
    assert [(row["component"], row["open"]) for row in await maintainer.listed("")] == [(label, 2)]
    await maintainer.post("/components", do="unmap", component=row["component"])
    assert bot.repository(repo).label_map == {}


async def test_mapping_yields_to_the_settings_file_and_to_shadow_mode(bot, repo, maintainer):
    repo.push_file(CONFIG_PATH, "{mode: shadow, labels: {map: {GPU: bug}}}")
    await bot.settle()
    assert "change it there" in (await maintainer.post("/components", do="create", component="gpu", label="a")).words
    assert "create b on GitHub" in (await maintainer.post("/components", do="create", component="scf", label="b")).words
    assert (set(repo.label_names), bot.repository(repo).label_map) == (set(LLVM_LABELS), {})


async def test_a_label_that_does_not_exist_yet_is_created_only_when_it_is_accepted(bot, repo, maintainer):
    repo.push_file(CONFIG_PATH, "labels: {create: true, never_apply: ['mlir*']}")
    await bot.settle()
    issue = repo.open_issue("One", crash("GPU"))
    await bot.settle()
    reply = await maintainer.answer("reject", {"number": 1, "label": "mlir:gpu"})
    await bot.settle()
    assert ("Rejected mlir:gpu" in reply.words, "mlir:gpu" in repo.label_names) == (True, False)
    await maintainer.undo(reply)
    await maintainer.answer("accept", {"number": 1, "label": "mlir:gpu"})
    await bot.settle()
    assert components(issue) == {"mlir:gpu"}


async def test_with_no_github_changes_are_stored_here(load, start, visit, database_url):
    local = await start(**NO_APP, database_url=database_url)
    load(local)
    operator = await visit(at=local)
    await operator.post("/components", do="create", component="vector", label="vectors")
    reply = await operator.answer("change", {"number": 1, "label": "mlir:tosa"}, label="vectors")
    await local.work()
    assert [issue["labels"] for issue in await operator.listed("/issues")] == [["crash", "vectors"]]
    assert {(await operator.get(BASE + path)).status for path in READS} == {200}
    assert "#1 unlabel mlir:tosa by local" in (await operator.get(f"{BASE}/review")).words
    await operator.undo(reply)
    assert [issue["labels"] for issue in await operator.listed("/issues")] == [["crash", "mlir:tosa"]]
    assert "Recent decisions" not in (await operator.get(f"{BASE}/review")).words


async def test_failed_jobs_are_shown_and_retried_for_one_repository(bot, github, repo, reports, maintainer, visit):
    other = github.add_repository("acme/other")
    await bot.settle()
    with bot.database.writing() as connection:
        jobs.add(connection, *(tasks.triage(bot.repository(r), n) for r, n in ((repo, 1), (repo, 2), (other, 3))))
        connection.execute(
            update(schema.jobs).where(schema.jobs.c.kind == "triage").values(state="failed", error="EIO")
        )

    def failed():
        return [len(bot.read(jobs.failures, tasks.queue_of(bot.repository(r)))) for r in (repo, other)]

    page = await maintainer.get(f"{BASE}/health")
    assert page.text.count("EIO") == 2
    assert "EIO" not in (await (await visit("stranger")).get(f"{BASE}/health")).text
    await maintainer.post("/retry", job=page.values("job")[0])
    assert failed() == [1, 1]
    await maintainer.post("/retry")
    assert failed() == [0, 1]
