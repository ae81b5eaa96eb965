import pytest

from bot.services.repositories.registering import address_problem

GITHUB = "https://api.github.com"
ENTERPRISE = "https://github.example/api/v3"


@pytest.mark.parametrize(
    ("github", "address", "known_only_on"),
    [
        (GITHUB, "https://triage.example.org", None),
        (GITHUB, "http://localhost:8080", "machine"),
        (GITHUB, "http://[::1]:8080", "machine"),
        (GITHUB, "http://0.0.0.0:8080", "machine"),
        (GITHUB, "http://192.168.1.20", "network"),
        (GITHUB, "http://buildbox", "network"),
        ("https://api.acme.ghe.com", "https://triage.internal", "network"),
        (ENTERPRISE, "http://192.168.1.20", None),
        (ENTERPRISE, "http://127.0.0.1:8080", "machine"),
        ("http://127.0.0.1:9000", "http://127.0.0.1:8080", None),
    ],
)
def test_where_github_can_deliver(github, address, known_only_on):
    problem = address_problem(address, github)
    assert problem.endswith(f"only on this {known_only_on}.") if known_only_on else problem is None
