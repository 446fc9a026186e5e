"""List the people, places and bodies in raw text, with their counts and short forms."""

import argparse
from dataclasses import asdict, fields

from latticener.cli.output import ROW_FORMS, add_form_arguments, form_of, opened
from latticener.cli.raw_text import add_raw_arguments, raw_batches
from latticener.cli.tagger_options import add_tagger_arguments, open_tagger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tagger_arguments(parser)
    add_raw_arguments(parser)
    add_form_arguments(parser, sorted(ROW_FORMS, key=lambda form: form != "csv"))


def run(arguments: argparse.Namespace) -> None:
    from latticener.data.writing import write_records
    from latticener.tagging.names import NameRow

    form = form_of(arguments)
    texts = (document.text for batch in raw_batches(arguments) for document in batch)
    with opened(arguments.output, arguments.files or ["-"]) as file:
        rows = open_tagger(arguments).names(texts, types=arguments.types)
        records = (asdict(row) for row in rows)
        if form not in ("json", "jsonl"):
            records = (own | {"aliases": "; ".join(own["aliases"])} for own in records)
        write_records(records, [own.name for own in fields(NameRow)], file, form)
