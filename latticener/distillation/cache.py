"""What a teacher made of each sentence, kept between runs. It holds hashes, and no text."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from latticener.errors import InputError

_WAIT_SECONDS = 60


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()


class Cache:
    """For each sentence, [spans, 4]: the draw, start, end and type of each span."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS drawn (key BLOB PRIMARY KEY, spans BLOB)")

    def find(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        query = "SELECT spans FROM drawn WHERE key = ?"
        return {
            text: np.frombuffer(spans, "<i4").reshape(-1, 4)
            for text in texts
            for (spans,) in self._database.execute(query, [key_of(text)])
        }

    def add(self, drawn: Mapping[str, np.ndarray]) -> None:
        """All of it is on disk when this returns."""
        rows = [(key_of(text), spans.astype("<i4").tobytes()) for text, spans in drawn.items()]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO drawn VALUES (?, ?)", rows)


@contextmanager
def open_cache(path: Path) -> Iterator[Cache]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as database:
            yield Cache(database)
    except sqlite3.Error as error:
        remedy = "Delete it if it is damaged, or set LATTICENER_CACHE to another folder"
        cause = f"the teacher's cache cannot be used ({error})"
        raise InputError(cause, remedy, path=path) from error
