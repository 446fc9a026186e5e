"""Several processes on one socket. Each holds a pipe to their parent, and stops when it closes."""

import logging
import multiprocessing
import os
import pickle
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from prometheus_client.multiprocess import mark_process_dead
from starlette.types import ASGIApp

from latticener.errors import LatticenerError
from latticener.ops.cpu.threads import thread_count
from latticener.serve.listening import announce, on_stop_signals, serve
from latticener.serve.metrics import FOLDER_VARIABLE

logger = logging.getLogger("latticener")

_LOOK_EVERY = 0.2


def serve_in_workers(make_app: Callable[[], ASGIApp], listener: socket.socket, count: int) -> None:
    """As `serve`. A worker that dies is replaced, unless it never came to serve."""
    stopping = threading.Event()
    with TemporaryDirectory() as folder, on_stop_signals(lambda *_: stopping.set()):
        threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, thread_count() // count))
        os.environ.update({FOLDER_VARIABLE: folder, "OMP_NUM_THREADS": threads})
        team = _Team(pickle.dumps(make_app), listener, stopping)
        try:
            team.hire(count)
            announce(listener)
            while not stopping.is_set():
                team.replace_the_dead()
        finally:
            listener.close()
            team.dismiss()


class _Team:
    def __init__(self, make_app: bytes, listener: socket.socket, stopping: threading.Event) -> None:
        self._make_app, self._listener, self._stopping = make_app, listener, stopping
        self._workers: dict[Any, BaseProcess] = {}

    def hire(self, count: int) -> None:
        """Returns once they all serve."""
        # Spawned, since neither CUDA nor the metrics' files survive a fork.
        context, pipes = multiprocessing.get_context("spawn"), []
        for _ in range(count):
            ours, theirs = context.Pipe()
            self._workers[ours] = context.Process(target=_work, args=(theirs, self._listener))
            self._workers[ours].start()
            theirs.close()
            pipes.append(ours)
        try:
            for pipe in pipes:
                pipe.send_bytes(self._make_app)
            for pipe in pipes:
                pipe.recv_bytes()
        except (EOFError, OSError) as error:
            if not self._stopping.is_set():
                raise LatticenerError(
                    "A worker could not start. Is there memory for it?"
                ) from error

    def replace_the_dead(self) -> None:
        for pipe in wait(list(self._workers), _LOOK_EVERY):
            (worker := self._workers.pop(pipe)).join()
            if not self._stopping.is_set():
                logger.warning(f"A worker ended with status {worker.exitcode}. Starting another.")
                mark_process_dead(worker.pid)
                self.hire(1)

    def dismiss(self) -> None:
        for pipe in self._workers:
            pipe.close()
        for worker in self._workers.values():
            worker.join()


def _work(parent: Connection, listener: socket.socket) -> None:
    def follow(server: uvicorn.Server) -> None:
        with suppress(EOFError, OSError):
            parent.send_bytes(b"serving")
            parent.recv_bytes()
        server.should_exit = True

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Until it serves, Ctrl-C is the parent's to hear.
    try:
        make_app = pickle.loads(parent.recv_bytes())
    except (EOFError, OSError):
        return
    app = make_app()
    serve(
        app,
        listener,
        lambda server: threading.Thread(target=follow, args=[server], daemon=True).start(),
    )
