import pytest

from tests.support.crashes import public_folder, verifier_19

__all__ = ["public_folder"]


@pytest.fixture
def verifier():
    return verifier_19()
