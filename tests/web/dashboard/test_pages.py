import csv
import io
import json
from datetime import timedelta
from html import unescape
from html.parser import HTMLParser

import pytest
from hypothesis import given
from sqlalchemy import select

from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.runs import Build
from bot.jobs.handlers import verification_handlers
from bot.jobs.worker import Worker
from bot.repository_settings import CONFIG_PATH
from bot.services.runs import announce_builds
from bot.services.tasks import JobKind
from bot.store import pacing, repositories, runs, schema
from bot.web.dashboard import comments
from bot.web.dashboard.frames import side_by_side
from tests.support.crashes import WIDE_INTEGER, verifier_19
from tests.support.hostile import hostile_text
from tests.support.reports import FEATURE_REQUEST, crash
from tests.web.dashboard.visitors import BASE, LISTS, PAGES

MARKUP = "\"'><b onx=1></textarea></title><b>"


class Elements(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


async def test_a_strangers_text_stays_text_on_every_page(bot, github, repo, maintainer):
    label, body = f"mlir:{MARKUP}", crash(function=f"fold{MARKUP}", assertion=MARKUP) + MARKUP
    repo.create_label(label)
    repo.push_file(CONFIG_PATH, f"{json.dumps(MARKUP)}: 1")
    for labels in ([label], []):
        repo.open_issue(f"[mlir][{MARKUP}] {MARKUP}", body, labels=labels)
        await bot.settle()
    echoed = dict.fromkeys(["q", "label", "component", MARKUP], MARKUP)
    replies = [await maintainer.get(BASE + path) for path in [*PAGES, "/issues/2"] if path != "/try"]
    replies += [await maintainer.get(BASE + path, params=echoed) for path in PAGES]
    replies += [
        await maintainer.post("/try", title=MARKUP, body=body),
        await maintainer.answer("change", {"number": 2}, label=MARKUP),
        await maintainer.post("/components", do="create", component=MARKUP, label=MARKUP),
    ]
    for reply in replies:
        assert (reply.status, "onx=1" in reply.text) == (200, True), reply.path
        for tag, attributes in Elements(reply.text).found:
            assert tag not in ("b", "style")
            assert not [name for name in attributes if name.startswith("on") or name == "style"]
            if tag in ("script", "link", "img"):
                assert (attributes.get("src") or attributes["href"]).startswith("/static/")


async def test_every_answer_forbids_inline_code_framing_and_caching(reports, maintainer, visit):
    replies = [await maintainer.get(BASE + path) for path in [*PAGES, "/nothing", "?format=csv", "?page=x"]]
    for reply in [*replies, await (await visit()).get("/")]:
        policy = reply.headers["Content-Security-Policy"]
        assert all(rule in policy for rule in ("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"))
        assert "unsafe" not in policy
        assert (reply.headers["Cache-Control"], reply.headers["X-Content-Type-Options"]) == ("no-store", "nosniff")


@given(hostile_text)
def test_a_comment_becomes_only_harmless_html(text):
    for tag, attributes in Elements(comments.to_html(f"{text}\n\n[a](javascript:b) <b>{text}", BASE)).found:
        assert tag in {"p", "br", "a", "code", "pre", "em", "strong", "sub", "ul", "ol", "li", "blockquote", "hr"}
        assert set(attributes) <= {"href", "class", "start", "title"}
        assert not attributes.get("href", "").startswith("javascript")


async def test_no_csv_cell_is_a_formula(bot, repo, maintainer):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " \r=1", "\uff1d1", 'a";=1']
    repo.push_file(CONFIG_PATH, "labels: {map: {vector: '=label'}}")
    for formula in formulas:
        repo.open_issue(formula, crash(assertion="-x"))
        await bot.settle()
    tables = {}
    for path in set(LISTS) - {"/backlog"}:  # Which is empty until something is run.
        tables[path] = list(csv.DictReader(io.StringIO((await maintainer.get(f"{BASE}{path}?format=csv")).text, None)))
        cells = [cell for row in tables[path] for cell in row.values()]
        assert [cell for cell in cells if cell.startswith("'")], path
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@\uff1d"))]
    assert [row["title"] for row in tables["/issues"][:2]] == ['a";=1', "'\uff1d1"]
    assert [issue["title"] for issue in await maintainer.listed("/issues?sort=oldest")] == formulas


async def test_a_list_is_paged_and_keeps_its_filters(reports, maintainer):
    path, seen = f"{BASE}/issues?q=lane&sort=oldest&per_page=1&format=json", []
    while path:
        page = json.loads((await maintainer.get(path)).text)
        seen, path = [*seen, (page["total"], page["items"][0]["number"])], page["next"]
    assert seen == [(2, 1), (2, 3)]
    elements = Elements((await maintainer.get(f"{BASE}/issues?q=lane&per_page=1")).text).found
    assert [a["href"] for _, a in elements if a.get("rel") == "next"] == [f"{BASE}/issues?q=lane&per_page=1&page=2"]
    assert "ends before this page" in (await maintainer.get(f"{BASE}/issues?page=9")).words


async def test_the_front_page_lists_several_repositories_and_opens_a_lone_one(bot, github, reports, maintainer):
    assert (await maintainer.get("/")).path == BASE
    github.add_repository("acme/empty")
    await bot.settle()
    listed = [(row["name"], row["open_failures"], row["waiting"]) for row in await maintainer.listed("/", base="")]
    assert listed == [("acme/empty", 0, 0), ("acme/llvm-project", 3, 3)]
    assert "acme/llvm-project 3 3 3" in (await maintainer.get("/")).words


