"""What users hold: a loaded model."""

import re
import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from latticener.document import Document, Entity, Tagging
from latticener.errors import InputError
from latticener.model.array_network import Loaded
from latticener.model.by_name import open_model
from latticener.model.folder import save_model
from latticener.ops.devices import device_name
from latticener.tagging.arguments import day, expression_of, strings, typed_names
from latticener.tagging.decoding import best_taggings, find_entities, tag_documents
from latticener.tagging.editing import ignoring, known_type, with_pattern, with_words
from latticener.tagging.explaining import explain
from latticener.tagging.explanation import Explanation

if TYPE_CHECKING:
    import torch

    from latticener.tagging.names import NameRow

Types = str | Iterable[str] | None

MAX_TAGGINGS = 100
# For `n_best` and `explain`, which are made for looking closely. `predict` has no limit.
MAX_DETAILED_LENGTH = 10_000

# One for all, since a lock of its own would keep a Tagger from being sent to another process.
_EDITING = threading.Lock()


def load(path: str | PathLike[str] = "general", device: "str | torch.device" = "auto") -> "Tagger":
    """Open a model folder or, with no path, the general model that ships."""
    return Tagger(open_model(Path(path).expanduser(), device_name(device)))


class Tagger:
    """Finds entities in text. Get one from `latticener.load`. Safe to share between threads.

    Attributes:
        model: for the package's own use. It is never changed, only replaced, so each call works
            with one consistent model.
    """

    def __init__(self, model: Loaded) -> None:
        self.model = model

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types that it can find."""
        return tuple(label for label in self.model.all_labels if label not in self.model.hidden)

    def only(self, types: Types) -> "Tagger":
        """A copy that gives only these types, or with None, all that this one gives."""
        if types is None:
            return Tagger(self.model)
        if not (wanted := {known_type(label, self.labels) for label in strings(types)}):
            raise InputError("no entity type is chosen", f"Name some of {', '.join(self.labels)}")
        return Tagger(replace(self.model, hidden=frozenset(self.model.all_labels) - wanted))

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, text: str, *, threshold: float = 0.0, types: Types = None, today: date | None = None
    ) -> list[Entity]: ...

    @overload
    def predict(
        self,
        text: Iterable[str],
        *,
        threshold: float = 0.0,
        types: Types = None,
        today: date | None = None,
    ) -> list[list[Entity]]: ...

    def predict(
        self,
        text: str | Iterable[str],
        *,
        threshold: float = 0.0,
        types: Types = None,
        today: date | None = None,
    ) -> list[Entity] | list[list[Entity]]:
        """The entities of a text, or a list of them for each of several texts.

        Args:
            threshold: leave out entities whose score is below this.
            types: give only the entities of these types.
            today: the day from which 昨天 and 去年 are counted. Without it they have no value.
        """
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {threshold}")
        found = find_entities(self.only(types).model, strings(text), day(today))
        if threshold:
            found = [[e for e in own if (e.score or 0) >= threshold] for own in found]
        return found[0] if isinstance(text, str) else found

    def names(self, texts: str | Iterable[str], *, types: Types = None) -> "list[NameRow]":
        """A row for each person, place or body, or each name of `types`, the commonest first."""
        from latticener.tagging.names import table_of_names, tagged, types_of_names

        if types is None and not self.model.hidden:
            types = types_of_names(self.model.labels)
        return table_of_names(tagged(texts, self.only(types).predict))

    @overload
    def redact(  # type: ignore[overload-overlap]
        self, text: str, *, style: str = "label", types: Types = None
    ) -> str: ...

    @overload
    def redact(
        self, text: Iterable[str], *, style: str = "label", types: Types = None
    ) -> list[str]: ...

    def redact(
        self, text: str | Iterable[str], *, style: str = "label", types: Types = None
    ) -> str | list[str]:
        """A text with its people, places, bodies and personal numbers hidden. Some are missed.

        Several texts are read as one file, so a name has the same number in all of them.

        Args:
            style: label writes [PER1], and mask writes a star for each character.
            types: hide these types, in place of those.
        """
        from latticener.tagging.redaction import redact, redacting

        model = redacting(self.only(types).model, is_chosen=types is not None)
        copies = redact(model, strings(text), style)
        return copies[0] if isinstance(text, str) else copies

    def evaluate(self, documents: Iterable[Document], *, types: Types = None) -> dict[str, Any]:
        """Precision, recall and F1 on what `latticener.read` gives, as `evaluate --json` prints."""
        from latticener.data.scoring.spans import score, warn_of_unknown_types
        from latticener.data.splits import gold_to_score

        gold = list(documents)
        if not all(isinstance(document, Document) for document in gold):
            raise TypeError("expected documents, as latticener.read(path) returns them")
        tagger = self.only(types)
        is_narrowed = types is not None or self.model.hidden
        gold = gold_to_score(gold, tagger.labels if is_narrowed else None)
        scores = score(gold, tag_documents(tagger.model, gold))
        warn_of_unknown_types(scores, tagger.labels)
        return scores.to_json()

    def n_best(
        self, text: str, n: int = 3, *, types: Types = None, today: date | None = None
    ) -> list[Tagging]:
        """Up to `n` different taggings of a text, the likeliest first."""
        if not 1 <= n <= MAX_TAGGINGS:
            raise InputError(f"the number of taggings must be from 1 to {MAX_TAGGINGS}, not {n}")
        return best_taggings(self.only(types).model, _short(text), n, day(today))

    def explain(self, text: str, *, types: Types = None, today: date | None = None) -> Explanation:
        """The entities, and what each word of the lattice did. Draws itself in a notebook."""
        return explain(self.only(types).model, _short(text), range(len(text)), today=day(today))

    def add_words(
        self,
        words: str | Iterable[str] | Mapping[str, str | None],
        label: str | None = None,
        *,
        force: bool = False,
    ) -> None:
        """Put names into the lattice, with no training. The context still decides what they are.

        Args:
            words: the names, or a mapping from each name to its type.
            label: the type of the names that have none of their own. It may be left out.
            force: tag them wherever they stand, whatever the context. Each then needs a type.
        """
        given = typed_names(words, label, self.model.labels)
        with _EDITING:
            self.model = with_words(self.model, given, force)

    def add_pattern(self, pattern: str | re.Pattern[str], label: str) -> None:
        """Have each match of a regular expression be an entity of this type, which may be new."""
        with _EDITING:
            self.model = with_pattern(self.model, expression_of(pattern), strings([label])[0])

    def ignore_words(self, words: str | Iterable[str]) -> None:
        """Never give these strings as entities, nor any part of them."""
        with _EDITING:
            self.model = ignoring(self.model, strings(words))

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write a model folder, with the words and the patterns that were added."""
        save_model(self.model, Path(path).expanduser(), overwrite)

    def __repr__(self) -> str:
        return f"<Tagger for {', '.join(self.labels)}>"


def _short(text: str) -> str:
    if len(strings([text])[0]) > MAX_DETAILED_LENGTH:
        raise InputError(
            f"the text has {len(text):,} characters, and the limit here is {MAX_DETAILED_LENGTH:,}",
            "Give a sentence or a paragraph at a time",
        )
    return text
