import subprocess
import sys

WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
import latticener.tagging.decoding, latticener.ops.lattice.cpu
from latticener.config.loading import load_config
from latticener.features.fitting import new_featuriser
from latticener.lexicon import Lexicon
config = load_config({"data": {"train": "unused"}, "output": "unused"})
featuriser = new_featuriser(config, Lexicon(["南京", "市长"]), ["南京市长"])
print(featuriser.collate(featuriser.scan(["南京市长"])).lattice.num_words)
"""


def test_text_becomes_a_batch_without_torch():
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_TORCH], text=True).strip() == "2"
