"""Score one annotated file against another, with no model."""

import argparse
import json
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from latticener.cli.options import add_read_arguments, read_options
from latticener.data.scoring import score
from latticener.document import Document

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
    from latticener.data.reading import read_both_columns, read_sources
    from latticener.data.scoring.pairing import paired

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
    scores = score(*paired(gold, predicted))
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
        documents += kept
    return documents


def _scheme(own: str | None, gold: str | None) -> str | None:
    """Predictions in which no entity opens rightly look like IOB1."""
    return "bio" if own == "iob1" and gold not in ("iob1", None) else own
