"""A report as text for a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import indent

from latticener.data.inspection.report import Place, Report
from latticener.data.scoring.spans import aligned
from latticener.data.source import place, quoted

_EXAMPLES = 5


def render(report: Report) -> str:
    sections = {
        "Files": _files(report),
        "Entities": _entities(report),
        "Problems": list(_problems(report)) or ["none found"],
        "Strings with several types": _conflicts(report),
        "Next": [f"- {step}" for step in report.next_steps],
    }
    bodies = {title: "\n".join(lines) for title, lines in sections.items()}
    return "\n\n".join(f"{title}\n{indent(body, '  ')}" for title, body in bodies.items() if body)


def _files(report: Report) -> Iterator[str]:
    for file in report.files:
        scheme = f", {file.scheme.upper()} tags" if file.scheme else ""
        lengths = "{min:,} to {max:,} long, median {median:,}".format_map(file.lengths)
        yield f"{file.path}: {file.split}, {file.format}{scheme}"
        yield f"  {file.sentences:,} sentences, {file.characters:,} characters; {lengths}"


def _entities(report: Report) -> Iterator[str]:
    splits = list(dict.fromkeys(file.split for file in report.files))

    def row(name: str, labels: Sequence[str], share: float) -> list[str]:
        counts = dict.fromkeys(splits, 0)
        for file in report.files:
            counts[file.split] += sum(file.labels.get(label, 0) for label in labels)
        return [name, *(f"{count:,}" for count in counts.values()), f"{share:.1%}"]

    shares = report.lexicon.labels
    rows = [row(label, [label], share) for label, share in shares.items()]
    overall = row("overall", list(shares), report.lexicon.share)
    yield aligned([["type", *splits, "in lexicon"], *rows, overall])


def _problems(report: Report) -> Iterator[str]:
    for problem in report.problems:
        yield f"{problem.message} ({len(problem.places):,})"
        yield from _places(problem.places)
    if report.missing_from_train:
        yield f"types missing from train: {', '.join(report.missing_from_train)}"
    for shared in report.shared:
        yield f"sentences shared with {shared.also_in} ({shared.sentences:,})"
        yield from _places(shared.places)


def _places(places: Sequence[Place]) -> Iterator[str]:
    lines: dict[str | None, list[int]] = defaultdict(list)
    for one in places:
        lines[one.path] += [one.line] if one.line else []
    for path, numbers in list(lines.items())[:_EXAMPLES]:
        listed = ", ".join(f"line {number}" for number in numbers[:_EXAMPLES])
        yield f"  {path}{', ' if numbers else ''}{listed}{_more(len(numbers))}"
    if len(lines) > _EXAMPLES:
        yield f" {_more(len(lines))} files"


def _conflicts(report: Report) -> Iterator[str]:
    for conflict in report.conflicts[:_EXAMPLES]:
        counts = ", ".join(f"{label} {count:,}" for label, count in conflict.labels.items())
        rarest = list(conflict.labels)[-1]
        where = place(conflict.places[rarest].path, conflict.places[rarest].line)
        yield f"{quoted(conflict.text)}: {counts} ({rarest} in {where})"
    if len(report.conflicts) > _EXAMPLES:
        yield f"{_more(len(report.conflicts)).strip()}; --json lists them all"


def _more(count: int) -> str:
    return f" and {count - _EXAMPLES:,} more" if count > _EXAMPLES else ""
