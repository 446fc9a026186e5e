"""Make a base from raw text and a transformer, or continue one on your own text."""

import argparse

from latticener.cli.train import add_run_arguments
from latticener.errors import require_torch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    require_torch("pretraining")
    from latticener.config.loading import load_settings
    from latticener.config.schema import PretrainRecipe
    from latticener.training.pretraining.run import pretrain

    config = load_settings(PretrainRecipe, arguments.config, arguments.overrides)
    metrics = pretrain(config, arguments.resume, arguments.overwrite)
    print(f"It leaves {metrics['unexplained']:.1%} of its teacher's variance unexplained.")
    print(f"Train from it with train.base={config.output / 'model'}")
