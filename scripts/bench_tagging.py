"""Race the general model against LAC, spaCy and BERT on MSRA's test text, with F1 beside speed.

    python scripts/bench_tagging.py [--spacy PIPELINE] [--bert MODEL] [--model NAME MODEL ...]

It prints a table of docs/speed.md, and draws its plot. Run it on a quiet machine.
"""

import argparse
import multiprocessing
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import contenders

from latticener import Document
from latticener.data.datasets import read_dataset
from latticener.data.scoring import score

OURS, FLOATS = "latticener, general", "The same, in float32"
LAC, SPACY, BERT = "LAC", "spaCy", "BERT"
ROUNDS, SHORT = 31, "王小明毕业于北京大学，现在住在杭州。"


class Result(NamedTuple):
    """For each round, characters a second and short texts a second. And F1 if asked."""

    rounds: list[float]
    short_texts: list[float]
    f1: float | None


def race(field: dict[str, Any], threads: int, gold: list[Document]) -> dict[str, Result]:
    """Each contender has a process of its own, and they take turns."""
    texts, results = [document.text for document in gold], {}
    os.environ["OMP_NUM_THREADS"] = str(threads)
    with ExitStack() as stack:
        context = multiprocessing.get_context("spawn")
        pools = {name: stack.enter_context(ProcessPoolExecutor(1, context)) for name in field}

        def run(name: str, own: list[str]) -> Any:
            return pools[name].submit(contenders.timed, field[name], threads, own).result()

        for name in field:
            f1 = None
            if threads > 1:  # Once is enough, where it takes the least time.
                found = zip(gold, run(name, texts)[1], strict=True)
                f1 = score(gold, [replace(d, entities=tuple(own)) for d, own in found]).f1
            run(name, texts[:100])  # Opens its model.
            results[name] = Result([], [], f1)
        for _ in range(ROUNDS):
            for name in field:
                own = texts[:: 40 if name == BERT else 4]
                results[name].rounds.append(sum(map(len, own)) / run(name, own)[0])
                short = [run(name, [SHORT])[0] for _ in range(21)]
                results[name].short_texts.append(1 / statistics.median(short))
    return results


def report(one: dict[str, Result], two: dict[str, Result]) -> None:
    # Imported here, since each contender's process runs this file's top too, and these bring torch.
    from matplotlib.figure import Figure
    from tables import IMAGES, processor, table
    from timing import Speed

    figure, rows = Figure(figsize=(6, 3.4), layout="constrained"), []
    axes = figure.subplots()
    for name in one:
        f1, cells = 100 * (two[name].f1 or 0), list[object]()
        for own in one, two:
            speed = Speed(own[name].rounds)
            cells += speed, f"{speed.against(Speed(own[LAC].rounds)):.2f}×"
        short = Speed(one[name].short_texts)
        cells += (
            f"{1e3 / short.median:.2f} ms",
            f"{short.against(Speed(one[LAC].short_texts)):.2f}×",
        )
        rows.append([name, f"{f1:.2f}", *cells])
        if name not in (OURS, LAC, SPACY, BERT):  # Our other rows would hide the point beside them.
            continue
        place = statistics.median(one[name].rounds), f1
        axes.scatter(*place)
        axes.annotate(name, place, (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="characters a second, on one thread", ylabel="F1 on MSRA test")
    axes.margins(0.18)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(IMAGES / "peers.png", dpi=110)
    ratio = f"Against {LAC}"
    header = "", "F1", "1 thread", ratio, "2 threads", ratio, "One short text", ratio
    print(table(header, rows), processor(), sep="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spacy", metavar="PIPELINE", help="a name or a folder")
    parser.add_argument("--bert", metavar="MODEL", help="a model folder that has a transformer")
    parser.add_argument("--model", nargs=2, action="append", metavar=("NAME", "MODEL"), default=[])
    arguments, gold = parser.parse_args(), read_dataset("msra")["test"]
    field = {OURS: (contenders.ours, "general"), FLOATS: (contenders.ours_in_floats, "general")}
    field |= {LAC: (contenders.lac, "")}
    field |= {name: (contenders.ours, folder) for name, folder in arguments.model}
    field |= {SPACY: (contenders.spacy, arguments.spacy)} if arguments.spacy else {}
    field |= {BERT: (contenders.ours, arguments.bert)} if arguments.bert else {}
    report(race(field, 1, gold), race(field, 2, gold))


if __name__ == "__main__":
    main()
