"""Registering the App in one click, through GitHub's manifest flow."""

from collections.abc import Mapping
from urllib.parse import quote

import aiohttp
from pydantic import Field

from bot.github.connection import Connection, parse
from bot.github.endpoints import Endpoints
from bot.github.errors import GitHubError, Gone, Rejected, Unavailable
from bot.github.models import GitHubModel, Login

PERMISSIONS = {
    "contents": "read",  # The settings file, and the push event that says it changed.
    "issues": "write",
    "metadata": "read",  # People's roles.
    "pull_requests": "write",  # Answering /triage on a pull request.
}
EVENTS = ("issue_comment", "issues", "label", "push", "repository")
LEVELS = ("read", "write", "admin")


class Registration(GitHubModel):
    """The new App's credentials, which GitHub shows only this once."""

    app_id: int = Field(validation_alias="id")
    slug: str
    owner: Login = None
    html_url: str
    client_id: str
    client_secret: str = Field(repr=False)
    webhook_secret: str = Field(repr=False)
    private_key: str = Field(validation_alias="pem", repr=False)

    @property
    def install_url(self) -> str:
        return f"{self.html_url}/installations/new"


def manifest(
    *, name: str, url: str, webhook_url: str, redirect_url: str, callback_url: str, public: bool
) -> dict[str, object]:
    """What the browser posts, as JSON in the form field `manifest`, to `registration_url`."""
    return {
        "name": name,
        "url": url,
        "description": "Labels compiler crash reports, finds their duplicates and gives a command to reproduce them.",
        "public": public,  # With a private App, only its owner's members can sign in.
        "hook_attributes": {"url": webhook_url},
        "redirect_url": redirect_url,
        "callback_urls": [callback_url],
        "default_permissions": dict(PERMISSIONS),
        "default_events": list(EVENTS),
    }


def registration_url(endpoints: Endpoints, state: str, organization: str | None = None) -> str:
    owner = f"organizations/{organization}/" if organization else ""
    return str(endpoints.web(f"{owner}settings/apps/new").with_query(state=state))


async def convert(session: aiohttp.ClientSession, endpoints: Endpoints, code: str) -> Registration:
    """Trade the code that GitHub sent to `redirect_url` for the credentials."""
    anonymous = Connection(session, endpoints, token=None)
    try:
        answer = await anonymous.write("POST", f"/app-manifests/{quote(code, safe='')}/conversions", repeatable=False)
    except (Gone, Rejected) as error:
        raise Gone("The set-up code is wrong, used, or over an hour old: start again", error.status) from None
    except GitHubError as error:  # Its message holds the code, which is worth the App's key until it is used.
        raise Unavailable("GitHub did not hand over the App's credentials: try again", error.status) from None
    return parse(Registration, answer)


def missing_permissions(granted: Mapping[str, str]) -> dict[str, str]:
    """Those that the bot needs and an App or installation lacks, with the level needed."""
    enough = {level: LEVELS[index:] for index, level in enumerate(LEVELS)}
    return {name: needed for name, needed in PERMISSIONS.items() if granted.get(name) not in enough[needed]}
