"""What the tests in a browser look for."""

from playwright.async_api import expect

SERIOUS_VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(rule => ["serious", "critical"].includes(rule.impact))
    .map(rule => `${rule.id}: ${rule.nodes[0].html}`)"""

expect.set_options(timeout=20_000)


def row(page, name):
    return page.locator(f'[data-row="{name}"]')


async def is_told(page, text):
    await expect(page.locator("#toast")).to_contain_text(text)
