import pytest

from tests.support.reports import LLVM_LABELS
from tests.support.workflow import Workflow


@pytest.fixture
def tracker(threaded_github):
    return threaded_github.add_repository("acme/llvm-project", labels=LLVM_LABELS)


@pytest.fixture
def workflow(threaded_github, tracker, tmp_path):
    return Workflow(threaded_github, tracker, tmp_path)
