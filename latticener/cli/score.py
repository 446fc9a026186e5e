"""Score one annotated file against another, with no model."""

import argparse
import json
from collections.abc import Sequence
from itertools import takewhile

from latticener.cli.options import add_read_arguments, read_options
from latticener.document import Document
from latticener.errors import InputError
from latticener.scoring import score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the right entities")
    parser.add_argument("predicted", metavar="PREDICTED", help="the same texts, in the same order")
    parser.add_argument("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.corpus import read_documents

    options = read_options(arguments)
    # Columns from other tools cannot hold an empty text, and it has nothing to score.
    gold, predicted = (
        [document for document in read_documents(path, options) if document.text]
        for path in (arguments.gold, arguments.predicted)
    )
    _check_same_texts(gold, predicted)
    scores = score(gold, predicted)
    print(json.dumps(scores.to_json(), ensure_ascii=False) if arguments.json else scores.table())


def _check_same_texts(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    from latticener.corpus.source import place, quoted

    remedy = "Both files must hold the same texts in the same order"
    for truth, guess in zip(gold, predicted, strict=False):
        if truth.text != guess.text:
            agreeing = takewhile(bool, map(str.__eq__, truth.text, guess.text))
            start = max(0, sum(agreeing) - 10)
            cause = (
                f"the text has {quoted(guess.text[start:])} where "
                f"{place(truth.path, truth.line)} has {quoted(truth.text[start:])}"
            )
            raise InputError(cause, remedy, path=guess.path, line=guess.line)
    if extra := gold[len(predicted) :] or predicted[len(gold) :]:
        cause = f"the gold file has {len(gold)} texts and the predicted one {len(predicted)}"
        raise InputError(cause, remedy, path=extra[0].path, line=extra[0].line)
