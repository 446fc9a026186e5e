"""Score a model on annotated text."""

import argparse
import json
import logging
from contextlib import nullcontext

from latticener.cli.options import add_read_arguments, read_options
from latticener.cli.tagger_options import add_tagger_arguments, open_tagger
from latticener.data.scoring.spans import score, warn_of_unknown_types
from latticener.files import display_name

logger = logging.getLogger("latticener")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tagger_arguments(parser)
    add = parser.add_argument
    add("data", nargs="+", metavar="DATA", help="a file, a folder or -")
    add("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    add("--report", metavar="FILE.html", help="also write a page that shows the errors, and why")
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.data import read_documents
    from latticener.data.labels import relabelled
    from latticener.data.splits import gold_to_score
    from latticener.reports.destination import reserved
    from latticener.tagging.decoding import tag_documents

    inputs = [*arguments.data, *arguments.words, *arguments.force_words]
    with nullcontext() if arguments.report is None else reserved(arguments.report, inputs) as draft:
        options = read_options(arguments)
        documents, tagger = read_documents(arguments.data, options), open_tagger(arguments)
        gold = gold_to_score(documents, tagger.labels if arguments.types else None)
        nulls = {old for old, new in options.labels.items() if new is None}
        dropped = dict.fromkeys(nulls.difference(options.labels.values()))
        predicted = relabelled(tag_documents(tagger.model, gold), dropped)
        scores = score(gold, predicted)
        warn_of_unknown_types(scores, tagger.labels)
        if draft:
            from latticener.reports.errors import render_report

            data = ", ".join(map(display_name, arguments.data))
            page = render_report(tagger, gold, predicted, model=arguments.model, data=data)
            draft.write_text(page, encoding="utf-8")
    print(json.dumps(scores.to_json(), ensure_ascii=False) if arguments.json else scores.table())
    if draft:
        logger.info(f"The report is in {arguments.report}")
