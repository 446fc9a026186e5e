"""JSON records of tokens and their tags, as Hugging Face datasets are saved."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

from latticener.data.formats import keys
from latticener.data.formats.json_values import JsonRecord, whole_characters
from latticener.data.formats.table import TAG_GAP
from latticener.data.formats.tagged import TaggedSentences, have_position_digits, without_position
from latticener.data.source import Source, quoted
from latticener.text.schemes import OUTSIDE, Tag, parse_tag

_SAMPLE_RECORDS = 200


def is_token_list(record: dict[str, Any], source: Source) -> bool:
    key, tags = _tags(record, source)
    if not tags or any(isinstance(tag, list | dict) for tag in tags):
        return False
    if keys.find(record, "tokens", list, source) is not None and not isinstance(
        record.get(key), str
    ):
        return True
    # Beside a plain text, a list of words may be the classes of the whole text.
    lists = (found for _, found in keys.find_all(record, "entities", list, source) if found)
    has_spans = any(isinstance(found[0], list | dict) for found in lists)
    return not has_spans and all(type(tag) is int or parse_tag(str(tag)) for tag in tags)


def read_token_lists(records: Sequence[JsonRecord], source: Source) -> None:
    rows = []
    for line, record in records:
        with source.record():
            if _tags(record, source)[1] is None and keys.find(record, "tokens", object, source):
                source.warn(line, "skipped a record that was never labelled: it has no tags")
            else:
                rows.append((line, *_tokens_and_tags(record, line, source)))
    sample = rows[:_SAMPLE_RECORDS]
    sentences = TaggedSentences(source, (tag for _, _, tags, _ in sample for tag in tags))
    positioned = have_position_digits([token for _, tokens, _, _ in sample for token in tokens])
    parse = cache(sentences.parse)
    for line, tokens, texts, meta in rows:
        tags: list[Tag | None] = list(map(parse, texts))
        if None in tags:
            source.faults.append(sentences.bad_tag(texts[tags.index(None)], line))
            continue
        tokens = list(map(without_position, tokens)) if positioned else tokens
        sentences.add(tokens, [tag or OUTSIDE for tag in tags], [line] * max(1, len(tokens)), meta)
    sentences.finish()


def _tags(record: dict[str, Any], source: Source) -> tuple[str, list[Any] | None]:
    for key, tags in keys.find_all(record, "tags", list, source):
        return key, tags
    key, joined = next(keys.find_all(record, "tags", str, source), ("", ""))
    return key, TAG_GAP.split(joined.strip()) if joined else None


def _tokens_and_tags(
    record: dict[str, Any], line: int, source: Source
) -> tuple[list[str], list[str], dict[str, Any]]:
    tags_key, tags = _tags(record, source)
    found = chain(*(keys.find_all(record, "tokens", kind, source) for kind in (list, str)))
    key, tokens = next(found, ("", None))
    if tokens is None or tags is None:
        raise keys.missing(record, "tokens" if tokens is None else "tags", line, source)
    if isinstance(tokens, str):
        gap = "\x02" if "\x02" in tokens else " "
        tokens = list(tokens) if len(tokens) == len(tags) else tokens.split(gap)
    if len(tokens) != len(tags):
        cause = f"there are {len(tokens)} tokens and {len(tags)} tags"
        raise source.error(line, cause, "Give each token one tag")
    for token in tokens:
        if type(token) not in (str, int):
            raise source.error(line, f"the token {quoted(token)} is not text", "Correct it")
    whole = [whole_characters(str(token), line, source) for token in tokens]
    meta = keys.meta_of(record, key, tags_key, "text")
    return whole, [str(tag).strip() for tag in tags], meta
