"""Word-list lines that are no table's rows, where a field may be the end of a name: `Model 3`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from latticener.config.lexicon import Column
from latticener.lexicon.fields import PARTS_OF_SPEECH, Fields, IsTag, Question, is_number

_GAP = r"\s,;|:/，；："
_LAST_PIECE = re.compile(rf"(.*?[^{_GAP}])([{_GAP}]++)(\d{{1,3}}(?:,\d{{3}})+|[^{_GAP}]++)")
_LAST_NUMBER = re.compile(rf"[{_GAP}]\d+$")
_RARER_TAGS = re.compile(r"(\s[a-z]+\s+\d+)(?:\s+[a-z]+\s+\d+)+$")  # HanLP's `希望 v 386 n 96`
_TAG_SHAPE = re.compile(r"[^\W\d][^\s\d]*[^\s\d.]")
_ENDS_NAME = re.compile(
    "(?:[大中小][学學]|[学學医醫法]院|公司|集[团團]|[银銀]行|中心|科技|[省市县縣区區])"
)
_MOST_NUMBERED_NAMES = 50  # In a longer list, numbers on every line are no models' names.


def line_reader(
    sample: Sequence[str], is_tag: IsTag, ask: Question, has_label: bool
) -> Callable[[str], Fields]:
    """Settle, for the list as a whole, whether its lines end in tags and in counts."""
    read = partial(peel, is_tag=is_tag, tagged=_has_tags(sample, is_tag, ask, has_label))
    return partial(read, counted=_has_counts(sample, read, ask))


def peel(line: str, is_tag: IsTag, tagged: bool = False, counted: bool = False) -> Fields:
    """Take a tag and a count off the end of a line.

    Only in a `tagged` list may a tag be the user's own, and only in a `counted` one is a number
    after a blank a count.
    """
    if line.isalnum() or len(line) > 1000:
        return Fields(line)
    word, count, tag = _RARER_TAGS.sub(r"\1", line) if counted else line, "", ""
    while last := _LAST_PIECE.fullmatch(word):
        rest, gap, piece = last.groups()
        follows_chinese = _ends_in_chinese(rest)
        is_count = counted if gap.isspace() else tag or (gap in ",;|，；" and follows_chinese)
        # After a Latin word, `c` and `Oak` are more of the name.
        is_code = _ends_in_chinese(piece) or (piece.isupper() and len(piece) > 1)
        stands_out = follows_chinese or is_code or _LAST_NUMBER.search(rest)
        is_known = is_tag(piece) and (stands_out or tagged or count)
        is_own = tagged and stands_out and not count and _TAG_SHAPE.fullmatch(piece)
        if not count and is_count and is_number(piece):
            word, count = rest, piece
        elif not tag and (is_known or is_own):
            word, tag = rest, piece
        else:
            break
    return Fields(word if count or tag else line, count, tag)


def as_told(columns: Sequence[Column | None], line: str) -> Fields:
    """Take the columns from both ends, so that the word may hold spaces."""
    pieces, at = line.split(), columns.index("word")
    ends = [(0, column) for column in columns[:at]] + [(-1, column) for column in columns[:at:-1]]
    found = {
        column: pieces.pop(end)
        for end, column in ends
        if pieces[1:] and (column in ("skip", None) or is_number(pieces[end]) == (column != "tag"))
    }
    word = " ".join(pieces) if found else line
    return Fields(word, found.get("frequency", ""), found.get("tag", ""))


def _has_tags(sample: Sequence[str], is_tag: IsTag, ask: Question, has_label: bool) -> bool:
    """Whether most lines end in a tag that is known, or that repeats."""
    tags = [peel(line, is_tag, tagged=True).tag for line in sample]
    uses = Counter(filter(None, tags))
    likely = [
        (line, tag) for line, tag in zip(sample, tags, strict=True) if uses[tag] > 1 or is_tag(tag)
    ]
    if 2 * len(likely) > len(sample):
        # Names end in `Pro` or 大学, and a list that is given a type seldom has its own.
        doubtful = [
            line
            for line, tag in likely
            if not peel(line, is_tag).tag
            and (tag.istitle() or _ENDS_NAME.fullmatch(tag) or (has_label and not is_tag(tag)))
        ]
        if 2 * len(doubtful) <= len(likely):
            return True
        raise ask(doubtful[0], "word", "word,frequency,tag")
    if sample and all(tags) and all(line.split()[1:] for line in sample):
        raise ask(sample[0], "word", "word,frequency,tag")
    return False


def _has_counts(sample: Sequence[str], read: Callable[..., Fields], ask: Question) -> bool:
    numbered = [(line, own) for line in sample if (own := read(line, counted=True)).frequency]
    if any(own.tag in PARTS_OF_SPEECH for _, own in numbered):
        return True  # This is jieba's format or HanLP's.
    doubtful = [(line, own) for line, own in numbered if not read(line).frequency]
    after_chinese = [(line, own) for line, own in doubtful if _ends_in_chinese(own.word)]
    is_column = len(sample) > 1 and len(doubtful) >= 0.95 * len(sample)
    # A word has one count, but a brand has many models.
    words = {own.word for _, own in doubtful}
    if is_column and len(words) > max(_MOST_NUMBERED_NAMES, 0.8 * len(doubtful)):
        return True
    if not (is_column or after_chinese):
        return False
    line, first = (after_chinese or doubtful)[0]
    tag = ",tag" * bool(first.tag)
    raise ask(line, f"word{tag}", f"word,frequency{tag}")


def _ends_in_chinese(text: str) -> bool:
    return text[-1] >= "\u2e80"
