"""Print Label Studio's labelling config for a model's entity types."""

import argparse

from latticener.cli.output import add_output_argument, opened
from latticener.cli.tagger_options import add_types_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model folder, or general")
    add_types_argument(parser)
    add_output_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.data.formats.label_studio_tasks import labelling_config
    from latticener.tagging.tagger import load

    with opened(arguments.output) as file:
        print(
            labelling_config(load(arguments.model, "cpu").only(arguments.types).labels), file=file
        )
