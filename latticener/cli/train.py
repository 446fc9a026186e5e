"""Train a model from a YAML config."""

import argparse
import re
from typing import TYPE_CHECKING

from latticener.cli.options import add_read_arguments, read_options
from latticener.errors import require_torch

if TYPE_CHECKING:
    from latticener.config.schema import Config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "--seeds", type=_seeds, metavar="1,2,3", help="train once for each, into OUTPUT/seed-N"
    )
    add_read_arguments(parser)


def add_config_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", metavar="CONFIG", help="a YAML file, or a shipped config's name, such as resume")
    add("overrides", nargs="*", metavar="KEY=VALUE", help="such as train.epochs=3")


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)
    add = parser.add_argument
    add(
        "--resume", action="store_true", help="go on from the last whole epoch in the output folder"
    )
    add("--overwrite", action="store_true", help="replace the run in the output folder")


def run(arguments: argparse.Namespace) -> None:
    run_config(config_of(arguments), arguments)


def config_of(arguments: argparse.Namespace) -> "Config":
    from latticener.config.loading import load_config

    config = load_config(arguments.config, arguments.overrides)
    flags = read_options(arguments).model_dump(exclude_unset=True)
    for name, given in flags.items():
        if isinstance(given, dict):  # A flag adds to the config's mapping.
            flags[name] = getattr(config.data, name) | given
    return config.model_copy(update={"data": config.data.model_copy(update=flags)})


def run_config(config: "Config", arguments: argparse.Namespace) -> None:
    require_torch("training")
    from latticener.training.process_group import join_processes
    from latticener.training.run import run_once
    from latticener.training.seeds import run_seeds, summary

    with join_processes(config) as group:
        if arguments.seeds:
            metrics = run_seeds(
                config, arguments.seeds, group, arguments.resume, arguments.overwrite
            )
        else:
            metrics = run_once(config, group, arguments.resume, arguments.overwrite)
        if group.leads:
            print(summary(metrics, config.output))


def _seeds(text: str) -> list[int]:
    items = re.findall(r"[^,，\s]+", text)
    if not items or not all(item.isdecimal() and int(item) < 2**63 for item in items):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of whole numbers, such as 1,2,3")
    return list(dict.fromkeys(map(int, items)))
