"""The server's socket, and its life from the first request to the last."""

import errno
import logging
import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from latticener.errors import InputError
from latticener.serve.connections import Connection

logger = logging.getLogger("latticener")

_BACKLOG = 2048


class _Server(uvicorn.Server):
    """asyncio accepts its whole `backlog` at a time, which would leave other workers with none."""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            listener.listen(_BACKLOG)


def bind(host: str, port: int) -> socket.socket:
    """Take the address, but refuse connections until `serve`. Port 0 is any that is free."""
    with _explaining_failure(host, port):
        # IPv4 sorts first, which is what most clients mean by localhost.
        *kind, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.socket(*kind)
        try:
            if os.name == "posix":  # So that a restart need not wait. Windows would share the port.
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
        except OSError:
            listener.close()
            raise
    return listener


def serve(
    app: ASGIApp, listener: socket.socket, on_listening: Callable[[uvicorn.Server], None]
) -> None:
    """Answer until SIGINT or SIGTERM, then finish the requests in flight and return."""
    server = new_server(app)
    with _explaining_failure(*listener.getsockname()[:2]):
        listener.listen(_BACKLOG)
    # Once it has stopped, uvicorn raises the signal again for whichever handler was there before.
    # With its own in that place, an orderly stop ends with status 0.
    with on_stop_signals(server.handle_exit):
        on_listening(server)
        server.run([listener])


def announce(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    logger.info(f"Serving on {url} (Ctrl-C stops it)")


def new_server(app: ASGIApp) -> uvicorn.Server:
    quiet: dict[str, Any] = {"log_level": "warning", "access_log": False}
    return _Server(
        uvicorn.Config(app, http=Connection, lifespan="off", ws="none", backlog=1, **quiet)
    )


@contextmanager
def on_stop_signals(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, own in before.items():
            signal.signal(number, own)


@contextmanager
def _explaining_failure(host: str, port: int) -> Iterator[None]:
    host_remedy = "Give --host 127.0.0.1 for this machine alone, or 0.0.0.0 for every network"
    try:
        yield
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(f"the host {host!r} is unknown", host_remedy) from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            remedy = "Stop the program that has it, or choose another with --port"
            raise InputError(f"port {port} on {host} is already in use", remedy) from error
        remedy = "Choose a --port above 1023" if error.errno == errno.EACCES else host_remedy
        raise InputError(f"cannot listen on {host}:{port} ({error.strerror})", remedy) from error
