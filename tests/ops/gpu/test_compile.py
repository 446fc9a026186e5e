import json
import os
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


KERNELS = "forward", "backward", "send_messages", "count_expected"
# What any program may have on sm_80 and sm_90, without asking for more.
MAX_REGISTERS, MAX_SHARED_BYTES = 64 * 1024, 48 * 1024


@pytest.fixture(scope="module")
def launches():
    """A process that has loaded the interpreter cannot compile, so another one does."""
    script = Path(__file__).with_name("compile_kernels.py")
    environment = {**os.environ, "TRITON_INTERPRET": "0"}
    output = subprocess.check_output([sys.executable, script], env=environment, text=True)
    return [json.loads(line) for line in output.splitlines()]


def test_every_kernel_compiles_for_both_architectures(launches):
    compiled = {(launch["kernel"], launch["capability"]) for launch in launches}

    assert compiled == set(product(KERNELS, [80, 90]))


def test_every_kernel_fits_a_multiprocessor(launches):
    for launch in launches:
        assert launch["threads"] * launch["registers"] <= MAX_REGISTERS, launch
        assert launch["shared_bytes"] <= MAX_SHARED_BYTES, launch
        assert launch["spilled_bytes"] <= 256, launch


def test_no_kernel_uses_atomics(launches):
    assert not [launch for launch in launches if launch["atomics"]]


def test_a_new_batch_needs_no_new_kernel(launches):
    one_model = [launch for launch in launches if launch["capability"] == 80]

    uses = Counter(launch["hash"] for launch in one_model)

    assert list(uses.values()) == [3] * len(KERNELS)
