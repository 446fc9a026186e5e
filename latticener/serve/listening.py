"""The server's socket, and what to say when its address cannot be had."""

import errno
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from latticener.errors import InputError

logger = logging.getLogger("latticener")

_UNREAD_MILLISECONDS = 30_000


@contextmanager
def bind(host: str, port: int) -> Iterator[socket.socket]:
    """Take the address, but refuse connections until `listen`. Port 0 is any that is free."""
    with _explaining_failure(host, port):
        # IPv4 sorts first, which is what most clients mean by localhost.
        *kind, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    with socket.socket(*kind) as listener:
        if os.name == "posix":  # So that a restart need not wait. Windows would share the port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        # Connections inherit these. Workers take the socket for a Unix one, and would set neither.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if hasattr(socket, "TCP_USER_TIMEOUT"):  # Linux then drops a client that stops reading.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNREAD_MILLISECONDS)
        with _explaining_failure(host, port):
            listener.bind(address)
        yield listener


def listen(listener: socket.socket) -> None:
    """Let clients connect, and say where."""
    host, port = listener.getsockname()[:2]
    with _explaining_failure(host, port):
        listener.listen(socket.SOMAXCONN)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    logger.info(f"Serving on {url} (Ctrl-C stops it)")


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
