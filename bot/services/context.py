"""The parts that services work with, wired once in `bot.app`."""

from dataclasses import dataclass

import aiohttp

from bot.core.errors import UserError
from bot.fetch import Fetcher
from bot.github import Access, Endpoints, GitHubApp, RepositoryClient, Throttle
from bot.server_settings import ServerSettings
from bot.services.classify.labellers import Labellers
from bot.services.classify.search import SearchCache
from bot.store.database import Database
from bot.store.repositories import Repository

NO_INSTALLATION = 0  # Stands in for an installation's id where a plain token is used.


@dataclass(frozen=True, slots=True)
class Context:
    settings: ServerSettings
    database: Database
    search: SearchCache
    labellers: Labellers
    http: aiohttp.ClientSession
    access: Access | None = None  # None: nothing is read from or written to GitHub.
    fetcher: Fetcher | None = None

    @property
    def github(self) -> Access:
        if self.access is None:
            raise UserError("This needs GitHub: set GITHUB_APP_ID and GITHUB_PRIVATE_KEY.")
        return self.access

    @property
    def app(self) -> GitHubApp | None:
        return self.access if isinstance(self.access, GitHubApp) else None

    def client(self, repository: Repository) -> RepositoryClient:
        return self.github.repository(repository.installation_id or NO_INSTALLATION, repository.name)


def endpoints_of(settings: ServerSettings) -> Endpoints:
    return Endpoints(settings.github_api_url, settings.github_graphql_url, settings.github_web_url)


def app_of(settings: ServerSettings, http: aiohttp.ClientSession, throttle: Throttle | None) -> GitHubApp | None:
    if not (settings.github_app_id and (key := settings.github_private_key)):
        return None
    return GitHubApp(http, endpoints_of(settings), settings.github_app_id, key.get_secret_value(), throttle)
