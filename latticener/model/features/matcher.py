"""Labels text from a list of typed names alone, with no model."""

from collections import defaultdict
from collections.abc import Sequence

from latticener.config.lexicon import TextConfig
from latticener.document import Entity
from latticener.lexicon import Entry, Lexicon
from latticener.lexicon.lexicon import WORD_BUDGET
from latticener.model.features.gazetteer import find_names
from latticener.ops.packing import offsets_in
from latticener.text.normalise import Normaliser, plain_spaces
from latticener.text.reading import Reading, visible
from latticener.text.split import longest_apart


class Matcher:
    """A name matches as one from `add_words` does. Of those that overlap, the longest wins.

    Attributes:
        undecided: the names with no type or several. They match, but get no label.
    """

    def __init__(self, names: Sequence[tuple[str, str | None]]) -> None:
        normaliser, types = Normaliser.of(TextConfig()).for_names(), defaultdict[str, set[str]](set)
        forms = normaliser.each([plain_spaces(visible(name)) for name, _ in names])
        for form, (_, label) in zip(forms, names, strict=True):
            types[form].update([label] if label else ())
        entries = [
            Entry(form, tag=min(own) if len(own) == 1 else None) for form, own in types.items()
        ]
        self.undecided = [entry.word for entry in entries if not entry.tag]
        self._names = Lexicon(
            entries, normaliser=normaliser, entity_types=set().union(*types.values())
        )

    def __call__(self, texts: Sequence[str]) -> list[list[Entity]]:
        readings = [Reading(text, text).visible() for text in texts]
        shown, names = [reading.text for reading in readings], self._names
        offsets = offsets_in(shown)
        starts, ends, ids = find_names(names, shown, offsets, WORD_BUDGET, whole=True)
        owners = offsets.searchsorted(starts, side="right") - 1
        found: list[list[Entity]] = [[] for _ in texts]
        for at in longest_apart(list(zip(starts.tolist(), ends.tolist(), strict=True))):
            owner, label = owners[at], names.label_names[names.labels[ids[at]]]
            start, end = int(starts[at] - offsets[owner]), int(ends[at] - offsets[owner])
            if label:
                found[owner].append(Entity(start, end, label, shown[owner][start:end]))
        return list(map(Reading.original_entities, readings, found))
