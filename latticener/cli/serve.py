"""Serve a model over HTTP, with a page to try it on."""

import argparse
import sys
from functools import partial

from latticener.cli.code import import_code
from latticener.cli.tagger_options import add_tagger_arguments, open_tagger
from latticener.errors import InputError, import_extra

_MAX_WORKERS = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tagger_arguments(parser)
    add = parser.add_argument
    add("--encoding", dest="words_encoding", help="the same as --words-encoding")
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 takes any free one (default: %(default)s)")
    add(
        "--max-body",
        type=int,
        default=2**20,
        metavar="BYTES",
        help="a larger request gets 413 (default: %(default)s)",
    )
    add(
        "--max-queue",
        type=int,
        default=256,
        metavar="N",
        help="with this many requests waiting, the next gets 503 (default: %(default)s)",
    )
    add("--workers", type=int, default=1, metavar="N", help="processes (default: %(default)s)")


def run(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.port < 2**16:
        raise InputError(f"--port cannot be {arguments.port}", "Give a number from 0 to 65535")
    for flag, value in ("--max-body", arguments.max_body), ("--max-queue", arguments.max_queue):
        if value < 1:
            raise InputError(f"{flag} cannot be {value}", "Give 1 or more")
    if not 1 <= arguments.workers <= _MAX_WORKERS:
        remedy = f"Give from 1 to {_MAX_WORKERS}. One for each core is enough"
        raise InputError(f"--workers cannot be {arguments.workers}", remedy)
    if arguments.workers > 1 and sys.platform == "win32":
        raise InputError(
            "--workers needs Linux or macOS, since uvicorn cannot take over a socket on Windows",
            "Leave it out, and the one process uses several cores, or run it in Docker or WSL",
        )
    for package in "fastapi", "uvicorn", "prometheus_client":
        import_extra(package, "serve")
    from latticener.serve.answers import warm_up
    from latticener.serve.app import warm_app
    from latticener.serve.listening import bind
    from latticener.serve.running import serve, serve_in_workers

    # The address comes first, so that one in use is refused without the wait for the model.
    with bind(arguments.host, arguments.port) as listener:
        tagger = open_tagger(arguments)
        limits = {"max_body": arguments.max_body, "max_queue": arguments.max_queue}
        make_app = partial(warm_app, tagger, **limits)
        if arguments.workers == 1:
            serve(make_app(), listener)
        else:
            warm_up(tagger)  # So that the workers do not all compile the same kernels.
            prepare = partial(import_code, arguments.code)
            serve_in_workers(make_app, listener, arguments.workers, prepare)
