"""Train a small model on the gold data and on raw text that a teacher labels."""

import argparse
import json

from latticener.cli import train
from latticener.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--teacher", action="append", metavar="MODEL", help="a saved model; repeat for an ensemble")
    add("--raw", action="append", metavar="FILE", help="text to label, or a folder; repeatable")
    train.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    for key, paths in ("teachers", arguments.teacher), ("raw", arguments.raw):
        if paths:
            arguments.overrides.append(f"distill.{key}={json.dumps(paths, ensure_ascii=False)}")
    config = train.config_of(arguments)
    if not config.distill.teachers:
        raise InputError(
            "there is no teacher and no raw text",
            "Give --teacher and --raw, or set distill.teachers and distill.raw",
        )
    train.run_config(config, arguments)
