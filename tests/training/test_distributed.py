"""Two gloo processes on loopback, started by torchrun."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import latticener
from latticener.files.storage import read_arrays
from tests import toy

pytestmark = pytest.mark.slow


KILL_RANK_ONE = """
import os, sys
from latticener.cli import main
from latticener.training.trainer import Trainer
run_epoch = Trainer.run_epoch
def fatal(self, epoch, with_dev):
    if epoch == 2 and os.environ["RANK"] == "1":
        os._exit(9)
    return run_epoch(self, epoch, with_dev)
Trainer.run_epoch = fatal
sys.exit(main())
"""

LEAVE_NO_GROUP = """
import gc, sys, weakref
from torch import distributed
from latticener.cli import main
destroy, groups = distributed.destroy_process_group, weakref.WeakSet()
distributed.destroy_process_group = lambda: (groups.add(distributed.group.WORLD), destroy())
status = main()
gc.collect()
sys.exit(status or ("The group's threads outlive the run" if groups else 0))
"""


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=280, check=False)


def test_two_processes_learn_what_one_does_from_batches_twice_the_size(tmp_path):
    settings, config = toy.config(tmp_path), tmp_path / "toy.yaml"
    # No noise, which each rank would draw for itself. Adam would hide a gradient's wrong scale.
    settings["train"] |= {"dropout": 0, "unknown_rate": 0, "added_words": False, "clip": None}
    settings["model"]["layout"] = False
    settings["train"] |= {"optimiser": "sgd", "epochs": 2, "batch_size": 8, "accumulation": 2}
    config.write_text(json.dumps(settings))
    (tmp_path / "tidy.py").write_text(LEAVE_NO_GROUP)
    together = torchrun(tmp_path / "tidy.py", "train", config)
    assert together.returncode == 0, together.stderr
    latticener.train(config, ["train.batch_size=16", f"output={tmp_path / 'alone'}"])
    two, one = (
        read_arrays(tmp_path / run / "checkpoint.safetensors")[0] for run in ("run", "alone")
    )
    torch.testing.assert_close(two, one, atol=1e-5, rtol=1e-4)


def test_the_other_ranks_wait_for_as_long_as_the_leader_may_load(tmp_path, monkeypatch):
    def start(backend, timeout):
        raise TimeoutError(timeout)

    monkeypatch.setattr("torch.distributed.init_process_group", start)
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "1")
    with pytest.raises(TimeoutError) as raised:
        latticener.train(toy.config(tmp_path))
    assert raised.value.args[0].days >= 1


def test_two_processes_resume_exactly_after_a_rank_is_killed(tmp_path):
    settings, config, killer = toy.config(tmp_path), tmp_path / "toy.yaml", tmp_path / "kill.py"
    settings["train"] |= {"epochs": 4, "batch_size": 7}  # 23 batches, which two ranks cannot halve
    config.write_text(json.dumps(settings))
    killer.write_text(KILL_RANK_ONE)

    whole = torchrun("-m", "latticener", "train", config)
    assert whole.returncode == 0, whole.stderr
    assert whole.stdout.count("precision") == whole.stderr.count("epoch   4") == 1
    assert json.loads(Path(settings["output"], "metrics.json").read_bytes())["dev"]["f1"] > 0.9

    broken = tmp_path / "broken"
    assert torchrun(killer, "train", config, f"output={broken}").returncode != 0
    assert len((broken / "log.jsonl").read_text().splitlines()) == 2
    resumed = torchrun("-m", "latticener", "train", config, f"output={broken}", "--resume")
    assert resumed.returncode == 0, resumed.stderr
    assert toy.same_weights(broken, settings["output"])
