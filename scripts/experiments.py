"""The runs behind docs/results.md and docs/choosing.md."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import latticener
from latticener.config.loading import load_config
from latticener.data import load_splits, write_jsonl
from latticener.data.datasets import data_folder

RUNS = Path("runs")


@dataclass(frozen=True)
class Experiment:
    """A shipped config with overrides, which trains into `runs/NAME/seed-N`."""

    name: str
    config: str
    overrides: tuple[str, ...] = ()
    seeds: tuple[int, ...] = (1,)
    dev_only: bool = False
    teacher: "Experiment | None" = None

    def folder(self, seed: int) -> Path:
        return RUNS / self.name / f"seed-{seed}"

    def metrics(self) -> list[dict[str, Any]]:
        """Train the seeds that have not finished, and return every seed's scores."""
        for seed in self.seeds:
            if not (self.folder(seed) / "metrics.json").exists():
                overrides = [*self.overrides, f"seed={seed}", f"output={self.folder(seed)}"]
                if self.teacher:
                    self.teacher.metrics()
                    overrides.append(f"distill.teachers={self.teacher.folder(seed)}")
                data = _without_test(self.config, self.overrides) if self.dev_only else []
                latticener.train(self.config, [*overrides, *data], resume=True)
        return [json.loads((self.folder(s) / "metrics.json").read_bytes()) for s in self.seeds]

    def percents(self, split: str) -> list[float]:
        return [100 * metrics[split]["f1"] for metrics in self.metrics()]


def _without_test(config: str, changes: tuple[str, ...]) -> list[str]:
    """Overrides that name copies of train and dev, so that test is not even scored."""
    splits, overrides = load_splits(load_config(config, changes).data, seed=1), []
    RUNS.mkdir(exist_ok=True)
    for split in "train", "dev":
        path = RUNS / f"{config}-{split}.jsonl"
        if not path.exists():
            with path.open("w", encoding="utf-8") as file:
                for document in getattr(splits, split):
                    write_jsonl(document, file)
        overrides.append(f"data.{split}={path}")
    return overrides


def _model_of(baseline: str) -> tuple[str, ...]:
    settings = load_config(f"baseline-{baseline}").model.model_dump(exclude_unset=True)
    return tuple(f"model.{key}={str(value).lower()}" for key, value in settings.items())


_SEEDS = 1, 2, 3
SHIPPED = {
    "Resume": Experiment("resume", "resume", seeds=_SEEDS),
    "Weibo": Experiment("weibo", "weibo", seeds=_SEEDS),
    "MSRA": Experiment("msra", "msra"),
    "CLUENER": Experiment("cluener", "cluener", seeds=_SEEDS),
    "CLUENER, 2,000": Experiment("cluener-2000", "cluener", ("data.limit=2000",), _SEEDS),
    "CLUENER, 500": Experiment("cluener-500", "cluener", ("data.limit=500",), _SEEDS),
}

# What helps most where the base does not fit. With these, a run starts from random weights.
VECTORS = (
    "lexicon.sources=[jieba, synonyms]",
    "vectors.chars={source: google-bert/bert-base-chinese, dimensions: 256}",
    "vectors.words=synonyms",
)

BASELINES = {
    baseline: {
        "Resume": Experiment(f"resume-{baseline}", "resume", _model_of(baseline)),
        "Weibo": Experiment(f"weibo-{baseline}", "weibo", (*VECTORS, *_model_of(baseline))),
    }
    for baseline in ("chars", "segments", "bptt", "softlexicon")
}

# Overrides that keep a run to a minute or two.
ABLATION_STARTS = {
    "weibo": ("train.epochs=12",),
    "cluener": ("train.epochs=12", "data.dev_share=0.1", "data.limit=4000"),
}
_NO_VECTORS = "vectors=null", "lexicon.sources=jieba", "train.base=none"
_CHARS = "model.bigram_size=0", "model.segment_size=0", "model.char_profiles=false"
_BARE = *_CHARS, "model.context_size=0", "model.word_features=false"


@dataclass(frozen=True)
class Ablation:
    name: str
    title: str
    changes: tuple[str, ...] = ()

    def on(self, corpus: str) -> Experiment:
        overrides = *VECTORS, *ABLATION_STARTS[corpus], *self.changes
        return Experiment(f"ablation/{corpus}-{self.name}", corpus, overrides, dev_only=True)


ABLATIONS = [
    Ablation("all", "Everything"),
    Ablation("softlexicon", "No lattice: words are only pooled", ("model.encoder=softlexicon",)),
    Ablation("bare", "The lattice alone", _BARE),
    Ablation("no-words", "The same with no words in it", (*_BARE, "lexicon.sources=[]")),
    Ablation("features", "No word features", ("model.word_features=false",)),
    Ablation("vectors", "No vectors", _NO_VECTORS),
    Ablation("vectors-bare", "No vectors, the lattice alone", (*_NO_VECTORS, *_BARE)),
]

_WITHOUT_LATTICE = {
    "Frozen, under `nn.LSTM`": ("lstm", "model.encoder=lstm"),
    "Frozen, straight to the head": ("head", "model.encoder=none"),
}
_FINE_TUNED = "model.encoder=none", "train.transformer_rate=5e-5", "train.batch_size=8"
WITH_BERT = {
    "Frozen, under the lattice": {
        name: Experiment(name, name, seeds=(1, 2, 3)) for name in ("weibo-bert", "resume-bert")
    },
    **{
        title: {
            name: Experiment(f"{name}-{suffix}", name, (change,))
            for name in ("weibo-bert", "resume-bert")
        }
        for title, (suffix, change) in _WITHOUT_LATTICE.items()
    },
    "Fine-tuned, straight to the head": {
        "weibo-bert": Experiment("weibo-bert-tuned", "weibo-bert", (*_FINE_TUNED, "train.epochs=3"))
    },
}

# Reading it as raw text leaves its labels behind.
_RAW = f"distill.raw={data_folder() / 'cluener' / 'train.json'}"
FEW = "data.limit=2000"
_FROZEN = "model.transformer=google-bert/bert-base-chinese", "train.transformer_rate=0"
_TEACHER = Experiment("few/teacher", "cluener", (FEW, *VECTORS, *_FROZEN, "train.epochs=12"))
WITH_FEW_LABELS = {
    "BPTT baseline": Experiment(
        "few/bptt", "cluener", (FEW, *VECTORS, *_model_of("bptt"), "train.epochs=30")
    ),
    "Lattice": SHIPPED["CLUENER, 2,000"],
    "Student": Experiment("few/student", "cluener", (FEW, _RAW), teacher=_TEACHER),
    "BERT": _TEACHER,
}
WEIBO_STUDENT = Experiment(
    "weibo-student",
    "weibo",
    (*VECTORS, _RAW, "train.epochs=8"),
    teacher=WITH_BERT["Frozen, under the lattice"]["weibo-bert"],
)
