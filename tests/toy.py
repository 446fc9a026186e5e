"""A made-up, model-labelled corpus that a tiny model learns in a second."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from latticener.data.example import Example
from latticener.document import Document, Entity
from latticener.files.storage import read_arrays

SURNAMES, GIVEN_NAMES = "张王李赵刘陈杨黄", ["伟", "芳", "敏", "静", "晓明", "建国", "秀英", "丽华"]
PLACES = ["北京", "上海", "杭州", "南京", "广州", "成都", "武汉", "西安", "哈尔滨", "乌鲁木齐"]
BRANDS, TRADES = ["青禾", "远山", "蓝桥", "白鹭", "金穗", "星河"], ["银行", "科技公司", "大学"]
TEMPLATES = [
    "{PER}在{LOC}工作。",
    "{PER}昨天从{LOC}去了{LOC}。",
    "我的朋友{PER}毕业于{ORG}。",
    "{ORG}在2019年搬到{LOC}。",
    "今天天气很好，我们去公园散步。",
    "记者在{LOC}采访了{ORG}的经理{PER}。",
    "{LOC}欢迎你",
]
OTHER_WORDS = "工作 昨天 朋友 毕业 今天 天气 我们 公园 散步 记者 采访 经理 欢迎 科技 公司"


def sentences(count, seed):
    rng = random.Random(seed)
    names = {
        "PER": lambda: rng.choice(SURNAMES) + rng.choice(GIVEN_NAMES),
        "LOC": lambda: rng.choice(PLACES),
        "ORG": lambda: rng.choice(BRANDS) + rng.choice(TRADES),
    }
    documents = []
    for _ in range(count):
        text, entities = "", []
        for part in re.split("[{}]", rng.choice(TEMPLATES)):
            piece = names[part]() if part in names else part
            if part in names:
                entities.append(Entity(len(text), len(text) + len(piece), part, piece))
            text += piece
        documents.append(Document(text, tuple(entities)))
    return documents


def nested(count, seed):
    """The same, but a place may open the name of an organisation, as in 杭州青禾银行."""
    rng, documents = random.Random(seed), sentences(count, seed)
    for index, document in enumerate(documents):
        if (name := next((e for e in document.entities if e.label == "ORG"), None)) is None:
            continue
        place, at = rng.choice(PLACES), name.start
        text = document.text[:at] + place + document.text[at:]
        spans = [(at, at + len(place), "LOC")]
        for start, end, label in (entity.span for entity in document.entities):
            spans.append((start + len(place) * (start > at), end + len(place) * (end > at), label))
        documents[index] = Document(
            text, tuple(Entity(*s, text[s[0] : s[1]]) for s in sorted(spans))
        )
    return documents


def examples(count, seed):
    return [Example.of(document) for document in sentences(count, seed)]


def write(path, documents):
    lines = [json.dumps(document.to_json(), ensure_ascii=False) + "\n" for document in documents]
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


def config(folder, sentences=sentences):
    """Write the corpus and its word list into `folder`, and return settings that train on them."""
    tagged = {"ns": PLACES, "n": [*OTHER_WORDS.split(), *TRADES], "nr": SURNAMES}
    words = [f"{word}\t100\t{tag}\n" for tag, own in tagged.items() for word in own]
    (folder / "words.txt").write_text("".join(words), encoding="utf-8")
    sizes = {"train": 160, "dev": 40, "test": 40}
    return {
        "data": {
            split: write(folder / f"{split}.jsonl", sentences(count, seed=split))
            for split, count in sizes.items()
        },
        "output": str(folder / "run"),
        "device": "cpu",
        "lexicon": {"sources": [str(folder / "words.txt")]},
        "model": {
            **dict.fromkeys(["char_size", "word_size", "hidden_size"], 16),
            **dict.fromkeys(["bigram_size", "segment_size", "context_size"], 4),
        },
        "train": {
            "epochs": 6,
            "least_dev": 0,
            "batch_size": 16,
            "learning_rate": 0.03,
            "warmup": 2,
            "dropout": 0.1,
        },
    }


def joined(documents, between=""):
    text, entities = "", []
    for document in documents:
        shift = len(text)
        entities += [
            replace(e, start=e.start + shift, end=e.end + shift) for e in document.entities
        ]
        text += document.text + between
    return Document(text, tuple(entities))


def same_weights(run, other):
    """Whether two runs ended with the same best model and the same trainer, bit for bit."""
    for name in "model/model.safetensors", "checkpoint.safetensors":
        ours, theirs = (read_arrays(Path(folder, name))[0] for folder in (run, other))
        if ours.keys() != theirs.keys() or not all(
            np.array_equal(ours[k], theirs[k]) for k in ours
        ):
            return False
    return True
