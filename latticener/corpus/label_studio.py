"""Label Studio's JSON and JSON_MIN exports. Only submitted annotations are gold."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from latticener.corpus import keys
from latticener.corpus.json_values import JsonRecord, whole_characters
from latticener.corpus.offsets import RawDocument, RawSpan, place_spans
from latticener.corpus.source import Source
from latticener.corpus.span_json import read_span

# The fields that JSON_MIN puts beside a task's own data.
_BOOKKEEPING = frozenset({"id", "annotator", "annotation_id", "created_at", "updated_at"})


class _Annotation(NamedTuple):
    spans: list[RawSpan]
    created_at: str
    is_ground_truth: bool = False


class _Task(NamedTuple):
    line: int
    text: str
    annotations: list[_Annotation]


def is_task(record: dict[str, Any]) -> bool:
    is_flat = ("annotation_id" in record and "annotator" in record) or any(
        isinstance(region.get("labels"), list) for region in _flat_regions(record)
    )
    return is_flat or isinstance(record.get("data"), dict)


def read_tasks(records: Sequence[JsonRecord], source: Source) -> None:
    tasks: dict[object, _Task] = {}
    for index, (line, record) in enumerate(records):
        is_full = isinstance(record.get("data"), dict)
        task = _full_task(record, line, source) if is_full else _flat_task(record, line, source)
        # JSON_MIN repeats a task for each of its annotations.
        identity = (str(record["id"]), task.text) if "id" in record and not is_full else index
        if tasks.setdefault(identity, task) is not task:
            tasks[identity].annotations.extend(task.annotations)
    raw_documents = []
    for task in tasks.values():
        if task.annotations:
            raw_documents.append(RawDocument(task.text, _gold(task, source), task.line, False))
        else:
            source.warn(task.line, "skipped a task with no submitted annotation")
    if tasks and not raw_documents:
        cause = "no task has a submitted annotation; predictions and drafts are not gold"
        raise source.error(None, cause, "Submit the annotations, then export again")
    source.documents = place_spans(raw_documents, source)


def _gold(task: _Task, source: Source) -> list[RawSpan]:
    rivals = [one for one in task.annotations if one.is_ground_truth] or task.annotations
    if len({frozenset(span[:3] for span in one.spans) for one in rivals}) > 1:
        message = "a task's annotations disagree, so the newest was read. Mark one as ground truth"
        source.warn(task.line, message)
    return max(reversed(rivals), key=lambda one: one.created_at).spans


def _full_task(record: dict[str, Any], line: int, source: Source) -> _Task:
    annotations, targets = [], []
    for annotation in _objects(record.get("annotations", record.get("completions")), line, source):
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            continue
        spans: list[RawSpan] = []
        for result in _objects(annotation.get("result"), line, source):
            value = result.get("value")
            if isinstance(value, dict) and value.get("labels"):
                spans += read_span(value, line, source)
                targets.append(str(result.get("to_name")))
        is_ground_truth = bool(annotation.get("ground_truth"))
        annotations.append(_Annotation(spans, str(annotation.get("created_at")), is_ground_truth))
    if len(set(targets)) > 1:
        cause = f"the task has spans in several texts ({', '.join(sorted(set(targets)))})"
        raise source.error(line, cause, "Export one text for each task")
    return _Task(line, _text(record["data"], targets, line, source), annotations)


def _flat_task(record: dict[str, Any], line: int, source: Source) -> _Task:
    regions = [region for region in _flat_regions(record) if region.get("labels")]
    spans = [span for region in regions for span in read_span(region, line, source)]
    is_annotated = spans or record.get("annotation_id", True) not in (None, "")
    data = {key: value for key, value in record.items() if key not in _BOOKKEEPING}
    annotations = [_Annotation(spans, str(record.get("created_at")))] if is_annotated else []
    return _Task(line, _text(data, [], line, source), annotations)


def _flat_regions(record: dict[str, Any]) -> list[dict[str, Any]]:
    """JSON_MIN files them under the name of the labelling control, which can be anything."""
    lists = (value for value in record.values() if isinstance(value, list))
    return [item for items in lists for item in items if isinstance(item, dict) and "start" in item]


def _text(data: dict[str, Any], targets: Sequence[str], line: int, source: Source) -> str:
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    text = keys.find(texts, "text", str, source)
    if targets and targets[0] in texts and "text" not in source.options.keys:
        text = texts[targets[0]]
    elif text is None and len(texts) == 1:
        [text] = texts.values()
    if text is None:
        raise keys.missing(data, "text", line, source)
    return whole_characters(text, line, source)


def _objects(value: Any, line: int, source: Source) -> list[dict[str, Any]]:
    if value is None or (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        return value or []
    cause = "a task's annotations are not a list of objects with results"
    raise source.error(line, cause, "Export the project from Label Studio as JSON")
