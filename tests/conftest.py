import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.crashes",
    "tests.support.databases",
    "tests.support.emulator",
    "tests.support.frameworks",
    "tests.support.github.fixtures",
    "tests.support.running",
    "tests.support.backlog",
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_added_toolchains(tmp_path_factory):
    """Results must not depend on what a developer has installed. See `needs.release`."""
    from tests.support.running import QUIET  # Only after pytest has loaded it as a plugin.

    folder = str(tmp_path_factory.mktemp("toolchains"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOOLCHAINS_DIR", folder)
        patch.setitem(QUIET, "TOOLCHAINS_DIR", folder)
        yield
