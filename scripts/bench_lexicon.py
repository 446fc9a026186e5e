"""Measure a large lexicon and a large vector table, both made up and read from files.

    python scripts/bench_lexicon.py [--scale 0.1]

At full scale the files take 3 GB of the temporary folder while it runs. Needs Linux or macOS.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from memory import in_new_process, peak_megabytes

from latticener.config.lexicon import LexiconConfig, LexiconSource, TextConfig, VectorSource
from latticener.lexicon import Lexicon, build_lexicons, load_vectors
from latticener.text.normalise import Normaliser, from_codes, to_codes

WORDS = 5_000_000
VECTORS = 2_000_000
DIMENSIONS = 200
TEXT_LENGTH = 1_000_000
FIRST_HANZI = 0x4E00


def made_up_words(count: int) -> list[str]:
    """Distinct words of 2 to 6 characters, some characters far more common than others."""
    rng = np.random.default_rng(0)
    words: dict[str, None] = {}
    while len(words) < count:
        lengths = rng.choice([2, 3, 4, 5, 6], size=count // 4 + 1, p=[0.3, 0.3, 0.25, 0.1, 0.05])
        text = from_codes(FIRST_HANZI + (6000 * rng.random(lengths.sum()) ** 3).astype(np.int32))
        ends = lengths.cumsum().tolist()
        words |= dict.fromkeys(text[a:b] for a, b in zip([0, *ends], ends, strict=False))
    return list(words)[:count]


def write_files(folder: Path, word_count: int, vector_count: int) -> None:
    words = made_up_words(word_count)
    with (folder / "words.txt").open("w", encoding="utf-8") as file:
        file.writelines(f"{word}\t{i % 997 + 1}\tn\n" for i, word in enumerate(words))
    rng = np.random.default_rng(1)
    text = "".join(words[i] for i in rng.integers(len(words), size=TEXT_LENGTH // 2))
    (folder / "text.txt").write_text(text[:TEXT_LENGTH], encoding="utf-8")

    rows = [" ".join(f"{x:.4f}" for x in row) for row in rng.normal(size=(1000, DIMENSIONS))]
    with (folder / "words.vec").open("w", encoding="utf-8") as file:
        file.write(f"{vector_count} {DIMENSIONS}\n")
        file.writelines(f"{words[i]} {rows[i % len(rows)]}\n" for i in range(vector_count))


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)")


def bench_lexicon(folder: Path) -> None:
    config = LexiconConfig(sources=(LexiconSource(path=str(folder / "words.txt")),))
    with timed("Build the lexicon"):
        lexicon = build_lexicons(config, Normaliser.of(TextConfig()))[0]
    lexicon.save(folder / "lexicon")
    size = (folder / "lexicon").stat().st_size
    print(f"  {len(lexicon):,} words, {size / 1e6:,.0f} MB saved, peak {peak_megabytes():,.0f} MB")
    with timed("Reopen it"):
        lexicon = Lexicon.open(folder / "lexicon")

    codes = to_codes((folder / "text.txt").read_text(encoding="utf-8"))
    with timed("First match, which hashes the trie"):
        lexicon.find(codes[:1000])
    for batch in (1_000, 10_000):
        started = time.process_time()
        found = sum(len(lexicon.find(codes[i : i + batch])[0]) for i in range(0, len(codes), batch))
        rate = len(codes) / (time.process_time() - started)
        print(
            f"Match in batches of {batch:,}: {rate / 1e6:.1f}M characters a CPU second, "
            f"{found / len(codes):.2f} words each"
        )


def bench_vectors(folder: Path) -> None:
    with timed("Load the vectors"):
        table = load_vectors(VectorSource(source=str(folder / "words.vec")), TextConfig()).table
    size, peak = table.nbytes / 1e6, peak_megabytes()
    print(
        f"  {len(table):,} x {DIMENSIONS}, {size:,.0f} MB; the whole process peaked "
        f"at {peak:,.0f} MB, {peak / size:.2f} times the table"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="share of the full sizes")
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        in_new_process(write_files, folder, round(WORDS * scale), round(VECTORS * scale))
        in_new_process(bench_lexicon, folder)
        in_new_process(bench_vectors, folder)


if __name__ == "__main__":
    main()
