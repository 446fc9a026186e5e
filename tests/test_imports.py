"""Tagging on a CPU never imports torch, and works where there is none."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


TAG = """
import atexit, sys
if sys.argv[1] == "absent":
    sys.modules["torch"] = sys.modules["jieba"] = sys.modules["opencc"] = None
import latticener, latticener.serve.app
from latticener.cli import main
model, data, report = sys.argv[2:]
tagger = latticener.load()
tagger.add_words(["青禾云"], "ORG")
assert [entity.text for entity in tagger.predict("他在青禾云工作。")] == ["青禾云"]
assert len(tagger.n_best("他在杭州", 3)) == 3 and tagger.explain("他在杭州").words
assert tagger.redact("张伟就是張偉，电话13800138000") == "[PER1]就是[PER1]，电话[PHONE1]"
assert tagger.names(["昨天在杭州"])[0].name == "杭州" and latticener.value_of("三成", "PERCENT")
assert main(["evaluate", model, data, "--json", "--report", report]) == 0
assert main(["predict", model, data, "--output", report + ".jsonl"]) == 0
assert not sys.modules.get("torch")
atexit.register(lambda: print(len(tagger.predict(["他在杭州"] * 2000)), "late", file=sys.stderr))
if sys.argv[1] == "absent":
    assert main(["train", "demo"]) == main(["predict", model, data, "--device", "cuda"]) == 2
"""


@pytest.mark.parametrize("torch", ["absent", "installed"])
def test_tagging_needs_no_torch(torch, toy_folder, tmp_path):
    paths = toy_folder / "run", toy_folder / "test.jsonl", tmp_path / "report.html"
    done = subprocess.run(
        [sys.executable, "-c", TAG, torch, *paths],
        capture_output=True,
        text=True,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "2"},
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == json.loads((paths[0] / "metrics.json").read_bytes())["test"]
    assert "2000 late" in done.stderr
    assert done.stderr.count("needs PyTorch") == (2 if torch == "absent" else 0)
