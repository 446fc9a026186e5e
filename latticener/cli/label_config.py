"""Print Label Studio's labelling config for a model's entity types."""

import argparse

from latticener.cli.output import add_output_argument, opened
from latticener.cli.tagger_options import add_tagger_arguments, open_tagger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tagger_arguments(parser)
    add_output_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.data.formats.label_studio_tasks import labelling_config

    with opened(arguments.output) as file:
        print(labelling_config(open_tagger(arguments).labels), file=file)
