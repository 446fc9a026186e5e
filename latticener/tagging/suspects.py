"""All that may be a name: the entities, the doubtful spans, and what a heading says is one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from latticener.document import Entity
from latticener.lexicon import Lexicon
from latticener.model.array_network import Loaded
from latticener.model.features.gazetteer import reach_of
from latticener.model.head.decoder import Scored
from latticener.ops.packing import Spans
from latticener.tagging.announced import announced
from latticener.tagging.names.short_forms import kind_of
from latticener.tagging.passage import read_passages
from latticener.tagging.pieces import Decoded
from latticener.tagging.repeats import are_ordinary
from latticener.text.windows import Window

# A character is doubtful from these odds of lying in an entity, against lying in none.
# The second is for places and bodies. scripts/score_redaction.py chose them on dev.
PERSON_ODDS, PLACE_ODDS = 0.03, 3.0
# What it costs to hide a part of an entity of another type, where ordinary text costs 1.
_COST_OF_OTHERS = 0.2
# An ordinary word, and what stands just before a name, need so many times those odds.
_ORDINARY, _BEFORE_NAME = 4, 30

_LETTERS = re.compile(r"[^\W_]+(?:[·. ][^\W_]+)*")
# Words that stand where a name might, in a form or at the foot of a table.
_NO_NAME = re.compile(
    "[合总小]计|备注|姓名|性别|民族|籍贯|年龄|学[历位校]|职[务称]|专业|单位|部门|身高|电话|手机|邮[箱编]|[地住]址"
    "|日期|待定|未知|暂无|作者|Author|政治面貌|护照号?|同上"
)
_SHORT_CELL = re.compile(r"(?<![^\t\n|])[^\t\n|]{2,12}(?![^\t\n|])")
_LONGEST_HEADING = 12


def find_suspects(model: Loaded, cells: Sequence[tuple[str, str]]) -> list[list[Entity]]:
    """For each text and its heading. A doubtful span has no score, and spans may overlap."""
    leads = [f"{own}：" if 0 < len(own) <= _LONGEST_HEADING else "" for _, own in cells]
    texts = [lead + text for lead, (text, _) in zip(leads, cells, strict=True)]
    suspects = []
    for (text, heading), lead, found in zip(cells, leads, _with_doubts(model, texts), strict=True):
        own = [_cut(entity, text, len(lead)) for entity in found if entity.end > len(lead)]
        own += _not_yet_found(model, list(announced(text, heading)), own)
        labels = (cell for cell in _SHORT_CELL.finditer(text) if _is_no_name(cell[0]))
        harmless = {at for label in labels for at in range(*label.span())}
        suspects.append([e for e in own if not harmless.issuperset(range(e.start, e.end))])
    return suspects


def is_ignored(model: Loaded, name: str) -> bool:
    ignored = model.rules.ignored
    return bool(ignored.shelves and reach_of(ignored, name)[0] == len(name))


def _with_doubts(model: Loaded, texts: Sequence[str]) -> list[list[Entity]]:
    doubts: list[dict[Window, list[Entity]]] = [{} for _ in texts]

    def find(decoded: Decoded) -> list[list[Entity]]:
        best = decoded.decoder.best()
        for piece, own in zip(decoded.pieces, _doubts(decoded, best.spans), strict=True):
            doubts[piece.number][piece.window] = own
        return decoded.entities(best)

    found = []
    for passage, own in zip(read_passages(model, texts, find), doubts, strict=True):
        best = passage.found()
        runs = _worth_hiding(list(chain(*own.values())), best, model.featuriser.lexicon)
        doubtful = [word for run in runs for word in _words(run)]
        suspects = sorted(best + doubtful, key=lambda entity: entity.span)
        found.append(passage.finished(suspects, today=None))
    return found


def _doubts(decoded: Decoded, best: Spans) -> list[list[Entity]]:
    """Each piece's runs of doubtful characters that the `best` spans leave out, cut by type.

    A run's score is how many times the least odds its likeliest character has.
    """
    wanted, chances = decoded.model.wanted, decoded.decoder.chances()
    kinds = map(kind_of, decoded.model.labels)
    odds = [PLACE_ODDS if kind in ("LOC", "ORG") else PERSON_ODDS for kind in kinds]
    costs = 1 - chances @ np.where(wanted, 1, 1 - _COST_OF_OTHERS)
    chances *= wanted
    times = (chances / odds).sum(axis=1) / np.maximum(costs, 1e-6)
    labels = np.where(times >= 1, chances.argmax(axis=1), -1)
    for start, end, _ in zip(*best.where(wanted[best.labels]), strict=True):
        labels[start:end] = -1
    cuts = np.union1d(np.flatnonzero(np.diff(labels)) + 1, decoded.decoder.offsets)
    runs = Spans(cuts[:-1], cuts[1:], labels[cuts[:-1]]).where(labels[cuts[:-1]] >= 0)
    scores = (times[start:end].max() for start, end in zip(runs.starts, runs.ends, strict=True))
    found = decoded.entities(Scored(runs, np.zeros(len(runs.starts))))
    return [[replace(run, score=next(scores)) for run in own] for own in found]


def _worth_hiding(runs: list[Entity], best: list[Entity], lexicon: Lexicon) -> Iterator[Entity]:
    """A name is seldom cut short at its start, so the 让 of 让来福 is no part of it."""
    starts, ordinary = {own.start for own in best}, are_ordinary([r.text for r in runs], lexicon)
    for run, is_word in zip(runs, ordinary, strict=True):
        needed = _BEFORE_NAME if run.end in starts else _ORDINARY if is_word and run.text[1:] else 1
        if (run.score or 0) >= needed:
            yield run


def _words(run: Entity) -> list[Entity]:
    """Punctuation gives nobody away, and a model of Chinese doubts any word of English."""
    return [
        Entity(run.start + word.start(), run.start + word.end(), run.label, word[0])
        for word in _LETTERS.finditer(run.text)
        if not word[0].isascii() or (word[0].istitle() and " " in word[0])
    ]


def _cut(entity: Entity, text: str, lead: int) -> Entity:
    start, end = max(entity.start - lead, 0), entity.end - lead
    return replace(entity, start=start, end=end, text=text[start:end]) if lead else entity


def _not_yet_found(model: Loaded, told: list[Entity], found: list[Entity]) -> list[Entity]:
    """Of what is announced. Where the model has found all of it, its types and spans stand."""
    covered = {at for own in found if told and own.score for at in range(own.start, own.end)}
    return [
        own
        for own in told
        if own.label not in model.hidden
        and any(char.isalnum() and at not in covered for at, char in enumerate(own.text, own.start))
        and not is_ignored(model, own.text)
        and not _is_no_name(own.text)
    ]


def _is_no_name(text: str) -> bool:
    return bool(_NO_NAME.fullmatch("".join(text.split())))
