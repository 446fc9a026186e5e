"""Score one annotated file against another, with no model."""

import argparse
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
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
    from latticener.data.source import log_flaws

    options = read_options(arguments)
    if arguments.predicted:
        sides = [
            read_sources(path, options, log=False) for path in (arguments.gold, arguments.predicted)
        ]
    else:
        sides = [[source] for source in read_both_columns(arguments.gold, options)]
    for source in sides[0]:
        log_flaws(source.flaws)
    gold = [document for source in sides[0] for document in source.documents]
    predicted = _well_formed(sides[1], sides[0])
    if options.skip_bad and any(source.faults for sources in sides for source in sources):
        shared = {own.text for own in gold} & {own.text for own in predicted}
        gold, predicted = (
            [own for own in side if own.text in shared] for side in (gold, predicted)
        )
    scores = score(*paired(gold, predicted))
    print(json.dumps(scores.to_json(), ensure_ascii=False) if arguments.json else scores.table())


def _well_formed(sources: Sequence["Source"], gold: Sequence["Source"]) -> list[Document]:
    """As in seqeval's strict mode, broken tags are no prediction, unless the gold has them too."""
    from latticener.data.formats.tagged import repaired
    from latticener.data.source import log_flaws
    from latticener.files.flaws import Flaws

    mended = {
        (own.documents[index].text, start)
        for own in gold
        for index, start in repaired(own, own.scheme)
    }
    documents = []
    for source in sources:
        log_flaws(Flaws(flaw for flaw in source.flaws if flaw.message not in source.repairs))
        if source.scheme == "iob1" and gold[0].scheme is None:
            logger.warning(f"{source.path}: no entity opens with B-, so it was read as IOB1.")
        broken = {
            (index, start)
            for index, start in repaired(source, _scheme(source.scheme, gold[0].scheme))
            if (source.documents[index].text, start) not in mended
        }
        if count := len(broken):
            logger.warning(f"{source.path}: runs of broken tags, which are no entity: {count:,}.")
        for index, own in enumerate(source.documents):
            kept = tuple(entity for entity in own.entities if (index, entity.start) not in broken)
            documents.append(replace(own, entities=kept))
    return documents


def _scheme(own: str | None, gold: str | None) -> str | None:
    """Predictions in which no entity opens rightly look like IOB1."""
    return "bio" if own == "iob1" and gold not in ("iob1", None) else own
