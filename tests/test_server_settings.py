import os

import pytest

from bot.core.errors import UserError
from bot.server_settings import load_settings
from bot.store.database import Database


@pytest.fixture
def load(monkeypatch, tmp_path):
    def load(**variables):
        monkeypatch.setattr(os, "environ", {"DATA_DIR": str(tmp_path), **variables})
        return load_settings()

    return load


@pytest.mark.parametrize(
    ("api", "graphql", "web"),
    [
        ("", "https://api.github.com/graphql", "https://github.com"),
        ("https://git.example/api/v3/", "https://git.example/api/graphql", "https://git.example"),
        ("https://api.acme.example", "https://api.acme.example/graphql", "https://acme.example"),
        ("http://127.0.0.1:9", "http://127.0.0.1:9/graphql", "http://127.0.0.1:9"),
    ],
)
def test_addresses_follow_the_api(load, api, graphql, web):
    settings = load(GITHUB_API_URL=api)
    assert (settings.github_graphql_url, settings.github_web_url) == (graphql, web)


def test_a_key_may_be_on_one_line_and_is_never_shown(load):
    settings = load(GITHUB_APP_ID="1", GITHUB_PRIVATE_KEY="top\\nsecret", DATABASE_URL="postgres://me:secret@db/x")
    assert settings.github_private_key.get_secret_value() == "top\nsecret"
    assert "secret'" not in repr(settings) and ":secret" not in repr(settings)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"PORT": "eighty"}, "PORT"),
        ({"GITHUB_API_URL": "git.example"}, "GITHUB_API_URL: must start with http"),
        ({"GITHUB_APP_ID": "1"}, "both GITHUB_APP_ID and GITHUB_PRIVATE_KEY"),
        ({"DYNO": "web.1"}, "wipes its disk"),
    ],
)
def test_bad_settings_name_the_cause(load, variables, cause):
    with pytest.raises(UserError, match=cause):
        load(**variables)


@pytest.mark.parametrize("url", ["mysql://me:secret@db/x", "sqlite://", "triage.db"])
def test_other_databases_are_refused(url):
    with pytest.raises(UserError, match="sqlite:///PATH"):
        Database(url)
