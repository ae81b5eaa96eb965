"""The system's Chromium, kept off the network."""

from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

from tests.support.needs import program

FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)


@asynccontextmanager
async def open_browser():
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS) as browser,
    ):
        yield browser
