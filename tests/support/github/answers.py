"""What all of the API's handlers share: refusals, paging, and finding what an address names."""

from aiohttp import web

WORLD = web.AppKey("world", object)
CALLER = web.RequestKey("caller", object)
DEFAULT_PAGE_SIZE = 30
LARGEST_PAGE_SIZE = 100
DEEPEST_ITEM_WITHOUT_CURSOR = 1000
REPOSITORY_PREFIXES = ("/repos/{owner}/{repo}", r"/repositories/{repository_id:\d+}")


class RefusalError(Exception):
    def __init__(self, status, message, *, errors=None, headers=None):
        body = {"message": message, "status": str(status)} | ({"errors": errors} if errors else {})
        self.response = web.json_response(body, status=status, headers=headers)


def not_found():
    return RefusalError(404, "Not Found")


def invalid(resource, field, code, message=None):
    error = {"resource": resource, "field": field, "code": code} | ({"message": message} if message else {})
    return RefusalError(422, "Validation Failed", errors=[error])


def moved(status, location):
    return RefusalError(status, "Moved Permanently", headers={"Location": str(location)})


class RepositoryRoutes(list):
    """Routes that answer under a repository's name and under its id, which redirects and next-page links use."""

    def __call__(self, method, path):
        def register(handler):
            self.extend(web.route(method, prefix + path, handler) for prefix in REPOSITORY_PREFIXES)
            return handler

        return register


def caller_of(request, *kinds):
    caller = request[CALLER]
    if caller.kind not in kinds:
        status = 401 if caller.kind == "anonymous" or kinds == ("app",) else 403
        raise RefusalError(status, f"This needs the credentials of: {', '.join(kinds)}")
    return caller


def readable_repository(request, permission="metadata"):
    caller = caller_of(request, "installation", "workflow", "person")
    repository = addressed_repository(request)
    if repository is None or not caller.can_read(repository):
        raise not_found()
    if _name_asked(request) not in (None, repository.full_name.lower()):
        raise moved(301 if request.method == "GET" else 307, _by_id(request))
    if not caller.can_read(repository, permission):
        raise RefusalError(403, "Resource not accessible by integration")
    return repository


def addressed_repository(request):
    world = request.config_dict[WORLD]
    if name := _name_asked(request):
        return world.names.get(name)
    return world.repositories.get(int(request.match_info["repository_id"]))


def check_write(request, repository, permission="issues", role="triage"):
    if not request[CALLER].can_write(repository, permission, role):
        raise RefusalError(403, "Resource not accessible by integration")
    if repository.archived:
        raise RefusalError(403, "Repository was archived so is read-only.")


def paged(request, items, render, *, within=None, cursor=None):
    """One page and a link to the next. A list with a `cursor` parameter refuses deep page numbers."""
    size = min(int(request.query.get("per_page", DEFAULT_PAGE_SIZE)), LARGEST_PAGE_SIZE)
    number = int(request.query.get("page", 1))
    start = (number - 1) * size
    if cursor and cursor in request.query:
        start = int(request.query[cursor].removeprefix("v1="))
    elif cursor and start >= DEEPEST_ITEM_WITHOUT_CURSOR:
        raise RefusalError(422, "Pagination with the page parameter is not supported for large datasets")
    headers = {}
    if start + size < len(items):
        step = {cursor: f"v1={start + size}"} if cursor else {"page": number + 1}
        headers["Link"] = f'<{_by_id(request).update_query(step)}>; rel="next"'
    page = [render(item) for item in items[start : start + size]]
    return web.json_response({"total_count": len(items), within: page} if within else page, headers=headers)


def _name_asked(request):
    names = request.match_info
    return f"{names['owner']}/{names['repo']}".lower() if "owner" in names else None


def _by_id(request):
    if not _name_asked(request):
        return request.url
    by_name = "/repos/{owner}/{repo}".format_map(request.match_info)
    path = request.url.raw_path.replace(by_name, f"/repositories/{addressed_repository(request).id}", 1)
    return request.url.with_path(path, encoded=True, keep_query=True)
