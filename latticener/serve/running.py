"""Running the app under uvicorn, in this process or in several workers."""

import logging
import multiprocessing
import os
import pickle
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from latticener.ops.cpu.threads import thread_count
from latticener.serve.listening import listen
from latticener.serve.metrics import FOLDER_VARIABLE, forget_dead_workers

_SETTINGS: dict[str, Any] = {
    "http": "h11",  # httptools drops the body of a request that offers h2c, as Java's do.
    "ws": "none",
    "lifespan": "off",
    "log_level": "warning",
    "access_log": False,
    "timeout_graceful_shutdown": 60,
    "timeout_worker_healthcheck": 30,  # A worker is slow to answer while it imports and loads.
}
_HANDOVER = "app.pickle"


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Answer until SIGINT or SIGTERM, then finish the requests in flight and return."""
    with _until_stopped():
        listen(listener)
        new_server(app).run([listener])


def new_server(app: ASGIApp) -> uvicorn.Server:
    _pass_over_upgrades()
    return uvicorn.Server(uvicorn.Config(app, workers=1, **_SETTINGS))


def serve_in_workers(
    make_app: Callable[[], ASGIApp],
    listener: socket.socket,
    count: int,
    prepare: Callable[[], None],
) -> None:
    """As `serve`. Each worker calls `prepare` before it unpickles `make_app`."""
    with _until_stopped(), TemporaryDirectory() as folder:
        # A copy, so that a worker that starts later has this model whatever became of its files.
        Path(folder, _HANDOVER).write_bytes(pickle.dumps((prepare, pickle.dumps(make_app))))
        os.environ[FOLDER_VARIABLE] = folder
        if not os.environ.get("OMP_NUM_THREADS"):
            os.environ["OMP_NUM_THREADS"] = str(max(1, thread_count() // count))
        listen(listener)
        app = f"{__name__}:worker_app"
        uvicorn.run(app, factory=True, workers=count, fd=listener.fileno(), **_SETTINGS)


def worker_app() -> ASGIApp:
    """uvicorn calls this in each process that it starts."""
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    _pass_over_upgrades()
    folder = Path(os.environ[FOLDER_VARIABLE])
    forget_dead_workers(folder)
    prepare, make_app = pickle.loads((folder / _HANDOVER).read_bytes())
    prepare()
    return pickle.loads(make_app)()


@contextmanager
def _until_stopped() -> Iterator[None]:
    """Once it has stopped, uvicorn raises the signal again. That is an orderly end."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
    signal.signal(signal.SIGTERM, before)


def _stop_with_parent() -> None:
    """A parent that is killed cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def _pass_over_upgrades() -> None:
    """An offer of h2c may be ignored, and is not worth two warnings for each request."""
    noise = "Unsupported upgrade request", "No supported WebSocket library"
    logging.getLogger("uvicorn.error").addFilter(lambda own: not str(own.msg).startswith(noise))
