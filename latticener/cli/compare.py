"""Compare training runs, with bootstrap intervals and a paired test against the first."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "runs", nargs="+", metavar="RUN", help="the output folder of train, with or without --seeds"
    )
    add("--split", choices=("dev", "test"), help="(default: test if every run has it, else dev)")
    add("--json", action="store_true", help="print JSON, with scores from 0 to 1")


def run(arguments: argparse.Namespace) -> None:
    from latticener.reports.comparison import compare

    result = compare(arguments.runs, arguments.split)
    print(json.dumps(result.to_json(), ensure_ascii=False) if arguments.json else result.table())
