"""A fresh GitHub for a test, which fails if it sent a request that the published schemas do not allow."""

import pytest

from tests.support.github import GitHub


@pytest.fixture
async def github():
    async with GitHub() as server:
        yield server
    assert server.violations == []


@pytest.fixture
def threaded_github():
    with GitHub().in_thread() as server:
        yield server
    assert server.violations == []
