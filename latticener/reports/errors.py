"""The error report: one page that needs no other file and no network."""

from collections import Counter
from collections.abc import Sequence

from latticener import __version__
from latticener.data.scoring.breakdown import Kind, find_mistakes
from latticener.data.scoring.spans import score
from latticener.document import Document
from latticener.model.calibration import calibration_error, outcomes
from latticener.reports import cases, charts, tables
from latticener.reports.pages import render_page
from latticener.tagging.explanation.colours import colours_of
from latticener.tagging.tagger import Tagger


def render_report(
    tagger: Tagger,
    gold: Sequence[Document],
    predicted: Sequence[Document],
    *,
    model: str,
    data: str,
) -> str:
    """The page's HTML. `model` and `data` are the names that it calls them by."""
    scores = score(gold, predicted)
    types = tables.commonest_types(scores)
    mistakes = find_mistakes(gold, predicted)
    kinds = Counter(mistake.kind for mistake in mistakes)
    confidences, correct = outcomes(gold, predicted)
    bins = tables.score_bins(confidences, correct)
    return render_page(
        "latticener.reports",
        "report.html",
        version=__version__,
        model=model,
        data=data,
        texts=len(gold),
        scores=scores,
        types=types,
        unknown_types=[label for label in types if label not in tagger.labels],
        colours=colours_of([*tagger.labels, *scores.labels]),
        by_type={label: scores.labels[label] for label in types},
        by_length=tables.by_length(gold, predicted),
        by_novelty=tables.by_novelty(tagger.model, gold, predicted),
        confusions=tables.confusions(scores, mistakes),
        spurious=tables.spurious_by_type(mistakes),
        calibration_error=calibration_error(confidences, correct, tables.SCORE_BINS),
        bins=bins,
        reliability=charts.reliability(bins),
        curves=charts.learning_curves(tagger.model.history),
        kinds={kind: kinds[kind] for kind in Kind},
        cases=cases.cases(tagger.model, gold, predicted, mistakes),
        max_listed=cases.MAX_LISTED,
    )
