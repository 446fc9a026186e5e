"""Time the encoders side by side on real lattices, then whole training steps and prediction.

It prints tables of docs/speed.md, and draws its plot. Run it on a quiet machine.
"""

import argparse
from itertools import product
from pathlib import Path

import torch
from matplotlib.figure import Figure
from memory import in_new_process, peak_megabytes
from tables import IMAGES, hardware, table
from timing import (
    BATCH_SIZE,
    ENCODERS,
    FUSED,
    HIDDEN_SIZE,
    INFERENCE,
    INPUT_SIZE,
    LSTM,
    MODES,
    PLAIN_MODEL,
    REFERENCE,
    THREADS,
    TRAINING,
    Bench,
    Speed,
    Work,
    encoder_work,
)

from latticener import InputError
from latticener.nn import Lattice, LatticeLSTM
from latticener.ops.backends import choose_device

BATCH_SIZES, OTHER_WIDTHS = (1, 32, 256), (64, 128, 256)
Speeds = dict[tuple[str, int], dict[str, Speed]]


def encoders(bench: Bench) -> tuple[str, Speeds, float]:
    """The table, the speeds in it, and the machine's rate for a large matrix product."""
    square = torch.randn(1024, 1024, device=bench.device)
    products = Work(lambda: [square @ square for _ in range(4)], 4 * 2 * 1024**3)
    rows, speeds, rates = [], {}, []
    for mode, size in product(MODES, BATCH_SIZES):
        names = [name for name in ENCODERS if size == 1 or name != REFERENCE]
        works = {name: bench.encoder(name, mode, size) for name in names}
        own = speeds[mode, size] = bench.race({**works, "products": products})
        rates.append(own["products"].median)
        lattice = bench.lattice(bench.batches(size, 1)[0])
        for name, work in works.items():
            share = own[name].against(own["products"]) * work.flops / work.characters
            memory = in_new_process(memory_of_one_batch, name, mode, lattice, bench.device)
            ratio = f"{own[name].against(own[LSTM]):.2f}×"
            rows.append([mode, size, name, own[name], ratio, f"{share:.0%}", f"{memory:.0f}"])
    header = ["", "Batch", "Encoder", "Characters/s", "Against `nn.LSTM`", "Of peak", "Peak MB"]
    return table(header, rows), speeds, sum(rates) / len(rates)


def memory_of_one_batch(name: str, mode: str, lattice: Lattice, device: torch.device) -> float:
    def peak() -> float:
        return (
            torch.cuda.max_memory_allocated() / 1e6 if device.type == "cuda" else peak_megabytes()
        )

    sizes = INPUT_SIZE, INPUT_SIZE, HIDDEN_SIZE
    encoder_work(name, mode, [Lattice.from_spans([2], [[(0, 2)]])], device, *sizes).run()
    work, before = encoder_work(name, mode, [lattice], device, *sizes), peak()
    work.run()
    return peak() - before


def widths(bench: Bench) -> str:
    rows = []
    for width in OTHER_WIDTHS:
        races = [
            bench.race(
                {name: bench.encoder(name, mode, BATCH_SIZE, width) for name in (FUSED, LSTM)}
            )
            for mode in MODES
        ]
        rows.append([width, *(f"{own[FUSED].against(own[LSTM]):.2f}×" for own in races)])
    return table(["Units each way", "Training, against `nn.LSTM`", "Inference"], rows)


def whole_jobs(bench: Bench) -> str:
    rows = []
    for name, model in ("the paper's network", PLAIN_MODEL), ("the default network", {}):
        trainer, tagger = bench.trainer(model, train={"batch_size": BATCH_SIZE})
        trainer.run_epoch(0)  # An untrained network would find entities everywhere.
        encoder = trainer.averaged.trunk.encoders[0]
        assert isinstance(encoder, LatticeLSTM)
        sizes = encoder.input_size, encoder.word_size, encoder.hidden_size
        lattices = [bench.lattice(batch) for batch in bench.batches(BATCH_SIZE, 16_000)]
        for job, mode, work in (
            ("a whole training step", TRAINING, bench.steps(trainer)),
            ("raw text to entities", INFERENCE, bench.tagging(tagger)),
        ):
            alone = encoder_work(FUSED, mode, lattices, bench.device, *sizes)
            own = bench.race({"whole": work, "encoder": alone})
            rows.append([name, job, own["whole"], f"{own['whole'].against(own['encoder']):.0%}"])
    return table(["", "", "Characters/s", "Of its encoder alone"], rows)


def threads(bench: Bench) -> str:
    gains = []
    for mode in MODES:
        work = bench.encoder(FUSED, mode, BATCH_SIZE)
        own = bench.race({"one": work._replace(threads=1), "all": work})
        gains.append(f"{own['all'].against(own['one']):.2f}×")
    return table(["", "Training", "Inference"], [[f"{THREADS} threads against one", *gains]])


def plot(speeds: Speeds, path: Path) -> None:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, mode in zip(figure.subplots(1, len(MODES)), MODES, strict=True):
        for offset, name in enumerate(name for name in ENCODERS if name != REFERENCE):
            heights = [speeds[mode, size][name].median / 1000 for size in BATCH_SIZES]
            places = [index + 0.27 * (offset - 1) for index in range(len(BATCH_SIZES))]
            axes.bar_label(axes.bar(places, heights, 0.25, label=name), fmt="%.0f", fontsize=8)
        axes.set_xticks(range(len(BATCH_SIZES)), [f"batch {size}" for size in BATCH_SIZES])
        axes.set(title=mode.capitalize(), ylabel="thousand characters a second")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False, loc="upper left")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="resume", help="resume, weibo or peoples-daily")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--plot", type=Path, default=IMAGES / "speed.png")
    arguments = parser.parse_args()
    try:
        bench = Bench(arguments.dataset, choose_device(arguments.device), arguments.rounds)
        lattice = bench.lattice(bench.batches(len(bench.sentences), 1)[0])
    except InputError as error:
        parser.exit(2, f"{error}\nOr give --dataset peoples-daily, which needs no download.\n")
    encoder_table, speeds, rate = encoders(bench)
    plot(speeds, arguments.plot)
    density = lattice.num_words / lattice.num_chars
    print(encoder_table, widths(bench), threads(bench), whole_jobs(bench), sep="\n\n")
    print(f"\n{hardware(bench.device)}: {rate / 1e9:,.0f} GFLOP/s, {density:.2f} words a character")


if __name__ == "__main__":
    main()
