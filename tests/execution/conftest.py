import pytest

from tests.support.crashes import verifier_19


@pytest.fixture
def verifier():
    return verifier_19()
