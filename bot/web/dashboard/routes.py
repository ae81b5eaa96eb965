"""The dashboard's routes, each behind its checks."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from http import HTTPStatus

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from aiohttp_session import get_session, session_middleware
from yarl import URL

from bot.core.errors import UserError
from bot.github.errors import GitHubError
from bot.services.context import Context
from bot.services.triage.decisions import RefusedError
from bot.store import repositories
from bot.store.database import Database, StoreUnavailableError
from bot.web.dashboard import backlog, changes, health, lists, reports, templating
from bot.web.dashboard.access import Gate, SignedOutError
from bot.web.dashboard.headers import protect
from bot.web.dashboard.sessions import FlashMessage, check_csrf, cookie_storage, leave_notice
from bot.web.dashboard.signin import CALLBACK_PATH, SIGN_IN_PATH, SIGN_OUT_PATH, SignInPages, own_path
from bot.web.dashboard.view import PAGE_DATABASE, VIEWER, PageView, not_found, path_of, render

REPOSITORY = "/repos/{owner}/{name}"
NUMBER = "{number:[0-9]{1,9}}"
PAGE_THREADS = 3

PAGES = {
    "": lists.labels_page,
    "/review": lists.review_page,
    "/backlog": backlog.page,
    "/groups": lists.groups_page,
    f"/groups/{NUMBER}": lists.group_page,
    "/issues": lists.issues_page,
    f"/issues/{NUMBER}": reports.issue_page,
    "/try": reports.try_page,
    "/health": health.health_page,
}
CHANGES = {
    "/answers": changes.answer,
    "/findings": backlog.answer,
    "/undo": changes.undo,
    "/components": changes.map_component,
    "/retry": changes.retry_jobs,
}

log = structlog.get_logger()


def mount(server: web.Application, context: Context, wake_worker: Callable[[], None]) -> None:
    # With thread and connection pools of their own, pages cannot starve the worker or the webhook.
    database = server[PAGE_DATABASE] = Database(context.settings.database_url, PAGE_THREADS)
    server.on_cleanup.append(lambda _: asyncio.to_thread(database.close))
    templating.set_up(server)
    server.add_routes(Dashboard(replace(context, database=database), wake_worker).routes())


class Dashboard:
    def __init__(self, context: Context, wake_worker: Callable[[], None]) -> None:
        self._context = context
        self._wake_worker = wake_worker
        self._gate = Gate(context)
        self._with_session = session_middleware(cookie_storage(context.settings))

    def routes(self) -> list[web.RouteDef]:
        sign_in = SignInPages(self._gate)
        table: list[tuple[str, str, Handler]] = [
            ("GET", SIGN_IN_PATH, sign_in.begin),
            ("GET", CALLBACK_PATH, sign_in.finish),
            ("POST", SIGN_OUT_PATH, sign_in.sign_out),
            ("GET", "/", self._home),
            *(("GET", REPOSITORY + path, partial(self._read, page)) for path, page in PAGES.items()),
            ("POST", f"{REPOSITORY}/try", partial(self._read, reports.try_report)),
            *(("POST", REPOSITORY + path, partial(self._change, change)) for path, change in CHANGES.items()),
            ("GET", "/repos/{rest:.*}", self._missing),
        ]
        # Not middleware, which the webhook would pay for too.
        return [web.route(method, path, partial(self._serve, handler)) for method, path, handler in table]

    async def _serve(self, handler: Handler, request: web.Request) -> web.StreamResponse:
        response = await self._with_session(request, partial(self._explaining, handler))
        protect(response)
        return response

    async def _explaining(self, handler: Handler, request: web.Request) -> web.StreamResponse:
        """Whatever goes wrong becomes a page that says so."""
        try:
            return await handler(request)
        except SignedOutError:
            back = request.path_qs if request.method == "GET" else "/"
            link = URL(self._context.settings.public_url + SIGN_IN_PATH).with_query(next=back)
            status = HTTPStatus.OK if request.path == "/" else HTTPStatus.UNAUTHORIZED
            return await render(request, "sign-in.html", status, link=link)
        except web.HTTPRequestEntityTooLarge as error:
            return await _problem(request, error.status, f"A form may hold {request.client_max_size >> 20} MB at most.")
        except web.HTTPError as error:
            return await _problem(request, error.status, error.text or "")
        except (StoreUnavailableError, GitHubError) as error:
            log.warning("cannot serve a page", cause=str(error))  # It may name hosts that a viewer should not learn.
            party = "GitHub" if isinstance(error, GitHubError) else "The database"
            return await _problem(request, HTTPStatus.SERVICE_UNAVAILABLE, f"{party} is not answering. Try again soon.")
        except UserError as error:
            return await _problem(request, HTTPStatus.BAD_REQUEST, str(error))

    async def _home(self, request: web.Request) -> web.Response:
        viewer = request[VIEWER] = await self._gate.identify(request)
        readable = list(filter(viewer.can_read, await self._context.database.read(repositories.everything)))
        if len(readable) == 1 and not request.query:
            raise web.HTTPFound(path_of(readable[0].name))
        return await lists.repositories_page(request, self._context, readable)

    async def _missing(self, request: web.Request) -> web.Response:
        request[VIEWER] = await self._gate.identify(request)
        if request.path.endswith("/"):
            raise web.HTTPFound(request.rel_url.with_path(request.path.rstrip("/"), keep_query=True))
        raise not_found()

    async def _read(self, page: Callable[[PageView], Awaitable[web.Response]], request: web.Request) -> web.Response:
        return await page(await self._view(request))

    async def _change(
        self, change: Callable[[PageView], Awaitable[FlashMessage]], request: web.Request
    ) -> web.Response:
        view = await self._view(request)
        if not view.viewer.can_change(view.repository):
            raise web.HTTPForbidden(text="Changes need the triage role or higher in this repository on GitHub.")
        try:
            notice = await change(view)
        except (RefusedError, GitHubError) as refusal:
            notice = FlashMessage(problem=str(refusal)[: changes.LONGEST_REFUSAL])
        self._wake_worker()
        leave_notice(await get_session(request), notice)
        raise web.HTTPSeeOther(own_path(str((await request.post()).get("back")), view.base) or view.base)

    async def _view(self, request: web.Request) -> PageView:
        viewer = request[VIEWER] = await self._gate.identify(request)
        if request.method == "POST":
            await check_csrf(request)
        name = "{owner}/{name}".format_map(request.match_info)
        repository = await self._context.database.read(repositories.named, name)
        if repository is None or not viewer.can_read(repository):
            raise not_found()
        return await PageView.open(request, self._context, repository)


async def _problem(request: web.Request, status: int, text: str) -> web.Response:
    return await render(request, "problem.html", status, heading=HTTPStatus(status).phrase, text=text)
