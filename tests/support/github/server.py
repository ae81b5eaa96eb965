"""The HTTP side, laid out as an Enterprise Server is: pages at the root, and the API under /api."""

import asyncio
import hashlib
import math
from contextlib import contextmanager
from threading import Thread

from aiohttp import web

from bot.github import Endpoints
from tests.support.github import contract, faults, rest_app, rest_caches, rest_issues, rest_repositories
from tests.support.github.answers import CALLER, WORLD, RefusalError, not_found
from tests.support.github.browser_flows import ManifestFlow, SignInFlow
from tests.support.github.graphql_api import answer_query
from tests.support.github.traffic import Call, Log, Quotas
from tests.support.github.world import World

REST_ROOT = "/api/v3"
GRAPHQL_PATH = "/api/graphql"
SHUTDOWN_SECONDS = 0.1


class GitHub(World):
    """Use it with `async with`, or with `with github.in_thread()` from synchronous code."""

    def __init__(self, *, validate=True, hourly_quota=5000):
        super().__init__()
        self.validate = validate
        self.violations = []
        self.log = Log()
        self.faults = faults.Faults()
        self.quotas = Quotas(hourly_quota)
        self.graphql_times_out_above = math.inf  # Issues in one page.
        self.graphql_nulls = {}  # (id of an issue or comment, field): the type of error that it gives, or None.
        self.caches = []  # Of workflows.
        self.browser_user = None  # If set, sign-in and registration go through at once as this person.
        self.callback_urls = []  # If empty, sign-in returns to any address.
        self._links = set()

    @property
    def endpoints(self):
        return Endpoints(api_url=self.api_url, graphql_url=self.url + GRAPHQL_PATH, web_url=self.url)

    def environment(self):
        return {
            "GITHUB_APP_ID": str(self.app_id),
            "GITHUB_PRIVATE_KEY": self.private_key,
            "GITHUB_WEBHOOK_SECRET": self.webhook_secret,
            "GITHUB_CLIENT_ID": self.client_id,
            "GITHUB_CLIENT_SECRET": self.client_secret,
            "GITHUB_API_URL": self.endpoints.api_url,
            "GITHUB_GRAPHQL_URL": self.endpoints.graphql_url,
            "GITHUB_WEB_URL": self.endpoints.web_url,
        }

    async def __aenter__(self):
        self._runner = web.AppRunner(self._application(), access_log=None, shutdown_timeout=SHUTDOWN_SECONDS)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = "http://{}:{}".format(*self._runner.addresses[0])
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @contextmanager
    def in_thread(self):
        loop = asyncio.new_event_loop()
        thread = Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield asyncio.run_coroutine_threadsafe(self.__aenter__(), loop).result()
        finally:
            asyncio.run_coroutine_threadsafe(self.__aexit__(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    def _application(self):
        registration = ManifestFlow(self)
        rest = [*rest_app.routes, *rest_repositories.route, *rest_issues.route, *rest_caches.route]
        rest += registration.api_routes()
        api = web.Application(middlewares=[self._watch, self._serve])
        api.add_routes(web.route(route.method, f"/v3{route.path}", route.handler) for route in rest)
        api.router.add_post("/graphql", answer_query)
        site = web.Application()
        site[WORLD] = self
        site.add_routes([*SignInFlow(self).routes(), *registration.routes()])
        site.add_subapp("/api", api)
        return site

    @web.middleware
    async def _watch(self, request, handler):
        """Check the request, let a fault have it if one is due, and log the outcome."""
        body = await request.read()
        if self.validate:
            self.violations += [f"{request.method} {request.path}: {each}" for each in self._check(request, body)]
        fault = self.faults.pick(request)
        response = await (fault(request, handler) if fault else handler(request))
        path = request.path.removeprefix(REST_ROOT)
        self.log.calls.append(Call(request.method, path, response.status, body, faulted=fault is not None))
        if link := response.headers.get("Link"):
            self._links.add(link.partition(">")[0].removeprefix(f"<{self.url}"))
        return response

    def _check(self, request, body):
        yield from contract.header_violations(request.headers)
        if request.match_info.http_exception:
            yield "not an operation that this server knows"
        elif request.path != GRAPHQL_PATH:
            template = request.match_info.route.resource.canonical.removeprefix(REST_ROOT)
            template = template.replace("/repositories/{repository_id}", "/repos/{owner}/{repo}")
            # GitHub's own links hold parameters that its schema does not list.
            query = {} if request.raw_path in self._links else request.query
            yield from contract.rest_violations(request.method, template, query, body)

    @web.middleware
    async def _serve(self, request, handler):
        """Identify the caller, charge their quota, and answer 304 to what they already have."""
        is_graphql = request.path == GRAPHQL_PATH
        try:
            request[CALLER] = self.tokens.identify(request.headers.get("Authorization"))
        except RefusalError as refusal:
            return refusal.response
        quota = self.quotas.of(request[CALLER], "graphql" if is_graphql else "core")
        if quota.remaining <= 0:
            body, status = (faults.GRAPHQL_LIMIT, 200) if is_graphql else (faults.PRIMARY_LIMIT, 403)
            return web.json_response(body, status=status, headers=quota.headers())
        quota.remaining -= 1
        response = _conditional(request, await self._handled(request, handler))
        if response.status == 304:
            quota.remaining += 1
        response.headers.update(quota.headers())
        return response

    async def _handled(self, request, handler):
        try:
            return not_found().response if request.match_info.http_exception else await handler(request)
        except RefusalError as refusal:
            return refusal.response
        except Exception as error:  # The bot would take the 500 for an outage, and the test might pass.
            self.violations.append(f"{request.method} {request.path} broke the server: {error!r}")
            raise


def _conditional(request, response):
    if request.method != "GET" or response.status != 200:
        return response
    etag = response.headers["ETag"] = f'W/"{hashlib.sha256(response.body).hexdigest()}"'
    return (
        web.Response(status=304, headers={"ETag": etag}) if request.headers.get("If-None-Match") == etag else response
    )
