"""Check that cost grows no faster than the job: with the data, the lexicon and the text.

Prints the tables of docs/speed.md. Needs the `msra` and `resume` datasets, and Linux or macOS.
"""

import tempfile
import time
from pathlib import Path

import torch
from bench_lexicon import made_up_words
from memory import in_new_process, peak_megabytes
from tables import table
from timing import FUSED, TRAINING, Bench, encoder_work

from latticener.config.data import DataConfig
from latticener.config.loading import load_config
from latticener.data import load_splits, read_documents, write_conll
from latticener.data.example import training_examples
from latticener.lexicon import build_lexicons
from latticener.model.features.fitting import extended, new_featuriser
from latticener.nn import Lattice
from latticener.text.normalise import Normaliser

CPU = torch.device("cpu")
Cost = list[str]


def cost_since(began: float) -> Cost:
    return [f"{time.perf_counter() - began:.1f} s", f"{peak_megabytes():,.0f} MB"]


def featurise(paths: list[Path]) -> Cost:
    began = time.perf_counter()
    config = load_config({"data": {"train": paths}, "output": "unused"})
    texts = [e.text for e in training_examples(read_documents(paths), config.train.max_length)]
    lexicon, _ = build_lexicons(config.lexicon, Normaliser.of(config.text))
    featuriser = extended(new_featuriser(config, lexicon, texts), texts)
    for first in range(0, len(texts), 256):
        featuriser.collate(featuriser.scan(texts[first : first + 256]))
    return cost_since(began)


def data_size(folder: Path) -> str:
    splits = load_splits(DataConfig(name="msra"), seed=1)
    with (folder / "msra.conll").open("w", encoding="utf-8") as file:
        for document in *splits.train, *splits.dev:
            write_conll(document, file)
    rows = [[f"{n}×", *in_new_process(featurise, [folder / "msra.conll"] * n)] for n in (1, 10)]
    return table(["MSRA train: read, match and featurise", "Time", "Peak"], rows)


def lexicon_size(bench: Bench, folder: Path) -> str:
    """The extra words hardly ever match, so both models have the same lattices to read."""
    words = [word + "\u9fa5" for word in made_up_words(4_650_000)]
    (folder / "words.txt").write_text("\n".join(words), encoding="utf-8")
    works = {}
    for sources in ["jieba"], ["jieba", folder / "words.txt"]:
        trainer, tagger = bench.trainer({}, lexicon={"sources": sources})
        works[f"{len(tagger.model.featuriser.lexicon):,}"] = bench.steps(trainer)
    return table(
        ["Words in the lexicon", "Training, characters/s"], list(bench.race(works).items())
    )


def long_sentence(length: int) -> Cost:
    def work(length: int) -> None:
        lattice = Lattice.from_spans([length], [[(i, i + 2) for i in range(0, length - 1, 2)]])
        encoder_work(FUSED, TRAINING, [lattice], CPU, 50, 50, 100).run()

    work(2)
    began, before = time.perf_counter(), peak_megabytes()
    work(length)
    return [f"{time.perf_counter() - began:.2f} s", f"{peak_megabytes() - before:,.0f} MB"]


def sentence_length() -> str:
    rows = [[f"{n:,}", *in_new_process(long_sentence, n)] for n in (10_000, 100_000)]
    return table(["One sentence through the encoder and back", "Time", "Added memory"], rows)


def main() -> None:
    bench = Bench("resume", CPU, rounds=5)
    with tempfile.TemporaryDirectory() as name:
        print(data_size(Path(name)), end="\n\n", flush=True)
        print(lexicon_size(bench, Path(name)), end="\n\n", flush=True)
        print(sentence_length())


if __name__ == "__main__":
    main()
