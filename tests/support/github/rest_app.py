"""REST: the App, its installations and webhook deliveries, and a signed-in person's view of them."""

from datetime import timedelta

from aiohttp import web

from tests.support.github import payloads
from tests.support.github.answers import WORLD, RefusalError, addressed_repository, caller_of, not_found, paged
from tests.support.github.tokens import INSTALLATION_TOKEN_SECONDS

REDELIVERY_WINDOW = timedelta(days=3)

routes = web.RouteTableDef()


def _app(request):
    caller_of(request, "app")
    return request.config_dict[WORLD]


def _installation(request):
    installation = request.config_dict[WORLD].installations.get(int(request.match_info["installation_id"]))
    if installation is None:
        raise not_found()
    return installation


@routes.get("/app")
async def get_app(request):
    return web.json_response(payloads.app(_app(request)))


@routes.get("/app/installations")
async def list_installations(request):
    return paged(request, list(_app(request).installations.values()), payloads.installation)


@routes.get(r"/app/installations/{installation_id:\d+}")
async def get_installation(request):
    caller_of(request, "app")
    return web.json_response(payloads.installation(_installation(request)))


@routes.get("/repos/{owner}/{repo}/installation")
async def find_installation(request):
    caller_of(request, "app")
    repository = addressed_repository(request)
    if repository is None or repository.installation is None:
        raise not_found()
    return web.json_response(payloads.installation(repository.installation))


@routes.post(r"/app/installations/{installation_id:\d+}/access_tokens")
async def create_token(request):
    world, installation = _app(request), _installation(request)
    if installation.suspended_at:
        raise RefusalError(403, "This installation has been suspended")
    grant = {
        "token": world.tokens.for_installation(installation),
        "expires_at": payloads.timestamp(world.now() + timedelta(seconds=INSTALLATION_TOKEN_SECONDS)),
        "permissions": world.permissions,
    }
    return web.json_response(grant, status=201)


@routes.get("/installation/repositories")
async def list_installation_repositories(request):
    installation = caller_of(request, "installation").scope
    return paged(request, installation.repositories, payloads.repository, within="repositories")


@routes.get("/app/hook/deliveries")
async def list_deliveries(request):
    attempts = list(reversed(_recent_attempts(_app(request)).values()))
    if "status" in request.query:
        attempts = [each for each in attempts if _arrived(each) == (request.query["status"] == "success")]
    return paged(request, attempts, _attempt, cursor="cursor")


@routes.post(r"/app/hook/deliveries/{delivery_id:\d+}/attempts")
async def redeliver(request):
    world = _app(request)
    attempt = _recent_attempts(world).get(int(request.match_info["delivery_id"]))
    if attempt is None:
        raise not_found()
    world.outbox.pending.append(attempt.delivery)
    return web.json_response({}, status=202)


def _recent_attempts(world):
    oldest = world.now() - REDELIVERY_WINDOW
    return {id: attempt for id, attempt in world.outbox.attempts.items() if attempt.at >= oldest}


def _arrived(attempt):
    return 200 <= attempt.status < 300


def _attempt(attempt):
    return {
        "id": attempt.id,
        "guid": attempt.delivery.guid,
        "event": attempt.delivery.name,
        "action": attempt.delivery.action,
        "delivered_at": payloads.timestamp(attempt.at),
        "status": "OK" if _arrived(attempt) else "Invalid HTTP Response",
        "status_code": attempt.status,
    }


@routes.get("/user")
async def get_user(request):
    return web.json_response(payloads.user(request.config_dict[WORLD], caller_of(request, "person").login))


@routes.get("/user/installations")
async def list_user_installations(request):
    person = caller_of(request, "person")
    installations = request.config_dict[WORLD].installations.values()
    reachable = [each for each in installations if any(map(person.was_given, each.repositories))]
    return paged(request, reachable, payloads.installation, within="installations")


@routes.get(r"/user/installations/{installation_id:\d+}/repositories")
async def list_user_repositories(request):
    person, installation = caller_of(request, "person"), _installation(request)
    if installation.suspended_at:
        raise RefusalError(403, "This installation has been suspended")

    def render(repository):
        return payloads.repository(repository) | {"permissions": payloads.rights(repository.role_of(person.login))}

    return paged(request, list(filter(person.was_given, installation.repositories)), render, within="repositories")
