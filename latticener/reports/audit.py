"""The page of `audit`."""

import json
from collections import Counter
from hashlib import sha256
from typing import Any

from latticener import __version__
from latticener.data.places import entities_within
from latticener.data.scoring.breakdown import Kind
from latticener.document import Document
from latticener.reports.cases import MAX_LISTED, Case, shown_for
from latticener.reports.pages import render_page
from latticener.reports.tables import MAX_TYPES
from latticener.tagging.explanation.colours import colours_of
from latticener.training.labelling.findings import Audit, Finding


def render_audit(audit: Audit, data: str) -> str:
    """`data` is the name that it calls the files by."""
    listed = audit.findings[: len(Kind) * MAX_LISTED]
    kinds = Counter(own.kind for own in audit.findings)
    documents = {id(own.place.document): own.place.document for own in listed}
    types = Counter(e.label for own in listed for e in own.given + own.suggested)
    others = {e.label for document in documents.values() for e in document.entities}
    texts = {own.text: _digest(own.text) for own in documents.values()}
    return render_page(
        "latticener.reports",
        "audit.html",
        version=__version__,
        data=data,
        warning=audit.warning,
        types=sorted(label for label, _ in types.most_common(MAX_TYPES)),
        colours=colours_of(sorted(others.union(types))),
        kinds={kind: kinds[kind] for kind in Kind},
        cases=list(map(_case, listed)),
        texts={digest: text for text, digest in texts.items()},
        findings=[_embedded(audit, own, texts[own.place.document.text]) for own in listed],
    )


def _case(finding: Finding) -> Case:
    document, both = finding.place.document, finding.given + finding.suggested
    near = entities_within(document, shown_for(both, document.text))
    entities = {e.span: e for e in (*near, *finding.suggested) if e not in finding.given}
    corrected = Document(document.text, tuple(entities[span] for span in sorted(entities)))
    case = Case.of(finding.kind, finding.place, both, corrected)
    return case._replace(place=f"{case.place}, score {finding.score:.2f}")


def _embedded(audit: Audit, finding: Finding, digest: str) -> dict[str, Any]:
    """Its record, with its text's `digest` for the text, and a key that a later audit shares."""
    record = audit.record(finding) | {"text": digest}
    record.pop("meta", None)  # `correct` has it from the data, and a browser rounds long numbers.
    spans = ([entity.span for entity in side] for side in (finding.given, finding.suggested))
    return {"key": _digest([digest, finding.repeat, *spans]), "record": record}


def _digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:16]
