"""One request for a page of a repository that the viewer may read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar
from urllib.parse import quote

import aiohttp_jinja2
from aiohttp import web
from aiohttp_session import get_session
from pydantic import BaseModel, ValidationError

from bot.core.labels import Labeller
from bot.services.context import Context
from bot.store import issues, labels
from bot.store.dashboard.scope import Filter, Scope
from bot.store.database import Database
from bot.store.repositories import Repository
from bot.web.dashboard.access import Viewer
from bot.web.dashboard.sessions import csrf_token, take_notice

P = ParamSpec("P")
T = TypeVar("T")
FormModel = TypeVar("FormModel", bound=BaseModel)

VIEWER = web.RequestKey("viewer", Viewer)
PAGE_DATABASE = web.AppKey("page_database", Database)


@dataclass
class PageView:
    request: web.Request
    context: Context
    repository: Repository
    labeller: Labeller

    @classmethod
    async def open(cls, request: web.Request, context: Context, repository: Repository) -> "PageView":
        database = context.database
        labeller = await database.read(context.labellers.get, repository)
        await database.run(labels.refresh_stale_summaries, database, repository.id, labeller.is_component_label)
        return cls(request, context, repository, labeller)

    @property
    def viewer(self) -> Viewer:
        return self.request[VIEWER]

    @property
    def base(self) -> str:
        return path_of(self.repository.name)

    @cached_property
    def filter(self) -> Filter:
        return filter_of(self.request)

    async def ask(self, query: Callable[Concatenate[Scope, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a query on one snapshot of the database."""

        def run() -> T:
            with self.context.database.snapshot() as connection:
                return query(Scope(connection, self.repository, self.labeller), *args, **kwargs)

        return await self.context.database.run(run)

    async def render(self, template: str, /, **values: Any) -> web.Response:
        frame: dict[str, Any] = {
            "repository": self.repository,
            "base": self.base,
            "github": self.context.settings.github_web_url,
            "can_change": self.viewer.can_change(self.repository),
            "filter": self.filter,
            "outline": await self.ask(Scope.outline),
            "label_names": sorted(self.labeller.known_labels.names, key=str.lower),
            "notice": take_notice(await get_session(self.request)),
        }
        if frame["can_change"]:  # To anybody else it would point out the leak.
            frame["stuck"] = await self.context.database.read(issues.with_stuck_comments, self.repository.id)
        return await render(self.request, template, **frame, **values)


async def render(request: web.Request, template: str, /, status: int = 200, **values: Any) -> web.Response:
    if viewer := request.get(VIEWER):
        values |= {"viewer": viewer, "csrf": csrf_token(await get_session(request))}
    values["here"] = request.rel_url
    # In a thread, so that a long list never holds up a webhook.
    in_thread = request.app[PAGE_DATABASE].run
    return await in_thread(aiohttp_jinja2.render_template, template, request, values, status=status)


def filter_of(request: web.Request) -> Filter:
    return parse(Filter, {name: value for name, value in request.query.items() if value})


def parse(model: type[FormModel], values: Mapping[str, Any]) -> FormModel:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise web.HTTPBadRequest(text=f"`{problem['loc'][0]}` is not valid. {problem['msg']}.") from error


def path_of(repository_name: str) -> str:
    return f"/repos/{quote(repository_name)}"


def not_found() -> web.HTTPNotFound:
    """The same for what is missing and for what is hidden."""
    return web.HTTPNotFound(text="There is no such page, or you cannot read its repository on GitHub.")
