"""Character vectors from the input table of a Hugging Face model, which is never run."""

import logging
import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from latticener.errors import InputError, import_extra
from latticener.files import read_text
from latticener.lexicon.packaged import take_rows
from latticener.lexicon.vector_files import Block
from latticener.text.normalise import STAND_INS

logger = logging.getLogger("latticener")

_VOCABULARY, _WEIGHTS = "vocab.txt", "model.safetensors"
_MODEL_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_FILE_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]*$")


def is_model(source: str) -> bool:
    """Whether `source` is a model's folder, or reads as `owner/name` and not as a file's path."""
    if _MODEL_NAME.fullmatch(source) and not Path(source).exists():
        return not _FILE_SUFFIX.search(source) and not Path(source).parent.is_dir()
    return os.path.isdir(source)  # noqa: PTH112 (it never raises, whatever the name)


def read_model_characters(source: str, limit: int | None) -> Iterator[Block]:
    # Not `splitlines`: U+2028 is a token.
    tokens = read_text(_model_file(source, _VOCABULARY)).removesuffix("\n").split("\n")
    table = _input_table(_model_file(source, _WEIGHTS))
    if len(table) < len(tokens):
        raise InputError(
            f"{_VOCABULARY} has {len(tokens):,} tokens, but the model has {len(table):,} vectors",
            "Take both files from the same model",
            path=source,
        )
    rows = {token: row for row, token in enumerate(tokens) if len(token) == 1}
    for missing, stand_in in STAND_INS.items():
        if stand_in in rows:
            rows.setdefault(missing, rows[stand_in])
    yield Block(list(rows)[:limit], partial(take_rows, table, list(rows.values())))


def _model_file(source: str, name: str) -> Path:
    if Path(source).is_dir():
        if not (Path(source) / name).is_file():
            raise InputError(
                f"this is a folder, and has no {name}",
                f"Name a vector file, or a model's folder with {_VOCABULARY} and {_WEIGHTS}",
                path=source,
            )
        return Path(source) / name

    hub = import_extra("huggingface_hub", "vectors")
    if isinstance(cached := hub.try_to_load_from_cache(source, name), str):
        return Path(cached)
    logger.info(f"Fetching {name} of {source} from Hugging Face")
    try:
        return Path(hub.hf_hub_download(source, name))
    except Exception as error:  # Its network errors share no base class across versions.
        raise InputError(
            f"there is no file at {source}, and no {name} could be fetched from a Hugging Face "
            f"model of that name ({type(error).__name__})",
            f"Check the spelling. With no network, download {_VOCABULARY} and {_WEIGHTS} from "
            f"https://huggingface.co/{source} elsewhere, and name the folder that holds them",
        ) from error


def _input_table(path: Path) -> np.ndarray:
    """`[tokens, dimensions]`."""
    try:
        with safe_open(path, framework="numpy") as file:
            for name in file.keys():  # noqa: SIM118
                if name.endswith("word_embeddings.weight"):
                    return file.get_tensor(name)
    except (OSError, SafetensorError, TypeError) as error:
        cause = f"the weights cannot be read as float32 or float16 ({error})"
        raise InputError(cause, "Download them again", path=path) from error
    raise InputError(
        "the model has no word_embeddings table",
        "Name a BERT-like model, such as google-bert/bert-base-chinese",
        path=path,
    )
