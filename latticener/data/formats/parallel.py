"""A file of sentences and a file of their tags, line for line."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice

from latticener.data.formats.json_values import JsonRecord
from latticener.data.source import Source
from latticener.errors import InputError
from latticener.files import AnyPath, read_lines
from latticener.text.schemes import parse_tag

_PIECE = re.compile(r"[^ \t\x02\n]+")  # U+3000 is a token.
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 20, 100_000

_Lines = list[tuple[int, list[str]]]


def holds_only_tags(text: str) -> bool:
    top = _pieces(text[:_SAMPLE_CHARACTERS].split("\n"), _SAMPLE_LINES)
    return len(top) > 1 and _are_tags(top)


def sentence_files(files: Sequence[AnyPath], encoding: str | None) -> dict[AnyPath, AnyPath]:
    """For each file of tags, the other file whose first lines are as long as its own."""
    tops = {}
    for file in filter(os.path.isfile, files if files[1:] else ()):
        with suppress(InputError):  # Its own reader will say what is wrong.
            tops[file] = _pieces(read_lines(file, encoding), _SAMPLE_LINES)
    tagged, pairs = [file for file in tops if _are_tags(tops[file])], {}
    texts = {file: top for file, top in tops.items() if file not in tagged}
    for file in tagged:
        lengths = [len(tags) for _, tags in tops[file]]
        fits = {other: _agreement(top, lengths) for other, top in texts.items()}
        if 2 * (best := max(fits.values(), default=0)) > len(lengths):
            alike = [other for other in fits if fits[other] == best]
            pairs[file] = max(alike, key=lambda own: _likeness(own, file))
    return pairs


def parallel_records(sentences: AnyPath, source: Source) -> list[JsonRecord]:
    """As token lists, with the lines of the file of tags."""
    texts, tagged = (
        _pieces(read_lines(path, source.options.encoding)) for path in (sentences, source.path)
    )
    if len(texts) != len(tagged):
        cause = f"it has {len(tagged):,} lines of tags, and {sentences} has {len(texts):,} of text"
        raise source.error(None, cause, "Give each sentence one line in each file")
    return [
        (line, {"tokens": _tokens(pieces, len(tags)), "tags": tags})
        for (_, pieces), (line, tags) in zip(texts, tagged, strict=True)
    ]


def _pieces(lines: Iterable[str], limit: int | None = None) -> _Lines:
    split = enumerate(map(_PIECE.findall, lines), 1)
    return list(islice(((number, pieces) for number, pieces in split if pieces), limit))


def _are_tags(top: _Lines) -> bool:
    """Short rows may be a list of the tags that there are, or columns whose token is O."""
    return any(row[3:] for _, row in top) and all(parse_tag(tag) for _, row in top for tag in row)


def _agreement(top: _Lines, lengths: list[int]) -> int:
    rows = zip(top, lengths, strict=False)
    return sum(len(_tokens(pieces, length)) == length for (_, pieces), length in rows)


def _likeness(one: AnyPath, other: AnyPath) -> float:
    return SequenceMatcher(None, str(one), str(other)).ratio()


def _tokens(pieces: list[str], tags: int) -> list[str]:
    """A sentence may be written whole, with a tag for each character."""
    whole = " ".join(pieces)
    return list(whole) if len(whole) == tags else pieces
