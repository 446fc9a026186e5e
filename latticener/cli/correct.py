"""Print the data with the accepted findings of an audit applied."""

import argparse
import logging

from latticener.cli.options import add_read_arguments, read_options
from latticener.cli.output import add_form_arguments, form_of, opened, write_documents
from latticener.errors import encoding_set_by
from latticener.files import display_name

logger = logging.getLogger("latticener")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("decisions", metavar="DECISIONS", help='findings, of which some have "accepted": true')
    add("data", nargs="+", metavar="DATA", help="the files or folders that were audited")
    add("--decisions-encoding", metavar="ENCODING", help="of that file (default: utf-8)")
    add_form_arguments(parser)
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.data import read_documents
    from latticener.training.labelling.correction import corrected, read_decisions

    form_of(arguments)
    options, name = read_options(arguments), display_name(arguments.decisions)
    with opened(arguments.output, [arguments.decisions, *arguments.data]) as file:
        with encoding_set_by("--decisions-encoding "):
            decisions = read_decisions(arguments.decisions, arguments.decisions_encoding)
        accepted = [(line, decision) for line, decision in decisions if decision.accepted]
        documents = read_documents(arguments.data, options)
        write_documents(corrected(documents, options.labels, accepted, name), file, arguments)
    if accepted:
        logger.info(f"Findings applied: {len(accepted):,} of {len(decisions):,}")
    else:
        logger.warning(f'{name}: no finding has "accepted": true, so the labels are as they were.')
