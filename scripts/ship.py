"""Puts the general model into the package, in as little room as it takes."""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

from latticener.model.folder import GENERAL, SHIPPED, load_model, save_to_ship, ship_lexicon
from latticener.model.head.tags import Bonus
from latticener.model.network import Network, Trainable, for_tagging, for_training
from latticener.model.rules import Rules
from latticener.tagging.forms import FORMS
from latticener.training.pretraining.folding import folded

# The general model is surer of itself than one that had few labels. With the usual head start, it
# passes over too many added names that are made of everyday words.
_BONUS = Bonus(for_own_type=11.0, against_others=14.0, against_parts=3.0)


@torch.no_grad()
def midway(pretrained: Trainable, finished: Trainable) -> Trainable:
    """The last pass mends Latin names but forgets some of the teacher, so it is taken by half."""
    network = Network(finished.featuriser, None, len(finished.labels), _BONUS)
    network.trunk.inherit(pretrained.network.trunk)
    network.head.inherit(pretrained.network.head)
    for before, after in zip(network.parameters(), finished.network.parameters(), strict=True):
        before.lerp_(after, 0.5)
    return finished.with_network(network)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs=2, help="runs/general and runs/general-finish")
    parser.add_argument("--lexicon", action="store_true", help="replace the lexicon too")
    arguments = parser.parse_args()
    pretrained, finished = (for_training(load_model(run)) for run in arguments.runs)
    model = folded(midway(pretrained, finished))
    if arguments.lexicon:
        ship_lexicon(model.featuriser.lexicon)
    save_to_ship(replace(for_tagging(model), rules=Rules(forms=FORMS)), SHIPPED / GENERAL)


if __name__ == "__main__":
    main()
