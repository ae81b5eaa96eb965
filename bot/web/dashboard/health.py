"""The page on whether the bot is right, and whether it is working."""

from dataclasses import asdict
from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from bot.repository_settings import CONFIG_PATH
from bot.services import tasks
from bot.store import jobs, models, pacing
from bot.store.dashboard.accuracy import LabelScore, measure_accuracy
from bot.store.dashboard.selection import Page
from bot.store.repositories import Repository
from bot.web.dashboard import downloads
from bot.web.dashboard.downloads import Table, columns_of, download
from bot.web.dashboard.view import PageView

_RATES = ("precision", "coverage")


async def health_page(view: PageView) -> web.Response:
    accuracy = await view.ask(measure_accuracy)
    page = Page.cut(accuracy.labels, view.filter)
    if downloads.is_wanted(view.request):
        records = [asdict(score) | {rate: getattr(score, rate) for rate in _RATES} for score in page.items]
        return download(view.request, Table("accuracy", [*columns_of(LabelScore), *_RATES], records, page.total))
    state = await view.context.database.read(_state, view.repository)
    return await view.render("health.html", page=page, overall=accuracy.overall, **state)


def _state(connection: Connection, repository: Repository) -> dict[str, Any]:
    installation = repository.installation_id
    return {
        "config_path": CONFIG_PATH,
        "failed_jobs": jobs.failures(connection, tasks.group_of(repository)),
        "training": models.last_training(connection, repository.id),
        "quotas": pacing.current_quotas(connection, installation) if installation else [],
        "limited_for": pacing.limited_for(connection, installation) if installation else None,
    }
