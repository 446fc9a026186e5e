"""Files that are either whole or absent, and that hold no pickle."""

import errno
import glob
import json
import os
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from latticener.errors import InputError

Arrays = dict[str, np.ndarray]
Value = TypeVar("Value")

_OURS = secrets.token_hex(4)


class MisfitError(Exception):
    """An array's type or shape was edited, which the checksum of formats 1 and 2 did not cover."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes the place of `path` only once it is whole and on disk.

    It lies in a folder of its own with any temporary files, so that the next write can remove
    all that a killed one left.
    """
    prefix = f".{path.name}.partial"
    for leftover in path.parent.glob(f"{glob.escape(prefix)}*"):
        if _OURS not in leftover.name:  # Another thread may be writing it.
            remove(leftover)
    try:
        with _workroom(path.parent / f"{prefix}{_OURS}{secrets.token_hex(4)}") as folder:
            draft = folder / path.name
            yield draft
            if draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                _inherit_rights(draft, path)
            elif path.exists():
                path.rmdir()  # Windows would not replace even an empty folder.
            draft.replace(path)
    except OSError as error:
        if error.errno and prefix in str(error.filename or prefix):
            error.filename = str(path)  # A full disk names no file, and the draft is gone.
        raise


@contextmanager
def _workroom(folder: Path) -> Iterator[Path]:
    """Private, but not on Windows, where what is made in it would stay so after it has left."""
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _inherit_rights(draft: Path, old: Path) -> None:
    if old.is_file():
        rights = old.stat()
        for owner in (rights.st_uid, -1) if hasattr(os, "chown") else ():
            with suppress(OSError):  # Only root can give a file away.
                os.chown(draft, owner, rights.st_gid)
        shutil.copymode(old, draft)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], details: Any = None) -> None:
    """Save arrays as safetensors, with JSON `details` and a checksum of both in the header."""
    contiguous = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    encoded = json.dumps(details)
    header = {
        "details": encoded,
        "crc32": checksum(contiguous, encoded),
        "types": _types(contiguous),
    }
    with replacing(path) as draft:
        draft.touch()
        mode = draft.stat().st_mode  # safetensors would leave the file readable by its owner alone
        try:
            save_file(contiguous, draft, header)
        except SafetensorError as error:
            told = re.search(r"os error (\d+)", str(error))
            code = int(told[1]) if told else errno.EIO
            raise OSError(code, os.strerror(code), str(path)) from error
        draft.chmod(mode)


def read_arrays(path: Path) -> tuple[Arrays, Any]:
    """Return the arrays and details that `write_arrays` saved."""
    sys.audit("open", path, "rb", os.O_RDONLY)  # safetensors opens it behind Python's back.
    try:
        with safe_open(path, framework="numpy") as file:
            header = file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, TypeError, AttributeError) as error:  # Types that numpy lacks
        raise damaged(path, str(error)) from error
    if header.get("crc32") != checksum(arrays, header.get("details", "")):
        raise damaged(path, "its checksum is wrong")
    if header.get("types", types := _types(arrays)) != types:  # Older files have no such key.
        raise damaged(path, "the type or the shape of an array has been changed")
    return arrays, json.loads(header["details"])


def json_array(value: Any) -> np.ndarray:
    """For what may outgrow the `details`, since safetensors limits a header to 100 MB."""
    encoded = json.dumps(value, ensure_ascii=False).encode("utf-8", "surrogatepass")
    return np.frombuffer(encoded, np.uint8)


def checksum(arrays: Mapping[str, np.ndarray], text: str = "") -> str:
    crc = zlib.crc32(text.encode())
    for name in sorted(arrays):
        crc = zlib.crc32(np.ravel(arrays[name]).data, zlib.crc32(name.encode(), crc))
    return f"{crc:08x}"


def _types(arrays: Mapping[str, np.ndarray]) -> str:
    return checksum({}, str([(arrays[n].dtype.name, arrays[n].shape) for n in sorted(arrays)]))


def damaged(path: Path, reason: str) -> InputError:
    return InputError(
        f"the file is missing or damaged ({reason})", "Copy it again, or train again", path=path
    )


def check_version(header: Any, newest: int, path: Path) -> int:
    """The `format_version` of a `header`. Refuses one that this release cannot read."""
    version = header.get("format_version") if isinstance(header, dict) else None
    if not isinstance(version, int) or version < 1:
        raise damaged(path, "it has no format version")
    if version > newest:
        raise InputError(
            f"a newer latticener saved this in format version {version}, and this one reads up to "
            f"version {newest}",
            "Upgrade latticener",
            path=path,
        )
    return version


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, Value]) -> dict[str, Value]:
    """Undo `prefixed`, and leave out every other array."""
    start = f"{prefix}."
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}
