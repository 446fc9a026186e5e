"""What labels leave open: which types each example is silent on, and who can speak for it."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from latticener.data.example import Example, labels_of
from latticener.lexicon import Lexicon
from latticener.lexicon.entries import MAX_WORD_LENGTH
from latticener.model.features.featuriser import Featuriser, Scan
from latticener.model.features.fitting import count_tokens
from latticener.model.features.vocabulary import Index

# In nats, for each entity that partial labels leave out: each had an even chance of a label. With
# no cost, anything may be an entity, and with a high one, the labels count as complete.
UNLABELLED_COST = math.log(2)
# However large the corpus, its commonest words must still cost something as entities.
_MOST_REPEATS = 100


def goes_by_name(examples: Sequence[Example]) -> bool:
    """Whether labels take each name everywhere or nowhere, as a word list does.

    They do not if most of the names that have two labels are also seen with none.
    """
    labelled = Counter(own.text[a:b] for own in examples for a, b, _ in own.spans)
    names = [name for name, count in labelled.items() if count > 1 and len(name) <= MAX_WORD_LENGTH]
    lexicon, skipped = Lexicon(names), set[str]()
    for example in examples:
        taken = {row for start, end, _ in example.spans for row in range(start, end)}
        matches = lexicon.match(example.text)
        skipped.update(word for a, b, word in matches if taken.isdisjoint(range(a, b)))
    return 2 * len(skipped) <= len(names)


class Repeats:
    """Where labels go by name, the mentions of an unlabelled one share one cost.

    At the full cost for each, a model learns by heart that a common unlabelled name is none. No
    one knows where such a name ends, so the two characters that open it stand for it.
    """

    def __init__(self, featuriser: Featuriser, texts: Sequence[str]) -> None:
        keys, counts = count_tokens(featuriser, texts)["bigrams"]
        self._index = Index(keys)
        self._scales = 1 / np.append(1, counts).clip(max=_MOST_REPEATS).astype(np.float32)

    def scales(self, scan: Scan) -> np.ndarray:
        """As in `Targets`."""
        return self._scales[self._index(scan.keys("bigrams")), None]


def further_costs(examples: Sequence[Example], labels: Sequence[str]) -> np.ndarray:
    """The cost of one more entity than each example has, [examples, labels].

    A record that names its types has not looked for the others, so those are free, if another
    record is complete for them.
    """
    scopes = {example.labelled for example in examples}
    settled = [any(own is None or label in own for own in scopes) for label in labels]

    def costs(scope: frozenset[str] | None) -> np.ndarray:
        open_costs = np.where(np.logical_and(settled, bool(scope)), 0, UNLABELLED_COST)
        return np.where([scope is None or label in scope for label in labels], np.inf, open_costs)

    rows = {scope: costs(scope) for scope in scopes}
    return np.array([rows[example.labelled] for example in examples], np.float32)


def taught_types(examples: Sequence[Example]) -> set[str]:
    """Those that the data speaks for. A stray label outside its record's types does not count."""
    named = (example.labelled for example in examples if example.labelled)
    return set(labels_of([own for own in examples if not own.labelled])).union(*named)


def completed_for(example: Example, types: Collection[str], labels: Sequence[str]) -> Example:
    """Complete for these `types` too. An example that is complete for no type stays so."""
    if not example.labelled:
        return example
    labelled = example.labelled.union(types)
    return replace(example, labelled=None if labelled.issuperset(labels) else labelled)
