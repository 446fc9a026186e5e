"""What it costs to start, to have many entity types, to add names, and to tag a large file.

It prints tables of docs/speed.md. It needs Linux or macOS, and a quiet machine.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

from tables import processor, table

import latticener
from latticener.config.loading import load_config
from latticener.data.datasets import read_dataset
from latticener.data.example import Example
from latticener.model.network import for_tagging
from latticener.training.new_model import starting_model
from latticener.training.warm_start import find_origin

TEXT = "王小明毕业于北京大学，现在住在杭州。"
FIRST_ENTITY = f"import latticener; latticener.load(device='cpu').predict({TEXT!r})[0]"
# A child's own count would include what this process held when it forked.
MEASURED = """import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def new_process(code: str, **environment: str) -> float:
    began = time.perf_counter()
    command, settings = [sys.executable, "-c", code], os.environ | environment
    subprocess.run(command, check=True, env=settings, stderr=subprocess.DEVNULL)
    return time.perf_counter() - began


def peak_megabytes(*arguments: str) -> float:
    peak = int(subprocess.check_output([sys.executable, "-c", MEASURED, *arguments]))
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def starts() -> str:
    def with_empty_cache() -> float:
        with TemporaryDirectory() as folder:
            return new_process(FIRST_ENTITY, NUMBA_CACHE_DIR=folder)

    ways = {
        "`import torch`": lambda: new_process("import torch"),
        "The general model's first entity": lambda: new_process(FIRST_ENTITY),
        "The same, with no kernel compiled": with_empty_cache,
    }
    rounds = [[way() for way in ways.values()] for _ in range(6)][1:]
    seconds = list(map(statistics.median, zip(*rounds, strict=True)))
    rows = [[n, f"{s:.2f} s", f"{s / seconds[0]:.2f}×"] for n, s in zip(ways, seconds, strict=True)]
    megabytes = peak_megabytes("-c", FIRST_ENTITY)
    timings = table(["A new process", "Time", "Against that import"], rows)
    return f"{timings}\n\nWith its kernels compiled, that process peaks at {megabytes:.0f} MB."


def least(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=7))


def with_types(count: int) -> tuple[float, float]:
    """The base under a new head, which finds entities everywhere: the worst case."""
    config, origin, _ = find_origin(load_config({"data": {"name": "resume"}, "output": "unused"}))
    examples = [Example(TEXT, (((0, 3, f"type {n}"),),)) for n in range(count)]
    tagger = latticener.Tagger(for_tagging(starting_model(config, examples, origin)))
    return least(lambda: tagger.predict([TEXT * 2] * 300)), least(
        lambda: tagger.n_best(TEXT * 2, 5)
    )


def types() -> str:
    pairs = zip(["`predict`", "`n_best`"], with_types(20), with_types(200), strict=True)
    rows = [
        [name, f"{1e3 * a:.1f} ms", f"{1e3 * b:.1f} ms", f"{b / a:.1f}×"] for name, a, b in pairs
    ]
    return table(["Time", "20 types", "200 types", "Ratio"], rows)


def names() -> str:
    rows = []
    for count in 0, 100_000:
        tagger, times = latticener.load(device="cpu"), []
        tagger.add_words((f"名字{n}" for n in range(count)), "PER")
        for number in range(101):
            adding = repeat(partial(tagger.add_words, f"新名{number}", "ORG"), number=1, repeat=1)
            times.append(adding + repeat(partial(tagger.predict, TEXT), number=1, repeat=2))
        medians = map(statistics.median, zip(*times, strict=True))
        rows.append([f"{count:,}", *(f"{1e3 * own:.1f} ms" for own in medians)])
    return table(["Names so far", "Add one", "The next `predict`", "The one after"], rows)


def large_files() -> str:
    lines = [f"{document.text}\n".encode() for document in read_dataset("msra")["train"]]
    rows = []
    for megabytes in 10, 100:
        with TemporaryDirectory() as folder:
            with (text := Path(folder, "text.txt")).open("wb") as file:
                file.writelines(takewhile(lambda _: file.tell() < megabytes * 1e6, cycle(lines)))  # noqa: B023
            began, command = time.perf_counter(), ("-m", "latticener", "predict", "general")
            peak = peak_megabytes(*command, str(text), "--output", f"{folder}/found.jsonl")
        rows.append([f"{megabytes} MB", f"{time.perf_counter() - began:.0f} s", f"{peak:.0f} MB"])
    return table(["`predict general` on a file", "Time", "Peak"], rows)


def main() -> None:
    for measure in starts, types, names, large_files, processor:
        print(measure(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
