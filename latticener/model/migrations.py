"""Brings a saved model up to date, one format version at a time.

Each step edits the details in place and returns the arrays. It spells out the values that held
then, and never reads today's defaults.
"""

from typing import Any

import numpy as np

from latticener.files.storage import Arrays, MisfitError, json_array, prefixed, under
from latticener.lexicon import Entry, Lexicon
from latticener.lexicon.lexicon import upgraded
from latticener.text.normalise import plain_spaces

_HOMES = {"output": "head.output", "head": "head.crf", "encoder": "trunk.encoders.0"}


def _from_format_1(arrays: Arrays, details: dict[str, Any]) -> Arrays:
    details["manifest"]["model"]["transformer"] = None
    return arrays


def _from_format_2(arrays: Arrays, details: dict[str, Any]) -> Arrays:
    for name, array in arrays.items():
        floats = name.startswith("network.") or name.endswith(".vectors")
        sound = array.dtype == np.float32 if floats else array.dtype.kind == "i"
        if not sound and ".transformer." not in name:
            raise MisfitError(f"{name} cannot be {array.dtype}")
    manifest, num_labels = details["manifest"], len(details["manifest"]["labels"])
    config, windowing = manifest["model"], manifest["windowing"]
    windowing.update(sentence_marks="。" * windowing.pop("cuts_sentences"), size=1024, margin=128)
    manifest["name_bonus"] = {"for_own_type": 6.0, "against_others": 0.0, "against_parts": 0.0}
    manifest["loose_names"] = True
    manifest["word_budget"] = 512  # It had none, and ran out of memory on texts that pass this.
    manifest["text"].update(variants=False, invisible=False)
    manifest["pretrained"] = False
    details.update(variants="", forced_words=[], lexicon=upgraded(details["lexicon"]))
    details["vector_scales"] = {"chars": 1.0, "bigrams": 1.0, "words": 1.0}
    parts = details["parts_of_speech"] = details["lexicon"]["tag_names"]
    lexicon = Lexicon.from_arrays(under("lexicon", arrays), details["lexicon"])
    listed, details["listed"] = _typed_entries(lexicon).to_arrays()

    weights = as_trunk_and_head(under("network", arrays), len(parts), num_labels)
    if not config["word_features"]:
        weights.pop("trunk.embedder.features", None)
    if config["head"] == "softmax":
        zeros = np.zeros((1 + 4 * num_labels,) * 2, np.float32)
        weights |= prefixed("head.crf", {"start": zeros[0], "transitions": zeros, "end": zeros[0]})
    kept = {name: array for name, array in arrays.items() if not name.startswith("network.")}
    kept["seen"] = kept.pop("names")
    return kept | prefixed("network", weights) | prefixed("listed", listed)


def _from_format_3(arrays: Arrays, details: dict[str, Any]) -> Arrays:
    details["manifest"]["model"]["nested"] = False
    return arrays


def _from_format_4(arrays: Arrays, details: dict[str, Any]) -> Arrays:
    details["manifest"]["model"].update(
        layout=False, capitals=False, top_size=0, encoder_options={}
    )
    return arrays


def _from_format_5(arrays: Arrays, details: dict[str, Any]) -> Arrays:
    details["manifest"].update(repeats=False, forms=[], patterns=[])
    details["manifest"]["model"]["bits"] = 16
    added = {plain_spaces(word): label for word, label in details.pop("added_words").items()}
    forced = list(map(plain_spaces, details.pop("forced_words")))
    return arrays | {"users_words": json_array({"added": added, "forced": forced, "ignored": []})}


MIGRATIONS = (_from_format_1, _from_format_2, _from_format_3, _from_format_4, _from_format_5)


def as_trunk_and_head(weights: Arrays, num_parts: int, num_labels: int) -> Arrays:
    """Share out the weights of a network of format 2, or its optimiser's `weight.moment`s."""
    moved = {}
    for name, array in weights.items():
        module, _, rest = name.partition(".")
        if module == "upper_layers":
            layer, _, rest = rest.partition(".")
            moved[f"trunk.encoders.{int(layer) + 1}.{rest}"] = array
        elif (moment := name.removeprefix("embedder.word_features")) != name:
            features, marks = _split(array, num_parts, num_labels) if array.ndim else (array, array)
            moved[f"trunk.embedder.features{moment}"] = features
            moved[f"head.marks{moment}"] = marks
        else:
            moved[f"{_HOMES.get(module, f'trunk.{module}')}.{rest}"] = array
    return moved


def _split(table: np.ndarray, num_parts: int, num_labels: int) -> tuple[np.ndarray, np.ndarray]:
    """One table had rows for parts of speech, 40 sizes, the types of listed and of added words."""
    features, listed, added = np.split(table, [num_parts + 40, -2 - num_labels])
    marks = np.stack([np.zeros_like(added), added], axis=1)
    # A listed word always had a type, and one from the first run, whose types came first.
    marks[[0, *range(2, 1 + len(listed))], 0] = listed
    return features, marks


def _typed_entries(lexicon: Lexicon) -> Lexicon:
    types, ids = lexicon.label_names, lexicon.labels.nonzero()[0].tolist()
    names = (Entry(lexicon.word(i), tag=types[lexicon.labels[i]]) for i in ids)
    return Lexicon(names, normaliser=lexicon.normaliser, entity_types=types[1:])
