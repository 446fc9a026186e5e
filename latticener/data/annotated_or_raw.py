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
from latticener.data.discovery import annotated_files
from latticener.data.reading import read_documents, read_sources
from latticener.data.source import UnlabelledError
from latticener.document import Document
from latticener.errors import InputError
from latticener.files import AnyPath

logger = logging.getLogger("latticener")


def read(paths: AnyPath | Iterable[AnyPath], **options: Any) -> list[Document]:
    """The documents of files or folders in any format. Raw text gives them with no entities.

    Args:
        options: as under `data` in a config, such as `encoding="gb18030"`.
    """
    files = [
        Path(path).expanduser()
        for path in ([paths] if isinstance(paths, str | PathLike) else paths)
    ]
    format = (
        options.pop("format") if options.get("format") in ("text", "csv", "tsv", "xlsx") else None
    )
    try:
        settings = ReadOptions(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"the option {fault['loc'][0]} is not valid", fault["msg"]) from error
    if not format:
        try:
            return read_documents(files, settings)
        except UnlabelledError:
            found = [file for path in files for file in annotated_files(path)]
            if found[1:] and any(_is_labelled(file, settings) for file in found):
                raise
        logger.warning(f"{files[0]} has no labels that can be read, so it was read as raw text.")
    return list(raw.read_raw(files, settings, format))


def _is_labelled(path: AnyPath, options: ReadOptions) -> bool:
    with suppress(UnlabelledError):
        return bool(read_sources(path, options, log=False))
    return False
