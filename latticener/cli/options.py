"""The flags of every command that reads annotated text. Each mirrors a key of `data`."""

import argparse
import re
from typing import TYPE_CHECKING

from latticener.errors import InputError

if TYPE_CHECKING:
    from latticener.config.data import ReadOptions


def add_splits_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="+",
        metavar="DATA",
        help="annotated files or a folder; train, dev and test are told apart by name",
    )


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading annotated text").add_argument
    add(
        "--format",
        type=str.lower,
        help="conll, jsonl, cluener, doccano, label-studio, tokens, brat, peoples-daily, inline, "
        "chip or uie (default: told from the content)",
    )
    add("--encoding", help="such as gb18030 or utf-16 (default: utf-8)")
    add("--columns", type=items, metavar="TOKEN,TAG", help="the columns to read, counted from 1")
    add(
        "--keys",
        type=pairs,
        action="extend",
        metavar="ROLE=KEY,...",
        help="the JSON keys for text, entities, start, end, label, surface, tokens or tags",
    )
    add(
        "--inclusive-end",
        action=argparse.BooleanOptionalAction,
        help="whether a JSON span's end is its last character",
    )
    add(
        "--offsets",
        type=str.lower,
        metavar="UNIT",
        help="code-points, utf-16, graphemes or tokens; or ignore, to find entities by their text",
    )
    add("--tag-names", type=items, metavar="O,B-PER,...", help="what integer tags stand for")
    add(
        "--labels",
        type=pairs,
        action="extend",
        metavar="OLD=NEW,...",
        help="entity types to rename; OLD=null drops one",
    )
    add(
        "--skip-bad", action="store_const", const=True, help="leave out records that cannot be read"
    )


def read_options(arguments: argparse.Namespace) -> "ReadOptions":
    """The options that the flags give. Those left out are not in `model_fields_set`."""
    from pydantic import ValidationError

    from latticener.config.data import ReadOptions

    flags = {key: getattr(arguments, key, None) for key in ReadOptions.model_fields}
    given = {key: value for key, value in flags.items() if value is not None}
    given |= {key: dict(given[key]) for key in ("keys", "labels") if key in given}
    try:
        return ReadOptions(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        flag = "--" + str(fault["loc"][0]).replace("_", "-")
        remedy = "Give both numbers, as in 2,4" if flag == "--columns" else fault["msg"]
        raise InputError(f"{flag} cannot be {fault['input']!r}", remedy) from error


def items(text: str) -> list[str]:
    return [item.strip() for item in re.split("[,，]", text) if item.strip()]


def pairs(text: str) -> list[tuple[str, str | None]]:
    found = []
    for item in items(text):
        name, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise argparse.ArgumentTypeError(f"{item!r} has no '='. Write NAME=VALUE,NAME=VALUE")
        found.append((name, None if value in ("", "null") else value))
    return found
