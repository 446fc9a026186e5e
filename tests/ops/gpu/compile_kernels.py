"""Compile the kernels for GPUs that need not be there, and print what each one uses as JSON lines.

    python tests/ops/gpu/compile_kernels.py [--everything]

The product's own host code runs on CPU tensors, and each launch becomes a compilation. So the
kernels are specialised just as they would be on the GPU.
"""

import json
import re
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from types import SimpleNamespace

import torch
import triton
from triton.backends.compiler import GPUTarget

from latticener.ops.crf.chain import Chain
from latticener.ops.crf.gpu import MAX_TAGS, log_partition
from latticener.ops.lattice.gpu import MAX_HIDDEN, scan
from latticener.ops.lattice.graph import Lattice
from latticener.ops.lattice.weights import Affine, Weights
from latticener.ops.packing import offsets_of


def target_gpu(capability):
    driver = SimpleNamespace(
        get_current_target=lambda: GPUTarget("cuda", capability, warp_size=32),
        get_current_device=lambda: capability,  # Triton keeps a cache for each device
        get_current_stream=lambda device: 0,
    )
    triton.runtime.driver.set_active(driver)


def resources(kernel):
    with tempfile.NamedTemporaryFile(suffix=".cubin") as binary:
        binary.write(kernel.asm["cubin"])
        binary.flush()
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", binary.name]
        usage = dict(re.findall(r"(\w+):(\d+)", subprocess.check_output(command, text=True)))
    return {
        "threads": 32 * kernel.metadata.num_warps,
        "registers": int(usage["REG"]),
        "spilled_bytes": int(usage["STACK"]),
        "shared_bytes": kernel.metadata.shared,
        "atomics": bool(re.search(r"\b(atom|red)\.", kernel.asm["ptx"])),
    }


def compile_only(kernel, grid, *arguments, **options):
    compiled = kernel.warmup(*arguments, grid=grid, **options)
    name = {"kernel": compiled.name, "capability": compiled.metadata.target.arch}
    print(json.dumps({**name, **resources(compiled), "hash": compiled.hash}), flush=True)


def zeros(*shape):
    return torch.zeros(shape, requires_grad=True)


def encode(hidden, sentences, directions=2, words=1):
    lattice = Lattice.from_spans([3] * sentences, [[(0, 2)] * words] * sentences)
    gates, alpha = (
        Affine(zeros(2, out), zeros(hidden, out), zeros(out)) for out in (3 * hidden, hidden)
    )
    embeddings = zeros(lattice.num_chars, 2), zeros(lattice.num_words, 2)
    return scan(*embeddings, lattice, [Weights(gates, gates, alpha)] * directions).sum()


def score(tags, sentences):
    chain = Chain(zeros(tags), zeros(tags, tags), zeros(tags))
    return log_partition(zeros(3 * sentences, tags), offsets_of([3] * sentences), chain).sum()


def compile_a_sample():
    """Ordinary sizes for sm_80, in batches of every kind, and the largest sizes for sm_90."""
    target_gpu(80)
    for sentences, directions, words in (1, 1, 0), (1, 2, 1), (32, 2, 3):
        encode(100, sentences, directions, words).backward()
        score(17, sentences).backward()
    target_gpu(90)
    encode(MAX_HIDDEN, sentences=256).backward()
    with torch.no_grad():
        encode(MAX_HIDDEN, sentences=256)
    score(MAX_TAGS, sentences=256).backward()


def compile_everything():
    for capability in 80, 90:
        target_gpu(capability)
        for hidden, sentences in product([1, 100, 256, MAX_HIDDEN - 1, MAX_HIDDEN], [1, 256]):
            encode(hidden, sentences).backward()
        for tags in 1, 17, 41, 129, MAX_TAGS:
            score(tags, sentences=1).backward()


if __name__ == "__main__":
    triton.JITFunction.__getitem__ = lambda kernel, grid: partial(compile_only, kernel, grid)
    if "--everything" in sys.argv:
        compile_everything()
    else:
        compile_a_sample()
