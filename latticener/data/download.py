"""Fetching a file that is either whole and as expected, or absent."""

import hashlib
import http.client
import urllib.request
from pathlib import Path

from latticener.files.storage import replacing

_TIMEOUT_SECONDS = 20
_MAX_BYTES = 2**26


class DownloadError(Exception):
    """The file could not be fetched, or was not the one expected."""


def download(url: str, sha256: str, path: Path) -> None:
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read(_MAX_BYTES)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise DownloadError(f"{path.name} arrived cut short or altered: its SHA-256 is wrong")
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
    except (OSError, http.client.HTTPException) as error:
        raise DownloadError(str(error)) from error
