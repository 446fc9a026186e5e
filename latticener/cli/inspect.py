"""Show what is in annotated data, what is wrong with it, and what to do next."""

import argparse
import json
from dataclasses import asdict

from latticener.cli.options import add_read_arguments, add_splits_argument, read_options
from latticener.cli.word_lists import FLAGS, add_word_list_arguments, word_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_splits_argument(parser)
    parser.add_argument(
        "--lexicon",
        action="append",
        metavar="SOURCE",
        help="a word list to look the entities up in; repeat it for more (default: jieba)",
    )
    parser.add_argument("--json", action="store_true", help="print every finding, as JSON")
    add_read_arguments(parser)
    add_word_list_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.config.lexicon import LexiconConfig, TextConfig
    from latticener.data.inspection import inspect, render
    from latticener.data.sorting import read_splits
    from latticener.lexicon.sources import Settings, build_lexicons
    from latticener.text.normalise import Normaliser

    splits = read_splits(arguments.data, read_options(arguments))
    config = LexiconConfig(
        sources=[word_source(path, arguments) for path in arguments.lexicon or ["jieba"]]
    )
    lexicon, _ = build_lexicons(config, Normaliser.of(TextConfig()), settings=Settings(*FLAGS))
    report = inspect(splits, lexicon)
    print(json.dumps(asdict(report), ensure_ascii=False) if arguments.json else render(report))
