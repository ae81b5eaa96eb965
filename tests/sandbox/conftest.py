import pytest

from tests.support.crashes import public_folder, working_sandbox

__all__ = ["public_folder"]


@pytest.fixture
def sandbox():
    return working_sandbox()
