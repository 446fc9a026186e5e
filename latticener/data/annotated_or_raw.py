"""`latticener.read`, which takes a file as annotated text if it has labels, and else as raw."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from latticener.config.data import ReadOptions
from latticener.data import raw
from latticener.data.discovery import annotated_files, may_be_data
from latticener.data.reading import read_documents, read_source, read_sources
from latticener.data.source import UnlabelledError
from latticener.document import Document
from latticener.errors import InputError
from latticener.files import AnyPath, prose, suffix_of, workbooks
from latticener.files.folders import files_under

logger = logging.getLogger("latticener")

_RAW_FORMATS = "text", "csv", "tsv", "xlsx", *prose.KINDS.values()


def read(paths: AnyPath | Iterable[AnyPath], **options: Any) -> list[Document]:
    """The documents of files or folders in any format. Raw text gives them with no entities.

    Args:
        options: as under `data` in a config, such as `encoding="gb18030"`. `whole=True` makes one
            document of a text file.
    """
    files = [
        Path(path).expanduser()
        for path in ([paths] if isinstance(paths, str | PathLike) else paths)
    ]
    format = options.pop("format") if options.get("format") in _RAW_FORMATS else None
    whole = options.pop("whole", False)
    try:
        settings = ReadOptions(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"the option {fault['loc'][0]} is not valid", fault["msg"]) from error
    if not (format or whole or (not settings.format and _is_raw(files, settings))):
        try:
            return read_documents(files, settings)
        except UnlabelledError:
            found = [file for path in files for file in annotated_files(path)]
            if found[1:] and any(_is_labelled(file, settings) for file in found):
                raise
        logger.warning(f"{files[0]} has no labels that can be read, so it was read as raw text.")
    return list(raw.read_raw(files, settings, format, whole=whole))


def _is_raw(paths: list[Path], options: ReadOptions) -> bool:
    """Whether there is Word, PDF, Excel or the like, and nothing beside it has labels."""
    files = [file for path in paths for file in (files_under(path) if path.is_dir() else [path])]
    kinds = {file: prose.KINDS.get(suffix_of(file)) for file in files}
    for file in (file for file in files if suffix_of(file) in workbooks.SUFFIXES):
        kinds[file] = "xlsx" if raw.raw_kind(file, options) == "xlsx" else None  # It may be CSV.
    for file in (path for path in paths if kinds.get(path) == "md"):
        with suppress(InputError):  # A chat's labels may be saved so.
            if any(document.entities for document in read_source(file, options).documents):
                return False
    others = (file for file, kind in kinds.items() if not kind and may_be_data(file))
    return any(kinds.values()) and not any(_is_labelled(file, options) for file in others)


def _is_labelled(path: AnyPath, options: ReadOptions) -> bool:
    with suppress(UnlabelledError):
        return bool(read_sources(path, options, log=False))
    return False
