"""Print the train labels that are likeliest to be wrong, worst first."""

import argparse
import logging
from collections import Counter
from contextlib import nullcontext

from latticener.cli.options import add_read_arguments
from latticener.cli.output import add_output_argument, opened
from latticener.cli.train import add_config_arguments, config_of
from latticener.errors import require_torch

logger = logging.getLogger("latticener")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)
    parser.add_argument("--report", metavar="FILE.html", help="also write a page that shows them")
    add_output_argument(parser)
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    require_torch("an audit")
    from latticener.data.writing import json_line
    from latticener.reports.audit import render_audit
    from latticener.reports.destination import reserved
    from latticener.training.labelling.audit import audit

    config, report = config_of(arguments), arguments.report
    data = config.data
    inputs = [arguments.config, *map(str, [*data.train, *data.dev, *data.test])]
    with (
        nullcontext() if report is None else reserved(report, inputs) as draft,
        opened(arguments.output, inputs + [report] * bool(report)) as file,
    ):
        findings = audit(config)
        if draft:
            name = ", ".join(path.name for path in data.train) or str(data.name)
            draft.write_text(render_audit(findings, name), encoding="utf-8")
        file.writelines(json_line(finding.to_json()) for finding in findings)
    kinds = Counter(finding.kind for finding in findings)
    told = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    logger.info(f"Labels to look at: {told or 'none'}")
