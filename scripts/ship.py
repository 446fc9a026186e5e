"""Puts the general model into the package, in as little room as it takes."""

import argparse
from pathlib import Path

from latticener.model.folder import GENERAL, SHIPPED, load_model, save_to_ship, ship_lexicon
from latticener.model.head.tags import Bonus
from latticener.model.network import for_tagging, for_training

# The general model is surer of itself than one that had few labels. With the usual head start, it
# passes over too many added names that are made of everyday words.
_BONUS = Bonus(for_own_type=11.0, against_others=14.0, against_parts=3.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the output of `latticener pretrain general`")
    parser.add_argument("--lexicon", action="store_true", help="replace the lexicon too")
    arguments = parser.parse_args()
    model = for_training(load_model(arguments.run))
    model.network.head.bonus = _BONUS
    if arguments.lexicon:
        ship_lexicon(model.featuriser.lexicon)
    save_to_ship(for_tagging(model), SHIPPED / GENERAL)


if __name__ == "__main__":
    main()
