"""JSON records of tokens and their tags, as Hugging Face datasets are saved."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from latticener.corpus import keys
from latticener.corpus.json_values import JsonRecord, whole_characters
from latticener.corpus.source import Source, quoted
from latticener.corpus.tagged import TaggedSentences, have_position_digits, without_position
from latticener.text.schemes import OUTSIDE, Tag, parse_tag

_SAMPLE_RECORDS = 200


def is_token_list(record: dict[str, Any], source: Source) -> bool:
    tags = keys.find(record, "tags", list, source)
    if not tags or any(isinstance(tag, list | dict) for tag in tags):
        return False
    if keys.find(record, "tokens", list, source) is not None:
        return True
    # Beside a plain text, a list of words may be the classes of the whole text.
    has_spans = any(
        isinstance(found[0], list | dict)
        for found in keys.find_all(record, "entities", list, source)
        if found
    )
    return not has_spans and all(type(tag) is int or parse_tag(str(tag)) for tag in tags)


def read_token_lists(records: Sequence[JsonRecord], source: Source) -> None:
    pairs = [(line, *_tokens_and_tags(record, line, source)) for line, record in records]
    sample = pairs[:_SAMPLE_RECORDS]
    sentences = TaggedSentences(source, (tag for _, _, tags in sample for tag in tags))
    positioned = have_position_digits([token for _, tokens, _ in sample for token in tokens])
    parse = cache(sentences.parse)
    for line, tokens, texts in pairs:
        tags: list[Tag | None] = list(map(parse, texts))
        if None in tags:
            raise sentences.bad_tag(texts[tags.index(None)], line)
        sentences.add(
            list(map(without_position, tokens)) if positioned else tokens,
            [tag or OUTSIDE for tag in tags],
            [line] * max(1, len(tokens)),
        )
    sentences.finish()


def _tokens_and_tags(
    record: dict[str, Any], line: int, source: Source
) -> tuple[list[str], list[str]]:
    tags = keys.find(record, "tags", list, source)
    tokens = keys.find(record, "tokens", list, source)
    if tokens is None and (text := keys.find(record, "tokens", str, source)) is not None:
        tokens = list(text) if len(text) == len(tags or ()) else text.split(" ")
    if tokens is None or tags is None:
        raise keys.missing(record, "tokens" if tokens is None else "tags", line, source)
    if len(tokens) != len(tags):
        cause = f"there are {len(tokens)} tokens and {len(tags)} tags"
        raise source.error(line, cause, "Give each token one tag")
    for token in tokens:
        if type(token) not in (str, int):
            raise source.error(line, f"the token {quoted(token)} is not text", "Correct it")
    return (
        [whole_characters(str(token), line, source) for token in tokens],
        [str(tag).strip() for tag in tags],
    )
