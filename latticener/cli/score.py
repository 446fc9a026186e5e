"""Score one annotated file against another, with no model."""

import argparse
import json
import logging
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from latticener.cli.options import add_read_arguments, read_options
from latticener.data.scoring import score
from latticener.document import Document
from latticener.errors import InputError

if TYPE_CHECKING:
    from latticener.data.source import Source

logger = logging.getLogger("latticener")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the right entities")
    parser.add_argument(
        "predicted",
        nargs="?",
        metavar="PREDICTED",
        help="the same texts, in the same order (default: the last column of GOLD)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.data.labels import within_scope
    from latticener.data.reading import read_both_columns, read_sources
    from latticener.data.splits import is_scorable, scorable

    options = read_options(arguments)
    if arguments.predicted:
        sides = [
            read_sources(path, options, log=False) for path in (arguments.gold, arguments.predicted)
        ]
    else:
        sides = [[source] for source in read_both_columns(arguments.gold, options)]
    gold, predicted = (_well_formed(sources, sides[0][0].scheme) for sources in sides)
    if options.skip_bad and any(source.faults for sources in sides for source in sources):
        shared = {own.text for own in gold} & {own.text for own in predicted}
        gold, predicted = (
            [own for own in side if own.text in shared] for side in (gold, predicted)
        )
    _check_same_texts(gold, predicted)
    pairs = zip(gold, predicted, strict=True)
    predicted = [within_scope(guess, truth) for truth, guess in pairs if is_scorable(truth)]
    scores = score(scorable(gold, required=True), predicted)
    print(json.dumps(scores.to_json(), ensure_ascii=False) if arguments.json else scores.table())


def _well_formed(sources: Sequence["Source"], gold_scheme: str | None) -> list[Document]:
    """As in seqeval's strict mode, broken tags are no entity."""
    from latticener.data.formats.tagged import without_repairs
    from latticener.data.source import log_flaws
    from latticener.files.flaws import Flaws

    documents = []
    for source in sources:
        log_flaws(Flaws(flaw for flaw in source.flaws if flaw.message not in source.repairs))
        if source.scheme == "iob1" and gold_scheme is None:
            logger.warning(f"{source.path}: no entity opens with B-, so it was read as IOB1.")
        kept = without_repairs(source, _scheme(source.scheme, gold_scheme))
        before, after = (
            sum(len(own.entities) for own in side) for side in (source.documents, kept)
        )
        if broken := before - after:
            logger.warning(f"{source.path}: runs of broken tags, which are no entity: {broken:,}.")
        # Columns from other tools cannot hold an empty text, and it has nothing to score.
        documents += [document for document in kept if document.text]
    return documents


def _scheme(own: str | None, gold: str | None) -> str | None:
    """Predictions in which no entity opens rightly look like IOB1."""
    return "bio" if own == "iob1" and gold not in ("iob1", None) else own


def _check_same_texts(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    from latticener.data.source import place, quoted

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
