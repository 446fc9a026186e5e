"""Print a commented config that trains on your own files."""

import argparse
import logging
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latticener.cli.options import add_read_arguments, add_splits_argument, read_options
from latticener.cli.output import add_output_argument, opened
from latticener.errors import InputError

if TYPE_CHECKING:
    from latticener.config.data import ReadOptions

logger = logging.getLogger("latticener")

_TEMPLATE = """\
# To train, run: latticener train THIS_FILE
# Relative paths start from the working directory.
data:
{data}
output: {output}
lexicon:
  sources: [jieba]  # add your own word lists, as in [jieba, words.txt]
model:
  encoder: lattice
  head: crf  # or softmax
  {nested}nested: true  # learns and finds entities inside others
# train:
#   epochs: 15
#   base: none  # start from random weights, and not from the pretrained base
"""
_HINTS = {
    "dev": "  # dev: dev.conll  # picks the best epoch; left out, it is a share of train",
    "test": "  # test: test.conll  # scored once, at the end",
    "labels": "  # labels: {OLD: NEW, UNWANTED: null}  # renames or drops entity types",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_splits_argument(parser)
    add_output_argument(parser)
    add_read_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from latticener.config.data import DataConfig
    from latticener.data import load_splits
    from latticener.data.inspection import warn_of_suspicions
    from latticener.text.split import nests

    if arguments.output and Path(arguments.output).exists():
        remedy = "Delete it, or give --output another path"
        raise InputError("a file is there already", remedy, path=arguments.output)
    options = read_options(arguments)
    data: dict[str, Any] = {
        split: paths if paths[1:] else paths[0]
        for split, paths in _splits(arguments.data, options).items()
    }
    data |= options.model_dump(mode="json", exclude_unset=True)
    # A fault is better found now than by `train`.
    splits = load_splits(DataConfig(**data), seed=1)
    warn_of_suspicions(splits.sources)
    nested = "" if nests(splits.train + splits.dev) else "# "
    lines = [f"  {key}: {_yaml(value)}" for key, value in data.items()]
    lines += [hint for key, hint in _HINTS.items() if key not in data]
    output = _yaml(f"runs/{_run_name(Path(arguments.data[0]))}")
    with opened(arguments.output) as file:
        file.write(_TEMPLATE.format(data="\n".join(lines), output=output, nested=nested))


def _splits(paths: list[str], options: "ReadOptions") -> dict[str, list[str]]:
    from latticener.data.sorting import read_splits

    if "-" in paths:
        raise InputError("a config cannot read standard input", "Save the data to a file first")
    found = read_splits(paths, options)
    files: dict[str, list[str]] = defaultdict(list)
    # With no train, the first of the others is trained on.
    for split, sources in zip(["train", *list(found)[1:]], found.values(), strict=True):
        for source in sources:
            if split == "train" or any(document.entities for document in source.documents):
                files[split] += filter(None, [source.sentences, source.path])
            else:
                logger.warning("%s has no entities to score, so it is left out.", source.path)
    return files


def _run_name(path: Path) -> str:
    name = path.resolve().name.partition(".")[0]
    return "mine" if name.lower() in ("", "train", "dev", "test") else name


def _yaml(value: Any) -> str:
    """Write a value on one line, quoted only where YAML needs it."""
    import yaml

    listed = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**9)
    return listed.strip()[1:-1]
