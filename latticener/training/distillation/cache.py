"""What a teacher made of each sentence, kept between runs. It holds hashes, and no text."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import torch
from platformdirs import user_cache_path
from tqdm import tqdm

from latticener.errors import InputError
from latticener.tagging.pieces import batch_limit, similar_lengths

logger = logging.getLogger("latticener")

_WAIT_SECONDS = 60


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()


class Cache:
    """Some bytes for each sentence."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self._path = database, path
        database.execute("CREATE TABLE IF NOT EXISTS drawn (key BLOB PRIMARY KEY, value BLOB)")

    def __contains__(self, text: str) -> bool:
        return any(self._database.execute("SELECT 1 FROM drawn WHERE key = ?", [key_of(text)]))

    def __getitem__(self, text: str) -> bytes:
        query = "SELECT * FROM drawn WHERE key = ?"
        return self._database.execute(query, [key_of(text)]).fetchone()[1]

    def add(self, texts: Sequence[str], values: Sequence[bytes]) -> None:
        """All of it is on disk when this returns."""
        rows = zip(map(key_of, texts), values, strict=True)
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO drawn VALUES (?, ?)", rows)

    def fill(
        self,
        texts: Sequence[str],
        work: Callable[[list[str]], list[bytes]],
        device: torch.device,
        teacher: object,
    ) -> None:
        """Do the `work` on the texts that are not here yet, a batch at a time."""
        waiting = [text for text in texts if text not in self]
        logger.info(
            f"{teacher} has {len(waiting):,} sentences to label, and "
            f"{len(texts) - len(waiting):,} cached in {self._path}"
        )
        if not waiting:
            return
        lengths, total = list(map(len, waiting)), sum(map(len, texts))
        with _progress(total, total - sum(lengths)) as bar:
            for indices in similar_lengths(lengths, batch_limit(device.type == "cpu")):
                batch = [waiting[index] for index in indices]
                self.add(batch, work(batch))
                bar.update(sum(map(len, batch)))


@contextmanager
def open_cache(name: str) -> Iterator[Cache]:
    root = os.environ.get("LATTICENER_CACHE") or user_cache_path("latticener")
    path = Path(root, "teachers", f"{name}.sqlite").expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as database:
            yield Cache(database, path)
    except sqlite3.Error as error:
        remedy = "Delete it if it is damaged, or set LATTICENER_CACHE to another folder"
        cause = f"the teacher's cache cannot be used ({error})"
        raise InputError(cause, remedy, path=path) from error


def _progress(total: int, done: int) -> tqdm:
    return tqdm(
        desc="labelling",
        total=total,
        initial=done,
        unit=" characters",
        unit_scale=True,
        leave=False,
        disable=None,
    )
