"""What Prometheus scrapes. Several workers share their counts through a folder."""

import logging
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead
from starlette.types import ASGIApp, Message, Receive, Scope, Send

logger = logging.getLogger("latticener")

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        own: dict[str, Any] = {"namespace": "latticener", "registry": self._registry}
        self.requests = Counter("requests", "Requests answered.", ["route", "status"], **own)
        self.seconds = Histogram(
            "request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, **own
        )
        self.in_flight = Gauge(
            "requests_in_flight", "Requests not yet answered.", multiprocess_mode="livesum", **own
        )
        self.texts = Counter("texts", "Texts tagged.", **own)
        self.characters = Counter("characters", "Characters tagged.", **own)

    def scrape(self) -> bytes:
        if FOLDER_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        return generate_latest(MultiProcessCollector(None))

    def measuring(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            began, status = time.perf_counter(), 500

            async def noting(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                with self.in_flight.track_inprogress():
                    await app(scope, receive, noting)
            finally:
                # Only the server's own paths, or any client could make series without end.
                route = getattr(scope.get("route"), "path", "other")
                self.requests.labels(route, status).inc()
                self.seconds.labels(route).observe(time.perf_counter() - began)

        return measured


def forget_dead_workers(folder: Path) -> None:
    """Or the requests that they held would count as in flight for ever."""
    for gauge in folder.glob("gauge_live*.db"):
        try:
            os.kill(pid := int(gauge.stem.rpartition("_")[2]), 0)  # It only asks.
        except OSError:
            logger.warning(f"Worker {pid} has died, and another takes its place.")
            with suppress(FileNotFoundError):  # Another new worker may have come first.
                mark_process_dead(pid)
