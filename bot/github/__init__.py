"""The GitHub adapter: the only code that talks to GitHub."""

from bot.github.access import Access, TokenAccess
from bot.github.app import GitHubApp
from bot.github.endpoints import Endpoints
from bot.github.limits import Throttle
from bot.github.repository import RepositoryClient

__all__ = ["Access", "Endpoints", "GitHubApp", "RepositoryClient", "Throttle", "TokenAccess"]
