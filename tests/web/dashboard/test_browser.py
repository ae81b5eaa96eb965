"""The dashboard in Chromium, against the test GitHub."""

import pytest
from playwright.async_api import expect

from bot.repository_settings import CONFIG_PATH
from tests.support.needs import npm_file
from tests.support.reports import FEATURE_REQUEST, crash
from tests.web.dashboard.browsing import SERIOUS_VIOLATIONS, is_told, row
from tests.web.dashboard.visitors import BASE, PAGES

LONG_NAME = "fold" + "ExtractOfAVeryLongChain" * 22
SCREENS = {"wide and light": (1280, "light"), "phone and dark": (360, "dark")}


@pytest.mark.parametrize("java_script_enabled", [True, False])
async def test_sign_in_review_to_a_label_on_github_and_undo(bot, reports, enter, java_script_enabled):
    page = await enter(f"{BASE}/review", java_script_enabled=java_script_enabled)
    await row(page, "2 suggested").get_by_role("button", name="Accept").click()
    await is_told(page, "Labelled #2 mlir:tosa.")
    await expect(row(page, "2 suggested")).to_have_count(0)
    await bot.settle()
    assert "mlir:tosa" in reports[1].label_names

    await page.locator("#toast").get_by_role("button", name="Undo").click()
    await expect(row(page, "2 suggested")).to_be_visible()
    await bot.settle()
    assert "mlir:tosa" not in reports[1].label_names

    for number in (1, 2):
        await page.get_by_label(f"Select the label for #{number}").check()
    await page.get_by_label("Label for the selected issues").fill("mlir:linalg")
    await page.keyboard.press("Enter")
    await is_told(page, "Labelled 2 issues mlir:linalg.")
    await bot.settle()
    assert ["mlir:linalg" in issue.label_names for issue in reports] == [True, True, False]

    await page.get_by_role("button", name="Sign out").click()
    await expect(page.get_by_role("link", name="Sign in with GitHub")).to_be_visible()


async def test_the_whole_queue_by_keyboard(bot, reports, enter):
    page = await enter(f"{BASE}/review")
    keys = page.keyboard
    await keys.type("jjkr")
    await is_told(page, "Marked #3 as not a duplicate of #1.")
    await expect(row(page, "3 suggested")).to_be_focused()
    await keys.type("u")
    await expect(row(page, "3 duplicate")).to_be_focused()
    await keys.type("jcmlir:memref\n")  # Its letters are keys too.
    await is_told(page, "Labelled #3 mlir:memref.")
    await expect(row(page, "2 suggested")).to_be_focused()
    await keys.type("xjx")
    await expect(page.get_by_text("2 selected")).to_be_visible()
    await keys.type("a")
    await expect(page.get_by_role("status")).to_contain_text("Accepted on 2 issues.")
    await keys.type("a")
    await expect(page.get_by_text("Nothing to review")).to_be_visible()
    await bot.settle()
    assert [(set(issue.label_names) - {"crash"}, issue.is_open) for issue in reports] == [
        ({"mlir:vector"}, True),
        ({"mlir:tosa"}, True),
        ({"mlir:memref"}, False),
    ]


async def test_search_to_an_issue_and_its_reproducer(reports, enter):
    page = await enter("/", permissions=["clipboard-read", "clipboard-write"])
    await page.keyboard.type("/laneselect\n")
    await page.wait_for_url(f"{BASE}/issues?q=laneselect")
    await expect(page.locator("[data-open]")).to_have_text(["#3 Lane again", "#1 Lane select"])
    await page.keyboard.type("j\n")
    await page.wait_for_url(f"{BASE}/issues/3")
    await expect(page.locator("#match-1 tr.same").nth(1).get_by_role("cell")).to_contain_text(["foldLaneSelect"] * 2)
    await page.get_by_role("button", name="Copy").first.click()
    await expect(page.get_by_role("status")).to_have_text("Copied")
    copied = await page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("cat > case.mlir") and copied.endswith("mlir-opt --canonicalize case.mlir\n")


async def test_try_it_and_mapping_a_component(bot, repo, enter):
    repo.open_issue("No label for this", crash("GPU"))
    await bot.settle()
    page = await enter(f"{BASE}/try")
    await page.get_by_label("Report").fill(crash(assertion="<img src=x onerror=alert(1)>"))
    await page.keyboard.press("Control+Enter")
    await expect(page.locator(".comment")).to_contain_text("Assertion failed in foldLaneSelect")
    await expect(page.locator(".comment pre").first).to_contain_text("<img src=x onerror=alert(1)>")
    await expect(page.get_by_role("listitem").filter(has_text="mlir:vector")).to_contain_text("applied")

    await page.get_by_role("link", name="Labels").click()
    await page.get_by_role("button", name="Add label").click()
    await page.get_by_label("Label for gpu").fill("mlir:gpu")
    await page.get_by_role("button", name="Create").click()
    await is_told(page, "gpu now gets mlir:gpu.")
    assert "mlir:gpu" in repo.label_names


async def test_a_stranger_is_refused_and_so_is_a_triager_who_lost_the_role(bot, repo, reports, enter):
    repo.set_role("tess", "triage")
    repo.make_private()
    await bot.settle()
    page = await enter(f"{BASE}/review", "stranger")
    await expect(page.get_by_role("heading")).to_have_text("Not Found")
    await page.get_by_role("link", name="Go to the front page").click()
    await expect(page.get_by_text("no repository here that you can read")).to_be_visible()

    page = await enter(f"{BASE}/review", "tess")
    repo.set_role("tess", "read")
    await row(page, "2 suggested").get_by_role("button", name="Accept").click()
    await is_told(page, "Changes need the triage role")
    await bot.settle()
    assert "mlir:tosa" not in reports[1].label_names


@pytest.mark.parametrize(("width", "scheme"), SCREENS.values(), ids=SCREENS)
async def test_every_page_fits_its_screen_and_passes_axe(bot, github, repo, reports, enter, width, scheme):
    axe = npm_file("axe-core/axe.min.js").read_text()
    for title, body in [(LONG_NAME, crash("GPU", LONG_NAME, LONG_NAME))] * 2 + [("A wish", FEATURE_REQUEST)]:
        repo.open_issue(title, body)
        await bot.settle()
    reports[1].label("mlir:tosa")
    repo.push_file(CONFIG_PATH, f"{LONG_NAME}: 1")
    github.add_repository("acme/empty")
    await bot.settle()
    page = await enter("/", viewport={"width": width, "height": 800}, color_scheme=scheme)

    async def check():
        await page.evaluate(axe)
        assert await page.evaluate(SERIOUS_VIOLATIONS) == [], page.url
        assert await page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    full = [BASE + path.replace("/1", "/5") for path in PAGES]
    for path in ["/", "/repos/acme/empty", "/repos/acme/empty/review", "/repos/no/such", *full]:
        await page.goto(path)
        await check()
    await page.goto(f"{BASE}/try")
    await page.get_by_label("Report").fill(crash("GPU", LONG_NAME, LONG_NAME))
    await page.get_by_role("button", name="Triage").click()
    await expect(page.locator(".comment")).to_be_visible()
    await check()
    await page.goto(f"{BASE}/review")
    await page.keyboard.type("jr")
    await is_told(page, "not a duplicate")
    await page.keyboard.type("x")
    await check()
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.get_by_role("link", name="Sign in with GitHub")).to_be_visible()
    await check()
