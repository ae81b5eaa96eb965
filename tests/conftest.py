from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.crashes",
    "tests.support.databases",
    "tests.support.emulator",
    "tests.support.github.fixtures",
    "tests.support.running",
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