async def test_odd_addresses_get_a_clear_answer(reports, maintainer):
    bad = ["page=0", "page=x", f"page={2**70}", "per_page=1001", "sort=x", "kind=x", "format=xml", "q=" + "a" * 4001]
    harmless = ["q=%00%ff", "q=%22(*", "label=%00", "component=nil", "page=1000000", "sort=count&state=returned", "x=1"]
    for path in LISTS:
        assert {(await maintainer.get(f"{BASE}{path}?{query}")).status for query in bad} == {400}
        assert {(await maintainer.get(f"{BASE}{path}?{query}")).status for query in harmless} == {200}
    for path in ("/issues/4", "/issues/0", f"/issues/{2**70}", "/groups/4", "%00"):
        assert (await maintainer.get(BASE + path)).status == 404
    assert (await maintainer.get("/repos/ACME/LLVM-project/review/?ask=duplicate")).status == 200


async def test_a_deleted_issue_leaves_every_page(bot, reports, maintainer):
    await maintainer.get(BASE)
    reports[0].delete()
    await bot.deliver()
    await bot.work()
    for path in [*PAGES, "/issues/3", "/groups/3", "/issues?q=select"]:
        assert "Lane select" not in (await maintainer.get(BASE + path)).text
    assert await maintainer.numbers("/issues") == [3, 2]


async def test_try_it_shows_the_comment_that_is_then_posted_and_stores_nothing(bot, repo, reports, maintainer):
    def everything():
        with bot.database.reading() as connection:
            return [connection.execute(select(table)).all() for table in schema.metadata.sorted_tables]

    before = everything()
    reply = await maintainer.post("/try", title="Once more", body=crash().replace("\n", "\r\n"))
    assert everything() == before
    issue = repo.open_issue("Once more", crash())
    await bot.settle()
    shown = unescape(reply.text.partition('<pre id="markdown"')[2].partition(">")[2].partition("</pre>")[0])
    assert issue.bot_comments[0].body == f"{TRIAGE_MARKER}\n{shown}"
    assert f'<a href="{BASE}/issues/1">#1</a>' in reply.text
    assert "would stay silent" in (await maintainer.post("/try", body=FEATURE_REQUEST)).words
    too_long = await maintainer.post("/try", body="x" * 2**20)
    assert (too_long.status, "1 MB at most" in too_long.words) == (413, True)


async def test_health_lists_the_builds_or_says_how_to_add_some(bot, repo, maintainer):
    assert "toolchains add" in (await maintainer.get(f"{BASE}/health")).words
    await bot.database.write(
        runs.announce, [Build("k", "llvm", "23.0.0git", True, ("llc",), "/srv/own/bin", "1a2b3c4")]
    )
    words = (await maintainer.get(f"{BASE}/health")).words
    assert "llvm 23.0.0git 1a2b3c4 assertions llc" in words
    assert "/srv" not in words


async def test_health_shows_settings_errors_backfill_and_rate_limits(bot, repo, maintainer):
    repo.push_file(CONFIG_PATH, "mode: shaddow")
    await bot.settle()
    with bot.database.writing() as connection:
        progress = {"backfill_done": False, "backfill_count": 1200, "backfill_total": 4800}
        repositories.change(connection, bot.repository(repo).id, **progress)
        pacing.note_limited(connection, repo.installation.id, timedelta(minutes=10, seconds=50))
    words = (await maintainer.get(f"{BASE}/health")).words
    for expected in ("line 1: mode", "1,200 of 4,800 issues", "waiting 10 min for GitHub", "of 5,000 left"):
        assert expected in words
    assert "settings file has an error" in (await maintainer.get(BASE)).words


@pytest.mark.parametrize(
    ("ours", "theirs", "rows"),
    [("abc", "abc", "aa= bb= cc="), ("abc", "ac", "aa= b. cc="), ("xb", "yzb", "xy .z bb="), ("a", "", "a.")],
)
def test_frames_of_one_function_share_a_row(ours, theirs, rows):
    stacks = (Failure(Kind.SIGNAL, None, "", frames=tuple(map(Frame, [None, *names]))) for names in (ours, theirs))
    shown = [
        "".join(frame.function if frame else "." for frame in pair[:2]) + "=" * pair.is_same
        for pair in side_by_side(*stacks)
    ]
    assert shown == rows.split()


async def test_an_issues_page_has_its_regression_test(bot, repo, maintainer):
    await announce_builds(bot.database, verifier_19())
    log = f"$ mlir-opt hash.mlir {WIDE_INTEGER.flag}\n{WIDE_INTEGER.output}"
    repo.open_issue("Cannot lower i128", f"```mlir\n// <b onx=1>\n{WIDE_INTEGER.text}```\n```\n{log}```")
    await bot.settle()
    assert "the reproducer has not been run" in (await maintainer.get(f"{BASE}/issues/1")).text
    confirming = {JobKind.CONFIRM: verification_handlers(bot.context, verifier_19())[JobKind.CONFIRM]}
    await Worker(bot.database, confirming, 30, verifier_19()).run_until_idle()
    await bot.settle()
    page = (await maintainer.get(f"{BASE}/issues/1")).text
    assert f"// RUN: mlir-opt %s {WIDE_INTEGER.flag}\n\n// &lt;b onx=1&gt;" in page
    assert "<code>mlir/test/Conversion/ArithToSPIRV/" in page
