"""Loads a table of pretrained vectors, holding little more than the rows it keeps."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from latticener.config.lexicon import TextConfig, VectorSource
from latticener.errors import InputError, encoding_set_by
from latticener.files.flaws import Flaws
from latticener.lexicon.hub import is_model, read_model_characters
from latticener.lexicon.packaged import is_packaged_table, read_packaged_table
from latticener.lexicon.vector_files import BLOCK_ROWS, Block, read_vector_file
from latticener.text.normalise import Normaliser

logger = logging.getLogger("latticener")


@dataclass(frozen=True, eq=False)
class Vectors:
    """Normalised, distinct `words`, and their `table`: float32 `[words, dimensions]`."""

    words: list[str]
    table: np.ndarray


def load_vectors(
    source: VectorSource, text: TextConfig, keep: Callable[[str], bool] | None = None
) -> Vectors:
    """Load the rows whose normalised word passes `keep`, in the order of the source.

    Of the rows that normalise to one word, the first that is spelled exactly so wins, or else the
    first. If `keep` passes nothing, the table is empty but still has its width.
    """
    flaws = Flaws()
    collector = _Collector(Normaliser.of(text), keep, flaws)
    with encoding_set_by("the source `encoding`: "):
        for block in _blocks(source, flaws):
            collector.add(block)
    if not collector.dimensions:
        raise InputError("the file holds no vectors", "Download it again", path=source.source)

    table = collector.table()
    if source.dimensions and source.dimensions > collector.dimensions:
        raise InputError(
            f"its vectors have {collector.dimensions} dimensions, "
            f"so they cannot be reduced to {source.dimensions}",
            "Lower `dimensions`, or leave it out",
            path=source.source,
        )
    if source.dimensions and source.dimensions < collector.dimensions:
        table = principal_components(table, source.dimensions)
    logger.info(
        flaws.summary(
            f"Vectors from {source.source}: {len(table):,} of {table.shape[1]} dimensions"
        )
    )
    return Vectors(list(collector.rows), table)


def principal_components(table: np.ndarray, count: int) -> np.ndarray:
    """Project `[rows, dimensions]` onto its `count` directions of most variance."""
    projected = np.empty((len(table), count), dtype=np.float32)
    if not len(table):
        return projected
    mean = table.mean(axis=0, dtype=np.float64)
    chunks = [slice(start, start + BLOCK_ROWS) for start in range(0, len(table), BLOCK_ROWS)]
    scatter = np.zeros((len(mean), len(mean)))
    for chunk in chunks:
        centred = table[chunk] - mean
        scatter += centred.T @ centred
    axes = np.linalg.eigh(scatter).eigenvectors[:, ::-1][:, :count]
    # An eigenvector's sign depends on the LAPACK build; fix it, so that one seed gives one result.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
    for chunk in chunks:
        projected[chunk] = (table[chunk] - mean) @ axes
    return projected


def _blocks(source: VectorSource, flaws: Flaws) -> Iterator[Block]:
    if is_packaged_table(source.source):
        return read_packaged_table(source.source, source.limit, flaws)
    if is_model(source.source):
        return read_model_characters(source.source, source.limit)
    return read_vector_file(source.source, source.encoding, source.limit, flaws)


class _Collector:
    """Gathers one row for each normalised word."""

    def __init__(
        self, normaliser: Normaliser, keep: Callable[[str], bool] | None, flaws: Flaws
    ) -> None:
        self.rows: dict[str, int] = {}
        self.dimensions = 0
        self._normaliser, self._keep, self._flaws = normaliser, keep, flaws
        self._exact = bytearray()  # For each row, whether its word came spelled as it is kept.
        # A bytearray grows in place, where joining blocks would hold the table twice.
        self._values = bytearray()

    def add(self, block: Block) -> None:
        if block.words and not self.dimensions:
            self.dimensions = block.vectors([0]).shape[1]
        source_of_row: dict[int, int] = {}
        repeats = unneeded = 0
        for index, word in enumerate(self._normaliser.each(block.words)):
            exact = word == block.words[index]
            if word in self.rows:
                repeats += 1
                if self._exact[self.rows[word]] or not exact:
                    continue
            elif self._keep is None or self._keep(word):
                self.rows[word] = len(self.rows)
                self._exact.append(False)
            else:
                unneeded += 1
                continue
            self._exact[self.rows[word]] = exact
            source_of_row[self.rows[word]] = index

        self._flaws.add("skipped as repeats after normalising", times=repeats)
        self._flaws.add("skipped as not needed", times=unneeded)
        if source_of_row:
            self._values += bytes(4 * self.dimensions * len(self.rows) - len(self._values))
            self.table()[list(source_of_row)] = block.vectors(list(source_of_row.values()))

    def table(self) -> np.ndarray:
        return np.frombuffer(self._values, dtype=np.float32).reshape(-1, self.dimensions)
