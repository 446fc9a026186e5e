"""All that may be a name: the entities, the doubtful spans, and what a heading says is one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from latticener.document import Entity
from latticener.model.array_network import Loaded
from latticener.model.features.gazetteer import reach_of
from latticener.model.head.decoder import Scored
from latticener.ops.packing import Spans
from latticener.tagging.names.short_forms import kind_of
from latticener.tagging.passage import read_passages
from latticener.tagging.pieces import Decoded
from latticener.text.windows import Window

# A character is doubtful from these odds of lying in an entity, against lying in none.
# The second is for places and bodies. scripts/score_redaction.py chose them on dev.
PERSON_ODDS, PLACE_ODDS = 0.03, 3.0
# What it costs to hide a part of an entity of another type, where ordinary text costs 1.
_COST_OF_OTHERS = 0.2

_LETTERS = re.compile(r"[^\W_]+(?:[·. ][^\W_]+)*")
_HAN = "\u3400-\u9fff"
_SHORT_NAME = rf"(?<![{_HAN}（(])[{_HAN}](?:[ \u3000]*[{_HAN}]){{1,2}}(?![{_HAN}])"
_NUMBER, _ANY = r"^\+?\d[\d -]{5,}[\dxX]$", r"^\S.{,80}$"
# For each type, the headings that announce it, and what it looks like in a cell under one.
_ANNOUNCED = [
    ("PER", ".*姓名|名字|(?:联系|负责|经办|收件|收货|申请|当事)人", _SHORT_NAME),
    ("PER", "author", _ANY),
    ("ORG", "company", _ANY),
    ("URL", "link", r"^.*[/\\:.].*$"),
    ("URL", ".*", r"^(?:file:|[A-Z]:[/\\]|\\\\|/Users/)[^\n，。]*$"),  # A path names its user.
    ("PHONE", ".*(?:电话|手机)(?:号码?)?|(?:tele)?phone|mobile|tel", _NUMBER),
    ("ID_CARD", ".*(?:身份证|证件)(?:号码?)?", _NUMBER),
    ("BANK_CARD", ".*卡号|银行[账帐]号", _NUMBER),
]
# Words that stand where a name might, in a form or at the foot of a table.
_NO_NAME = re.compile(
    "[合总小]计|备注|姓名|性别|民族|籍贯|年龄|学[历位校]|职[务称]|专业|单位|部门|身高|电话|手机|邮[箱编]|[地住]址"
    "|日期|待定|未知|暂无|作者|Author"
)
_LONGEST_HEADING = 12


def find_suspects(model: Loaded, cells: Sequence[tuple[str, str]]) -> list[list[Entity]]:
    """For each text and its heading. A doubtful span has no score, and spans may overlap."""
    leads = [f"{own}：" if 0 < len(own) <= _LONGEST_HEADING else "" for _, own in cells]
    texts = [lead + text for lead, (text, _) in zip(leads, cells, strict=True)]
    suspects = []
    for (text, heading), lead, found in zip(cells, leads, _with_doubts(model, texts), strict=True):
        own = [_cut(entity, text, len(lead)) for entity in found if entity.end > len(lead)]
        suspects.append([] if _is_no_name(text) else [*own, *_announced(model, text, heading, own)])
    return suspects


def _with_doubts(model: Loaded, texts: Sequence[str]) -> list[list[Entity]]:
    doubts: list[dict[Window, list[Entity]]] = [{} for _ in texts]

    def find(decoded: Decoded) -> list[list[Entity]]:
        best = decoded.decoder.best()
        for piece, own in zip(decoded.pieces, _doubts(decoded, best.spans), strict=True):
            doubts[piece.number][piece.window] = own
        return decoded.entities(best)

    found = []
    for passage, own in zip(read_passages(model, texts, find), doubts, strict=True):
        doubtful = [word for window in own.values() for run in window for word in _words(run)]
        suspects = sorted(passage.found() + doubtful, key=lambda entity: entity.span)
        found.append(passage.finished(suspects, today=None))
    return found


def _doubts(decoded: Decoded, best: Spans) -> list[list[Entity]]:
    """Each piece's runs of doubtful characters that the `best` spans leave out, cut by type."""
    wanted, chances = decoded.model.wanted, decoded.decoder.chances()
    kinds = map(kind_of, decoded.model.labels)
    odds = [PLACE_ODDS if kind in ("LOC", "ORG") else PERSON_ODDS for kind in kinds]
    costs = 1 - chances @ np.where(wanted, 1, 1 - _COST_OF_OTHERS)
    chances *= wanted
    labels = np.where((chances / odds).sum(axis=1) >= costs, chances.argmax(axis=1), -1)
    for start, end, _ in zip(*best.where(wanted[best.labels]), strict=True):
        labels[start:end] = -1
    cuts = np.union1d(np.flatnonzero(np.diff(labels)) + 1, decoded.decoder.offsets)
    runs = Spans(cuts[:-1], cuts[1:], labels[cuts[:-1]]).where(labels[cuts[:-1]] >= 0)
    return decoded.entities(Scored(runs, np.zeros(len(runs.starts))))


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


def _announced(model: Loaded, text: str, heading: str, found: list[Entity]) -> Iterator[Entity]:
    """Where the model has found the same span, its type stands."""
    shift, ignored = len(text) - len(text.lstrip()), model.rules.ignored
    known, heading = {e.text for e in found if e.score}, "".join(heading.lower().split())
    for label, headings, shape in _ANNOUNCED:
        if label not in model.hidden and re.fullmatch(headings, heading):
            for match in re.finditer(shape, text.strip()):
                is_ignored = ignored.shelves and reach_of(ignored, match[0])[0] == len(match[0])
                if not (is_ignored or match[0] in known or _is_no_name(match[0])):
                    yield Entity(shift + match.start(), shift + match.end(), label, match[0], 1.0)


def _is_no_name(text: str) -> bool:
    return bool(_NO_NAME.fullmatch("".join(text.split())))
