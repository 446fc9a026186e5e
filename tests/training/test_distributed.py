"""Two gloo processes on loopback, started by torchrun."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import latticener
from latticener.corpus import read_documents
from latticener.scoring import score
from latticener.tagging.decoding import tag_documents
from latticener.tagging.tagger import model_of
from tests import toy

KILL_RANK_ONE = """
import os, sys
from latticener.cli import main
from latticener.training.trainer import Trainer
run_epoch = Trainer.run_epoch
def fatal(self, epoch):
    if epoch == 2 and os.environ["RANK"] == "1":
        os._exit(9)
    return run_epoch(self, epoch)
Trainer.run_epoch = fatal
sys.exit(main())
"""


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=280, check=False)


def test_two_processes_agree_with_one_and_resume_after_a_rank_is_killed(tmp_path, toy_model):
    settings, config, killer = toy.config(tmp_path), tmp_path / "toy.yaml", tmp_path / "kill.py"
    settings["train"] |= {"epochs": 4, "batch_size": 7}  # 23 batches, which two ranks cannot halve
    config.write_text(json.dumps(settings))
    killer.write_text(KILL_RANK_ONE)

    whole = torchrun("-m", "latticener", "train", config)
    assert whole.returncode == 0, whole.stderr
    assert whole.stdout.count("precision") == whole.stderr.count("epoch   4") == 1
    dev = read_documents(settings["data"]["dev"])
    alone = score(dev, tag_documents(model_of(latticener.load(settings["output"])), dev))
    assert (
        json.loads(Path(settings["output"], "metrics.json").read_text())["dev"] == alone.to_json()
    )
    assert alone.f1 > 0.9

    broken = tmp_path / "broken"
    assert torchrun(killer, "train", config, f"output={broken}").returncode != 0
    assert len((broken / "log.jsonl").read_text().splitlines()) == 2
    resumed = torchrun("-m", "latticener", "train", config, f"output={broken}", "--resume")
    assert resumed.returncode == 0, resumed.stderr
    assert toy.same_weights(broken, settings["output"])
