"""Where the records of a command go, and in what form."""

import argparse
import gzip
import io
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TextIO

from latticener.document import Document
from latticener.errors import InputError, import_extra
from latticener.files import suffix_of
from latticener.text.schemes import SCHEMES
from latticener.text.split import without_overlaps

logger = logging.getLogger("latticener")

ROW_FORMS = "jsonl", "json", "csv", "tsv", "xlsx"
DOCUMENT_FORMS = *ROW_FORMS, "conll", "doccano", "label-studio"

_FORMS_BY_SUFFIX = {
    **{form: form for form in ROW_FORMS},
    **dict.fromkeys(["conll", *SCHEMES], "conll"),
    "ndjson": "jsonl",
}
# A name that promises what nothing here writes
_FOREIGN = "xls xlsm ods doc docx pdf htm html xml parquet zip tar tgz bz2 xz zst 7z".split()  # noqa: SIM905


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    help = "write to this file, gzipped if it ends in .gz (default: standard output)"
    parser.add_argument("--output", metavar="FILE", help=help)


def add_form_arguments(
    parser: argparse.ArgumentParser, forms: Sequence[str] = DOCUMENT_FORMS
) -> None:
    """The first of the `forms` is the default."""
    add, default = parser.add_argument, f"(default: as --output is named, or else {forms[0]})"
    add("--to", type=str.lower, choices=forms, help=default)
    if "conll" in forms:
        add("--scheme", type=str.lower, choices=SCHEMES, help="the tags of conll (default: bio)")
    add_output_argument(parser)
    parser.set_defaults(forms=forms)


def form_of(arguments: argparse.Namespace) -> str:
    """What `--to` or else the output's name asks for. Ask before the work, as it may refuse."""
    suffix, forms = _suffix(arguments.output), arguments.forms
    form: str = arguments.to or _FORMS_BY_SUFFIX.get(suffix, forms[0])
    if form not in forms or (suffix in _FOREIGN and not arguments.to):
        endings = ", ".join(f".{own}" for own in forms if own in _FORMS_BY_SUFFIX)
        remedy = f"End the name in one of {endings}, or give --to"
        raise InputError(f"this cannot be written as .{suffix}", remedy, path=arguments.output)
    if form == "xlsx":
        import_extra("openpyxl", "office")
        if arguments.output in (None, "-") and sys.stdout.isatty():
            raise InputError("a terminal cannot show a workbook", "Give --output FILE.xlsx")
    return form


def _suffix(name: str | None) -> str:
    return suffix_of(name or "")[1:]


@contextmanager
def opened(name: str | None, inputs: Iterable[str] = ()) -> Iterator[TextIO]:
    """Standard output, or a file that is replaced only once it is whole, and is never an input.

    Args:
        inputs: the files and folders that are opened only once the work is under way.
    """
    from latticener.files.outputs import claimed, will_read

    if name is None or name == "-":
        yield sys.stdout
        return
    will_read(inputs)
    open_file: Any = gzip.open if name.lower().endswith(".gz") else io.open
    with (
        claimed(name) as draft,
        open_file(draft, "wt", encoding="utf-8", errors="backslashreplace") as file,
    ):
        yield file


def write_documents(
    documents: Iterable[Document],
    file: TextIO,
    arguments: argparse.Namespace,
    more_keys: Callable[[Document], dict[str, object]] = lambda _: {},
) -> None:
    from latticener.data.formats.doccano import write_doccano
    from latticener.data.formats.label_studio_tasks import write_label_studio
    from latticener.data.writing import write_entities, write_records

    form, suffix = form_of(arguments), _suffix(arguments.output)
    if form in ("jsonl", "json"):
        write_records((own.to_json() | more_keys(own) for own in documents), (), file, form)
    elif form in ROW_FORMS:
        write_entities(documents, file, form)
    elif form == "conll":
        named = suffix if suffix in SCHEMES and not arguments.to else "bio"
        _write_columns(documents, file, arguments.scheme or named)
    else:
        writer = write_doccano if form == "doccano" else write_label_studio
        writer((replace(own, meta=more_keys(own) | own.meta) for own in documents), file)


def _write_columns(documents: Iterable[Document], file: TextIO, scheme: str) -> None:
    from latticener.data.writing import write_conll

    dropped = partial = 0
    for document in documents:
        write_conll(document, file, scheme)
        partial += document.partial
        dropped += len(document.entities) - len(without_overlaps(document.entities))
    if partial:
        logger.warning(
            f"Columns cannot say that {partial:,} records are partial. To train on them, set "
            "data.partial to true."
        )
    if dropped:
        logger.warning(
            f"overlapping entities left out: {dropped}. Columns hold only the longest of each "
            "overlap; --to jsonl keeps them all."
        )
