"""The command line. Each command is a module with `add_arguments` and `run`.

Commands import the heavy parts inside `run`, so that `--help` answers at once.
"""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from latticener import __version__
from latticener.cli.code import add_code_argument, import_code
from latticener.errors import InputError, LatticenerError
from latticener.files.outputs import watching_inputs

COMMANDS = (
    *("train", "distill", "pretrain", "evaluate", "predict", "names", "redact", "serve"),
    *("init", "inspect", "convert", "match", "score", "compare"),
    *("suggest", "audit", "correct", "label-config"),
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 2 for a fault in the user's input."""
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("latticener")
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with watching_inputs():
            import_code(arguments.code)
            arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. Stop Python from flushing to it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (LatticenerError, OSError) as error:
        logger.error("%s", error)
        return 2 if isinstance(error, InputError | OSError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
    return 0


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="latticener", description="Chinese named-entity recognition with a Lattice LSTM."
    )
    parser.add_argument("--version", action="version", version=f"latticener {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in argv[:1] if argv and argv[0] in COMMANDS else COMMANDS:
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        add_code_argument(command)
        command.set_defaults(run=module.run)
    if argv and argv[0] in COMMANDS:
        # Only a command's own parser lets flags stand between its positional arguments.
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:])
    return parser.parse_args(argv)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return prefix + super().format(record)
