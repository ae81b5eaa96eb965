"""The page on whether the bot is right, and whether it is working."""

from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from bot.repository_settings import CONFIG_PATH
from bot.services import tasks
from bot.store import jobs, models, pacing, runs
from bot.store.dashboard.accuracy import LabelScore, label_scores
from bot.store.dashboard.scope import Page
from bot.store.repositories import Repository
from bot.web.dashboard.downloads import columns_of, download, is_wanted
from bot.web.dashboard.view import PageView


async def health_page(view: PageView) -> web.Response:
    scores, overall = await view.ask(label_scores)
    page = Page.cut(scores, view.filter)
    if is_wanted(view.request):
        return await download(view.request, "accuracy", [*columns_of(LabelScore), "precision", "coverage"], page)
    state = await view.context.database.read(_state, view.repository)
    return await view.render("health.html", page=page, overall=overall, **state)


def _state(connection: Connection, repository: Repository) -> dict[str, Any]:
    installation = repository.installation_id
    return {
        "config_path": CONFIG_PATH,
        "failed_jobs": jobs.failures(connection, tasks.queue_of(repository)),
        "builds": sorted(runs.live_builds(connection), key=lambda build: (build.project, build.order)),
        "training": models.last_training(connection, repository.id),
        "quotas": pacing.current_quotas(connection, installation) if installation else [],
        "limited_for": pacing.limited_for(connection, installation) if installation else None,
    }
