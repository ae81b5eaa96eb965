"""Whether a tracker that sends the bot no events is still public."""

from bot.github import RepositoryClient
from bot.github.errors import Forbidden, Gone
from bot.store import repositories
from bot.store.database import Database
from bot.store.repositories import Repository


def is_unfollowed(repository: Repository) -> bool:
    """Read from GitHub, but not served. An import has only the operator's word, and an uninstalled one stays hidden."""
    is_loaded = not repository.private or repository.backfill_started_at is not None
    return repository.github_id is not None and not repository.is_served and is_loaded


async def check(database: Database, repository: Repository, client: RepositoryClient) -> None:
    """Any token will do. If GitHub does not answer, the error must keep the caller from showing the tracker."""
    try:
        live = await client.details()
        is_private = live.private or live.id != repository.github_id
    except (Gone, Forbidden):
        is_private = True
    if is_private != repository.private:
        await database.write(repositories.change, repository.id, private=is_private)
