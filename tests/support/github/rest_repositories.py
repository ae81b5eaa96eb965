"""REST: a repository's details, labels, roles and files."""

import base64
from functools import partial

from aiohttp import web

from tests.support.github import payloads
from tests.support.github.answers import (
    CALLER,
    RefusalError,
    RepositoryRoutes,
    check_write,
    invalid,
    not_found,
    paged,
    readable_repository,
)

MAX_LABEL_NAME_LENGTH = 50
MAX_LABEL_DESCRIPTION_LENGTH = 100
MAX_INLINE_FILE_BYTES = 2**20
LEGACY_PERMISSIONS = {"triage": "read", "maintain": "write"}

route = RepositoryRoutes()


def check_label_name(name):
    if not 0 < len(name) <= MAX_LABEL_NAME_LENGTH:
        raise invalid("Label", "name", "invalid")


@route("GET", "")
async def get_repository(request):
    return web.json_response(payloads.repository(readable_repository(request)))


@route("GET", "/labels")
async def list_labels(request):
    repository = readable_repository(request, "issues")
    labels = [label for _, label in sorted(repository.labels.items())]
    return paged(request, labels, partial(payloads.label, repository))


@route("GET", "/labels/{name:[^/]+}")
async def get_label(request):
    repository = readable_repository(request, "issues")
    if label := repository.find_label(request.match_info["name"]):
        return web.json_response(payloads.label(repository, label))
    raise RefusalError(404, "Not Found")


@route("POST", "/labels")
async def create_label(request):
    wanted = await request.json()
    repository = readable_repository(request, "issues")
    check_write(request, repository, role="write")
    check_label_name(wanted["name"])
    if len(wanted.get("description", "")) > MAX_LABEL_DESCRIPTION_LENGTH:
        raise invalid("Label", "description", "custom", "description is too long (maximum is 100 characters)")
    if repository.find_label(wanted["name"]):
        raise invalid("Label", "name", "already_exists")
    label = repository.create_label(wanted["name"], wanted.get("description"), by=request[CALLER].login)
    return web.json_response(payloads.label(repository, label), status=201)


@route("GET", "/collaborators/{username}/permission")
async def get_role(request):
    repository, login = readable_repository(request), request.match_info["username"]
    if login in repository.world.deleted_users:
        raise RefusalError(404, f"{login} is not a user")
    role = repository.role_of(login)
    return web.json_response(
        {
            "permission": LEGACY_PERMISSIONS.get(role.base, role.base) if role else "none",
            "role_name": role.name if role else "",
            "user": payloads.user(repository.world, login) | {"permissions": payloads.rights(role)},
        }
    )


@route("GET", "/contents/{path:.+}")
async def get_contents(request):
    files, path = readable_repository(request, "contents").files, request.match_info["path"]
    if path in files:
        fits = len(files[path]) <= MAX_INLINE_FILE_BYTES
        content = base64.encodebytes(files[path]).decode() if fits else ""
        file = {"type": "file", "path": path, "size": len(files[path]), "content": content}
        return web.json_response(file | {"encoding": "base64" if fits else "none"})
    if entries := [{"type": "file", "path": each} for each in files if each.startswith(f"{path}/")]:
        return web.json_response(entries)
    raise not_found()
