"""Setting a file of predictions beside the gold one."""

from collections.abc import Sequence
from itertools import takewhile

from latticener.data.labels import within_scope
from latticener.data.source import place, quoted
from latticener.data.splits import is_scorable, scorable
from latticener.document import Document
from latticener.errors import InputError

_REMEDY = "Both files must hold the same texts in the same order"


def paired(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> tuple[list[Document], list[Document]]:
    """What can be scored of each side."""
    # Columns from other tools cannot hold an empty text, and it has nothing to score.
    gold, predicted = ([own for own in side if own.text] for side in (gold, predicted))
    for truth, guess in zip(gold, predicted, strict=False):
        if truth.text != guess.text:
            agreeing = takewhile(bool, map(str.__eq__, truth.text, guess.text))
            start = max(0, sum(agreeing) - 10)
            cause = (
                f"the text has {quoted(guess.text[start:])} where "
                f"{place(truth.path, truth.line)} has {quoted(truth.text[start:])}"
            )
            raise InputError(cause, _REMEDY, path=guess.path, line=guess.line)
    if extra := gold[len(predicted) :] or predicted[len(gold) :]:
        cause = f"the gold file has {len(gold)} texts and the predicted one {len(predicted)}"
        raise InputError(cause, _REMEDY, path=extra[0].path, line=extra[0].line)
    pairs = zip(gold, predicted, strict=True)
    guesses = [within_scope(guess, truth) for truth, guess in pairs if is_scorable(truth)]
    return scorable(gold, required=True), guesses
