"""Several processes on one socket. Each holds a pipe to their parent, and stops when it closes."""

import logging
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import time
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

_LOOK_EVERY, _PAUSE_AFTER_FAILURE = 0.2, 2


def serve_in_workers(make_app: Callable[[], ASGIApp], listener: socket.socket, count: int) -> None:
    """As `serve`. A worker that dies is replaced."""
    team = _Team(pickle.dumps(make_app), listener)
    with TemporaryDirectory() as folder, on_stop_signals(team.hear):
        threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, thread_count() // count))
        os.environ.update({FOLDER_VARIABLE: folder, "OMP_NUM_THREADS": threads})
        try:
            if team.hire(count):
                announce(listener)
            elif not team.is_stopping:
                raise LatticenerError("A worker could not start. Is there memory for it?")
            while not team.is_stopping:
                team.replace_the_dead()
        finally:
            listener.close()
            team.dismiss()


class _Team:
    def __init__(self, make_app: bytes, listener: socket.socket) -> None:
        self._make_app, self._listener, self.is_stopping = make_app, listener, False
        self._workers: dict[Any, BaseProcess] = {}

    def hear(self, number: int, frame: object) -> None:
        """A second Ctrl-C gives up on the requests in flight."""
        for worker in (
            self._workers.values() if self.is_stopping and number == signal.SIGINT else ()
        ):
            worker.kill()
        self.is_stopping = True

    def hire(self, count: int) -> bool:
        """Whether they all came to serve."""
        pipes = [self._start() for _ in range(count)]
        try:
            for pipe in pipes:
                pipe.send_bytes(self._make_app)
            for pipe in pipes:
                pipe.recv_bytes()
        except (EOFError, OSError):
            return False
        return not self.is_stopping

    def replace_the_dead(self) -> None:
        for pipe in wait(list(self._workers), _LOOK_EVERY):
            (worker := self._workers.pop(pipe)).join()
            if not self.is_stopping:
                logger.warning(f"A worker ended with status {worker.exitcode}. Starting another.")
                mark_process_dead(worker.pid)
                if not self.hire(1):
                    time.sleep(_PAUSE_AFTER_FAILURE)

    def dismiss(self) -> None:
        for pipe in self._workers:
            pipe.close()
        for worker in self._workers.values():
            worker.join()

    def _start(self) -> Connection:
        # Spawned, since neither CUDA nor the metrics' files survive a fork.
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        worker = context.Process(target=_work, args=(theirs, self._listener))
        # It inherits this, so that until it serves, Ctrl-C is ours alone to hear.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            worker.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()
        self._workers[ours] = worker
        return ours


def _work(parent: Connection, listener: socket.socket) -> None:
    def follow(server: uvicorn.Server) -> None:
        with suppress(EOFError, OSError):
            parent.send_bytes(b"serving")
            parent.recv_bytes()
        server.should_exit = True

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
