"""Labels text from a list of typed names alone, with no model."""

from collections.abc import Mapping, Sequence

from latticener.config.lexicon import TextConfig
from latticener.document import Entity
from latticener.features.gazetteer import find_names
from latticener.lexicon import Entry, Lexicon
from latticener.lexicon.lexicon import WORD_BUDGET
from latticener.ops.packing import offsets_of
from latticener.text.invisible import Original, visible
from latticener.text.normalise import Normaliser
from latticener.text.split import longest_apart


class Matcher:
    """A name matches as one from `add_words` does. Of those that overlap, the longest wins."""

    def __init__(self, names: Mapping[str, str]) -> None:
        entries = [Entry(name, tag=label) for name, label in names.items()]
        normaliser = Normaliser.of(TextConfig()).for_names()
        self._names = Lexicon(entries, normaliser=normaliser, entity_types=set(names.values()))

    def __call__(self, texts: Sequence[str]) -> list[list[Entity]]:
        shown, names = list(map(visible, texts)), self._names
        offsets = offsets_of([len(text) for text in shown])
        starts, ends, ids = find_names(names, shown, offsets, WORD_BUDGET, whole=True)
        owners = offsets.searchsorted(starts, side="right") - 1
        found: list[list[Entity]] = [[] for _ in texts]
        for at in longest_apart(list(zip(starts.tolist(), ends.tolist(), strict=True))):
            owner, label = owners[at], names.label_names[names.labels[ids[at]]]
            start, end = int(starts[at] - offsets[owner]), int(ends[at] - offsets[owner])
            found[owner].append(Entity(start, end, label, shown[owner][start:end]))
        return [
            Original(*pair).entities(own) for *pair, own in zip(texts, shown, found, strict=True)
        ]
