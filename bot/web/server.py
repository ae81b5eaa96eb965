"""The routes."""

from collections.abc import Callable

from aiohttp import web

from bot.services.context import Context
from bot.web.dashboard import routes
from bot.web.health import Health
from bot.web.webhook import Intake, Webhook


def create_server(context: Context, wake_worker: Callable[[], None]) -> web.Application:
    secret = context.settings.github_webhook_secret
    intake = Intake(context.database, wake_worker)
    webhook = Webhook(secret.get_secret_value() if secret else None, intake)
    health = Health(context.database, intake)
    server = web.Application()
    server.router.add_post("/webhook", health.timed(webhook.receive))
    server.router.add_get("/healthz", health.healthz)
    server.router.add_get("/metrics", health.metrics)
    routes.mount(server, context, wake_worker)
    return server
