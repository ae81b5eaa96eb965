"""`/healthz` and `/metrics`. Both are open, so neither names a repository or an installation."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from sqlalchemy import Connection

from bot.store import jobs, pacing
from bot.store.database import Database, StoreUnavailableError
from bot.store.jobs import Depth
from bot.web.webhook import Intake

QUANTILES = ("0.5", "0.99")


@dataclass(frozen=True, slots=True)
class ServerStatus:
    """From the database, so that it covers the workers on every machine."""

    queue: Depth
    latency_seconds: dict[str, float]  # From a delivery's arrival to the end of its job, by quantile.
    quota_remaining: dict[str, int]  # The lowest of any installation, by resource.


def _status(connection: Connection) -> ServerStatus:
    latencies = sorted(jobs.recent_latencies(connection))
    quotas = sorted(pacing.current_quotas(connection), key=lambda quota: -quota.remaining)
    return ServerStatus(
        queue=jobs.depth(connection),
        latency_seconds={q: latencies[int(float(q) * len(latencies))] for q in QUANTILES if latencies},
        quota_remaining={quota.resource: quota.remaining for quota in quotas},
    )


class Health:
    def __init__(self, database: Database, intake: Intake) -> None:
        self._database = database
        self._intake = intake
        self._registry = CollectorRegistry()
        self._answers = Histogram(
            "crash_triage_webhook_seconds", "Time to answer a delivery.", ["status"], registry=self._registry
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def timed(self, handler: Handler) -> Handler:
        async def time_answer(request: web.Request) -> web.StreamResponse:
            clock = asyncio.get_running_loop().time
            started = clock()
            response = await handler(request)
            self._answers.labels(response.status).observe(clock() - started)
            return response

        return time_answer

    async def healthz(self, _: web.Request) -> web.Response:
        with suppress(StoreUnavailableError):
            if await self._intake.can_store():
                return web.json_response({"status": "ok", **asdict(await self._database.read(_status))})
        return web.json_response({"status": "the database is unavailable or full"}, status=503)

    async def metrics(self, _: web.Request) -> web.Response:
        body = await asyncio.to_thread(generate_latest, self._registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            with self._database.reading() as connection:
                status = _status(connection)
        except StoreUnavailableError:
            status = None
        yield GaugeMetricFamily("crash_triage_database_up", "Whether the database answers.", value=status is not None)
        if status is None:
            return
        states = asdict(status.queue)
        age, _ = states.pop("oldest_seconds"), states.pop("overdue_seconds")
        yield GaugeMetricFamily("crash_triage_queue_age_seconds", "The longest that a live job has waited.", age)
        for name, meaning, label, values in (
            ("jobs", "Jobs; those retrying are also waiting.", "state", states),
            ("latency_seconds", "From a recent delivery to the end of its job.", "quantile", status.latency_seconds),
            ("github_quota_remaining", "The lowest quota of any installation.", "resource", status.quota_remaining),
        ):
            gauge = GaugeMetricFamily(f"crash_triage_{name}", meaning, labels=[label])
            for key, value in values.items():
                gauge.add_metric([key], value)
            yield gauge
