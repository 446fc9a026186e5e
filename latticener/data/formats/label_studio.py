"""Label Studio's JSON and JSON_MIN exports. Only submitted annotations are gold."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from latticener.data.formats import keys
from latticener.data.formats.json_values import JsonRecord, whole_characters
from latticener.data.formats.offsets import RawDocument, RawSpan, place_spans
from latticener.data.formats.span_items import read_span
from latticener.data.source import Source, UnlabelledError, quoted

# The fields that JSON_MIN puts beside a task's own data.
_BOOKKEEPING = "annotator", "annotation_id", "created_at", "updated_at", "lead_time"
_ADDRESS = re.compile(
    r"/data/(?:upload|local-files)/.*|(?:s3|gs|azure-blob)://.*|http\S+\.txt(?:\?\S*)?"
)
_REIMPORT = "Import the texts themselves, show them with <Text>, and label and export them again"


class _Annotation(NamedTuple):
    spans: list[RawSpan]
    created_at: str
    is_ground_truth: bool = False


class _Task(NamedTuple):
    line: int
    text: str
    meta: dict[str, Any]
    annotations: list[_Annotation]


def is_task(record: dict[str, Any]) -> bool:
    is_flat = ("annotation_id" in record and "annotator" in record) or any(
        isinstance(region.get("labels"), list) for _, region in _flat_regions(record)
    )
    return is_flat or isinstance(record.get("data"), dict)


def task_data(task: dict[str, Any]) -> dict[str, Any]:
    """What the user imported, with the task's id unless that has its own."""
    return {key: task[key] for key in ("id", "meta") if key in task} | task["data"]


def read_tasks(records: Sequence[JsonRecord], source: Source) -> None:
    tasks: dict[object, _Task] = {}
    if any("annotation_id" in record for _, record in records):  # Then one with none is untouched.
        records = [(line, {"annotation_id": None} | record) for line, record in records]
    for index, (line, record) in enumerate(records):
        with source.record():
            is_full = isinstance(record.get("data"), dict)
            task = _full_task(record, line, source) if is_full else _flat_task(record, line, source)
            # JSON_MIN repeats a task for each of its annotations.
            identity = (str(record["id"]), task.text) if "id" in record and not is_full else index
            if tasks.setdefault(identity, task) is not task:
                tasks[identity].annotations.extend(task.annotations)
    raw_documents = []
    for line, text, meta, annotations in tasks.values():
        if annotations:
            raw_documents.append(
                RawDocument(text, _gold(annotations, line, source), line, False, meta)
            )
        else:
            source.warn(line, "skipped a task with no submitted annotation")
    if tasks and not raw_documents and not source.faults:
        cause = "no task has a submitted annotation; predictions and drafts are not gold"
        raise UnlabelledError(cause, "Submit the annotations, then export again", path=source.path)
    source.documents = place_spans(raw_documents, source)


def _gold(annotations: list[_Annotation], line: int, source: Source) -> list[RawSpan]:
    rivals = [one for one in annotations if one.is_ground_truth] or annotations
    if len({frozenset(span[:3] for span in one.spans) for one in rivals}) > 1:
        message = "a task's annotations disagree, so the newest was read. Mark one as ground truth"
        source.warn(line, message)
    return max(reversed(rivals), key=lambda one: one.created_at).spans


def _full_task(record: dict[str, Any], line: int, source: Source) -> _Task:
    annotations, targets = [], set()
    for annotation in _objects(record.get("annotations", record.get("completions")), line, source):
        if not (annotation.get("was_cancelled") or annotation.get("skipped")):
            results = _objects(annotation.get("result"), line, source)
            results = [result for result in results if _is_region(result.get("value"))]
            targets |= {str(result.get("to_name")) for result in results}
            spans = list(_spans([result["value"] for result in results], line, source))
            when, is_truth = str(annotation.get("created_at")), bool(annotation.get("ground_truth"))
            annotations.append(_Annotation(spans, when, is_truth))
    if len(targets) > 1:
        cause = f"the task has spans in several texts ({', '.join(sorted(targets))})"
        raise source.error(line, cause, "Export one text for each task")
    return _Task(
        line, *_text(task_data(record), min(targets, default=""), line, source), annotations
    )


def _flat_task(record: dict[str, Any], line: int, source: Source) -> _Task:
    regions = _flat_regions(record)
    spans = list(_spans([region for _, region in regions], line, source))
    is_annotated = spans or record.get("annotation_id", True) not in (None, "")
    data = keys.meta_of(record, *_BOOKKEEPING, *(control for control, _ in regions))
    annotations = [_Annotation(spans, str(record.get("created_at")))] if is_annotated else []
    return _Task(line, *_text(data, "", line, source), annotations)


def _flat_regions(record: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """JSON_MIN files them under the name of the labelling control, which can be anything."""
    lists = ((key, value) for key, value in record.items() if isinstance(value, list))
    return [(control, item) for control, items in lists for item in items if _is_region(item)]


def _is_region(value: Any) -> bool:
    return isinstance(value, dict) and "start" in value


def _spans(regions: list[dict[str, Any]], line: int, source: Source) -> Iterator[RawSpan]:
    """A region may have several results. Its taxonomy is its type only where it has no label."""
    labelled = [(region["start"], region.get("end")) for region in regions if region.get("labels")]
    for region in regions:
        if "startOffset" in region:
            cause = "the project shows HTML or paragraphs, so its offsets are not places in a text"
            raise source.error(line, cause, _REIMPORT)
        if region.get("labels"):
            yield from read_span(region, "", line, source)
        elif (region["start"], region.get("end")) not in labelled:
            match region.get("taxonomy"):
                case [[*levels], *_]:
                    source.warn(line, "a taxonomy's levels were joined with dots, as in LOC.CITY")
                    typed = region | {"labels": ".".join(map(str, levels))}
                    yield from read_span(typed, "", line, source)
                case _:
                    source.warn(line, "skipped a region that has no label")


def _text(
    data: dict[str, Any], target: str, line: int, source: Source
) -> tuple[str, dict[str, Any]]:
    texts = {key: value for key, value in data.items() if isinstance(value, str) and key != "id"}
    key, text = next(keys.find_all(texts, "text", str, source), ("", None))
    if target in texts and "text" not in source.options.keys:
        key, text = target, texts[target]
    elif text is None and len(texts) == 1:
        [(key, text)] = texts.items()
    if text is None:
        raise keys.missing(data, "text", line, source)
    if _ADDRESS.fullmatch(text):
        cause = f"the task holds the address {quoted(text)}, and not the text that is there"
        raise source.error(line, cause, f"Put that file's text in its place, under {key!r}")
    return whole_characters(text, line, source), keys.meta_of(data, key)


def _objects(value: Any, line: int, source: Source) -> list[dict[str, Any]]:
    if value is None or (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        return value or []
    cause = "a task's annotations are not a list of objects with results"
    raise source.error(line, cause, "Export the project from Label Studio as JSON")
