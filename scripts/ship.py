"""Puts a base and a general model into the package, in as little room as they take."""

import argparse
from pathlib import Path

from latticener.model.folder import SHIPPED, load_model, save_to_ship, ship_lexicon
from latticener.model.head.tags import Bonus
from latticener.model.network import for_tagging, for_training
from latticener.training.pretraining.folding import folded

# The general model is surer of itself than one that had few labels. With the usual head start, it
# passes over a seventh of added names that are made of everyday words.
_GENERAL_BONUS = Bonus(for_own_type=11.0, against_others=14.0, against_parts=3.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["base", "general"])
    parser.add_argument("model", type=Path, help="a model folder, or the output of its run")
    arguments = parser.parse_args()
    model = for_training(load_model(arguments.model))
    if arguments.name == "general":
        model.network.head.bonus = _GENERAL_BONUS
    else:
        ship_lexicon(model.featuriser.lexicon)
    is_folded = not any(len(own.learned.keys) for own in model.featuriser.vocabularies.values())
    save_to_ship(for_tagging(model if is_folded else folded(model)), SHIPPED / arguments.name)


if __name__ == "__main__":
    main()
