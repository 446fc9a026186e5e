"""The file of `--patterns`: on each line a type, a tab and a regular expression."""

import re
from typing import TYPE_CHECKING

from latticener.cli.word_lists import FLAGS
from latticener.errors import InputError, encoding_set_by
from latticener.files import read_lines

if TYPE_CHECKING:
    from latticener.tagging.tagger import Tagger

_LINE = re.compile(r"([\w.-]+)\s+([^\t]+)")
_HEADER = re.compile(r"(?i)(?:type|label|类型|标签)\t(?:pattern|regexp?|正则(?:表达式)?|模式)")
# Excel saves a cell that holds a comma or a quote so.
_QUOTED_CELL = re.compile(r'"(?=.*[,"].*")(?:[^"]|"")*"')


def add_patterns(tagger: "Tagger", path: str, encoding: str | None) -> None:
    with encoding_set_by(FLAGS[0]):
        lines = [line.strip() for line in read_lines(path, encoding)]
    for number, line in enumerate(lines, 1):
        try:
            if line and not line.startswith("#") and not _HEADER.fullmatch(line):
                tagger.add_pattern(*_fields(line))
        except InputError as error:
            raise InputError(error.cause, error.remedy, path=path, line=number) from error


def _fields(line: str) -> tuple[str, str]:
    if not (fields := _LINE.fullmatch(line)):
        cause = "this is not a type, a tab and a regular expression"
        raise InputError(cause, "Write it as in ORDER\tDD\\d{10}, with \\t for a tab in the text")
    if _QUOTED_CELL.fullmatch(fields[2]):
        cause = "the quotes around this pattern may be a spreadsheet's, or a part of it"
        raise InputError(cause, 'Take them away, or write ["] for the first')
    return fields[2], fields[1]
