"""Print the train labels that are likeliest to be wrong, worst first."""

import argparse
import logging
from collections import Counter
from contextlib import nullcontext
from os.path import realpath

from latticener.cli.options import add_read_arguments
from latticener.cli.output import ROW_FORMS, add_form_arguments, form_of, opened
from latticener.cli.train import add_config_arguments, config_of
from latticener.errors import InputError, require_torch

logger = logging.getLogger("latticener")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)
    parser.add_argument("--report", metavar="FILE.html", help="also write a page that shows them")
    add_form_arguments(parser, ROW_FORMS)
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    require_torch("an audit")
    from latticener.data.writing import write_records
    from latticener.reports.audit import render_audit
    from latticener.reports.destination import reserved
    from latticener.training.labelling.audit import audit

    config, report, form = config_of(arguments), arguments.report, form_of(arguments)
    if report and arguments.output and realpath(report) == realpath(arguments.output):
        raise InputError("--report and --output name the same file", "Give each its own")
    data = config.data
    inputs = [
        str(own) for own in (*data.train, *data.dev, *data.test, config.model.transformer) if own
    ]
    with (
        nullcontext() if report is None else reserved(report, inputs) as draft,
        opened(arguments.output, inputs) as file,
    ):
        result = audit(config)
        if draft:
            name = ", ".join(map(str, data.train)) or str(data.name)
            draft.write_text(render_audit(result, name), encoding="utf-8")
        records = list(map(result.record, result.findings))
        write_records(records, list({key: None for own in records for key in own}), file, form)
    kinds = Counter(finding.kind for finding in result.findings)
    told = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    logger.info(f"Labels to look at: {told or 'none'}")
    if result.warning:
        logger.warning(result.warning)
