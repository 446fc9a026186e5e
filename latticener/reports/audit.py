"""The page of `audit`."""

from collections import Counter
from collections.abc import Sequence

from latticener import __version__
from latticener.data.scoring.breakdown import Kind
from latticener.reports.cases import MAX_LISTED, Case
from latticener.reports.pages import render_page
from latticener.reports.tables import MAX_TYPES
from latticener.tagging.explanation.colours import colours_of
from latticener.training.labelling.findings import Finding


def render_audit(findings: Sequence[Finding], data: str) -> str:
    """`data` is the name that it calls the files by."""
    listed, kinds = findings[: len(Kind) * MAX_LISTED], Counter(own.kind for own in findings)
    documents = {id(side): side for own in listed for side in (own.labelled, own.predicted)}
    labels = Counter(e.label for document in documents.values() for e in document.entities)
    return render_page(
        "latticener.reports",
        "audit.html",
        version=__version__,
        data=data,
        types=sorted(label for label, _ in labels.most_common(MAX_TYPES)),
        colours=colours_of(sorted(labels)),
        kinds={kind: kinds[kind] for kind in Kind},
        cases=list(map(_case, listed)),
    )


def _case(finding: Finding) -> Case:
    case = Case.of(finding.mistake, finding.labelled, finding.predicted)
    return case._replace(kind=finding.kind, place=f"{case.place}, score {finding.score:.2f}")
