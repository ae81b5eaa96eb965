"""REST: the caches of a repository's workflows."""

from dataclasses import dataclass
from datetime import datetime

from aiohttp import web

from tests.support.github.answers import WORLD, RepositoryRoutes, check_write, not_found, paged, readable_repository
from tests.support.github.payloads import timestamp

route = RepositoryRoutes()


@dataclass(frozen=True)
class Cache:
    id: int
    key: str
    created_at: datetime
    ref: str = "refs/heads/main"


@route("GET", "/actions/caches")
async def list_caches(request):
    readable_repository(request, "actions")
    caches = [cache for cache in request.config_dict[WORLD].caches if cache.key.startswith(request.query["key"])]
    return paged(request, caches, lambda c: vars(c) | {"created_at": timestamp(c.created_at)}, within="actions_caches")


@route("DELETE", r"/actions/caches/{cache_id:\d+}")
async def delete_cache(request):
    check_write(request, readable_repository(request, "actions"), "actions")
    caches = request.config_dict[WORLD].caches
    for cache in caches:
        if cache.id == int(request.match_info["cache_id"]):
            caches.remove(cache)
            return web.Response(status=204)
    raise not_found()
