import pytest

from tests.support.crashes import working_sandbox


@pytest.fixture
def sandbox():
    return working_sandbox()
