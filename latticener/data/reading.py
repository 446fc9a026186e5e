"""Reading annotated files of any format, which is told from their content."""

import io
import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from latticener.config.data import ReadOptions, option
from latticener.data.discovery import annotated_files
from latticener.data.formats import parallel, partial_labels
from latticener.data.formats.brat import is_brat, read_brat
from latticener.data.formats.chip import looks_like_chip, read_chip
from latticener.data.formats.conll import looks_like_columns, read_columns
from latticener.data.formats.doccano import merge_files
from latticener.data.formats.inline import markup_of, read_inline
from latticener.data.formats.json_values import JsonRecord, as_record, json_values, looks_like_json
from latticener.data.formats.label_studio import is_task, read_tasks
from latticener.data.formats.peoples_daily import looks_like_word_tags, read_word_tags
from latticener.data.formats.span_json import read_spans
from latticener.data.formats.table import labelled_records
from latticener.data.formats.token_lists import is_token_list, read_token_lists
from latticener.data.formats.uie import is_prompt, read_prompts
from latticener.data.labels import relabelled, renames
from latticener.data.source import Source, UnlabelledError, log_flaws
from latticener.document import Document
from latticener.errors import InputError
from latticener.files import AnyPath, display_name, read_text
from latticener.files.flaws import Flaw

_NO_OPTIONS = ReadOptions()
_SAMPLE_RECORDS = 1000
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_JSON_LIKE = re.compile(r"""\s*+(?:\[\s*+)?\{\s*+['“"][^\n]*[:：]""")
_LINE_READERS = {"peoples-daily": read_word_tags, "inline": read_inline, "chip": read_chip}


def read_documents(
    paths: AnyPath | Iterable[AnyPath], options: ReadOptions = _NO_OPTIONS
) -> list[Document]:
    return [document for source in read_sources(paths, options) for document in source.documents]


def read_sources(
    paths: AnyPath | Iterable[AnyPath], options: ReadOptions, log: bool = True
) -> list[Source]:
    """Read files and folders that belong together, and log each kind of flaw in them."""
    given = [paths] if isinstance(paths, str | PathLike) else paths
    files = [file for path in given for file in annotated_files(path)]
    sources, unlabelled = read_files(files, options)
    # A member of a team may have labelled nothing.
    is_excused = options.skip_bad or any(source.format == "doccano" for source in sources)
    if unlabelled and not (sources and is_excused):
        raise unlabelled[0]
    for fault in unlabelled:
        sources[0].flaws.append(Flaw("skipped a file with no labels", str(fault.path)))
    merge_files(sources)
    for source in sources if log else ():
        log_flaws(source.flaws)
    return sources


def read_files(
    files: Sequence[AnyPath], options: ReadOptions
) -> tuple[list[Source], list[UnlabelledError]]:
    """Each file alone, or with the file of its sentences, and those that have no labels."""
    sources, unlabelled = [], []
    pairs = parallel.sentence_files(files, options.encoding)
    for file in files:
        if file in pairs:
            source = Source(str(file), options, "tokens", sentences=str(pairs[file]))
            read_token_lists(parallel.parallel_records(pairs[file], source), source)
            sources.append(_finished(source))
        elif file not in pairs.values():
            try:
                sources.append(read_source(file, options))
            except UnlabelledError as error:
                unlabelled.append(error)
    return sources, unlabelled


def read_source(path: AnyPath, options: ReadOptions = _NO_OPTIONS) -> Source:
    """Read one file or brat folder, and keep what was learned about it."""
    source = Source(display_name(path), options)
    if options.format == "brat" or is_brat(Path(path)):
        source.format = "brat"
        read_brat(Path(path), source)
        return _finished(source)
    if Path(path).suffix.lower() == ".xlsx":
        cause = "a workbook is read only as raw text"
        raise UnlabelledError(cause, "If it holds labels, save it as CSV UTF-8", path=path)
    return read_content(read_text(path, options.encoding), source)


def read_both_columns(path: AnyPath, options: ReadOptions) -> list[Source]:
    """The gold tags and the predicted ones, from conlleval's one file."""
    text, options = read_text(path, options.encoding), options.model_copy(update={"columns": None})
    sources = [Source(display_name(path), options, "conll") for _ in range(2)]
    for choice, source in enumerate(sources, -2):
        read_columns(text, source, choice)
    return list(map(_finished, sources))


def read_content(text: str, source: Source) -> Source:
    text = _CODE_FENCE.sub("", text) if text.startswith("```") else text  # A copy from a chat
    if parallel.holds_only_tags(text):
        cause = "it holds tags alone, and no file that was named with it has a token for each"
        raise source.error(None, cause, "Name the file of its sentences too, or their folder")
    source.format = source.options.format or _format_of(text)
    if source.format in _LINE_READERS:
        _LINE_READERS[source.format](text, source)
    elif source.format == "conll" and (source.options.format or source.options.columns):
        read_columns(text, source)
    elif not _is_json(text) and (records := labelled_records(text, source)):
        _read_records(records, source)
    elif source.format == "conll":
        read_columns(text, source)
    else:
        _read_records(_json_records(text, source), source)
    return _finished(source)


def _finished(source: Source) -> Source:
    """Refuse or report the records that could not be read, and settle the names of the types."""
    if faults := sorted(source.faults, key=lambda fault: (str(fault.path), fault.line or 0)):
        first, count = faults[0], f"{len(faults):,}"
        if not source.documents:
            raise first
        if not source.options.skip_bad:
            skipping = f"To go on without the bad records ({count}), give {option('skip_bad')}"
            remedy = f"{first.remedy.rstrip('.')}. {skipping}"
            raise InputError(first.cause, remedy, path=first.path, line=first.line) from first
        message = f"records skipped as bad: {count}. In the first, {first.cause}"
        source.flaws += [Flaw(message, str(fault.path), fault.line) for fault in faults]
    if not source.documents:
        cause = "there is no annotated text in it"
        raise UnlabelledError(cause, "Check that it is whole", path=source.path)
    source.documents = relabelled(source.documents, renames(source))
    return source


def _is_json(text: str) -> bool:
    """Faulty JSON too. `{` and `[` may be tokens, but not with a quote and a colon after them."""
    return looks_like_json(text) or bool(_JSON_LIKE.match(text))


def _format_of(text: str) -> str:
    if _is_json(text):
        return "jsonl"
    if looks_like_chip(text):
        return "chip"
    if looks_like_word_tags(text):
        return "peoples-daily"
    return "inline" if markup_of(text) and not looks_like_columns(text) else "conll"


def _json_records(text: str, source: Source) -> list[JsonRecord]:
    records = []
    for line, value in json_values(io.StringIO(text), source):
        with source.record():
            if value is None:
                source.warn(line, "skipped a record that is null")
            else:
                records.append((line, as_record(value, line, source)))
    return records


def _read_records(given: Sequence[JsonRecord], source: Source) -> None:
    records = []
    for line, record in given:
        with source.record():
            records.append((line, partial_labels.marked(record, line, source)))
    if source.format in ("jsonl", "conll"):
        sample = [record for _, record in records[:_SAMPLE_RECORDS]]
        if any(map(is_prompt, sample)):
            source.format = "uie"
        elif any(map(is_task, sample)):
            source.format = "label-studio"
        elif any(is_token_list(record, source) for record in sample):
            source.format = "tokens"
    readers = {"label-studio": read_tasks, "tokens": read_token_lists, "uie": read_prompts}
    readers.get(source.format, read_spans)(records, source)
    source.documents = list(map(partial_labels.unmarked, source.documents))
