"""Compare runs or predictions, with bootstrap intervals and a paired test against the first."""

import argparse
import json

from latticener.cli.options import add_read_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="the output of train, or a file of predictions")
    add("--gold", metavar="FILE", help="the right entities (default: those of the first run)")
    add("--split", choices=("dev", "test"), help="(default: test if every run has it, else dev)")
    add("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.reports.comparison import compare

    result = compare(arguments.runs, arguments.split, arguments.gold, read_options(arguments))
    print(json.dumps(result.to_json(), ensure_ascii=False) if arguments.json else result.table())
