"""What to do about a report's findings, most urgent first."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from latticener.config.data import ReadOptions
from latticener.data.inspection.report import Report

_FEW_EXAMPLES = 50
_LOW_COVERAGE = 0.2


def next_steps(report: Report, options: ReadOptions) -> Iterator[str]:
    if not report.lexicon.entities:
        yield "No entities were found. Label the text, or name them with --columns or --keys."
        return
    if report.missing_from_train:
        yield (
            f"Train has no {', '.join(report.missing_from_train)}. Add examples, or rename or drop "
            "these types with --labels OLD=NEW (data.labels in a config)."
        )
    splits = {file.path: file.split for file in report.files}
    if any(splits[shared.path] != splits[shared.also_in] for shared in report.shared):
        yield "Remove the sentences that splits share: they make scores look better than they are."
    if report.problems:
        yield "Look at the lines under Problems. The data trains as it is, but better once mended."
    if report.conflicts:
        yield "Check that the strings with several types really change meaning with their context."
    examples = sum(
        (Counter(file.labels) for file in report.files if file.split == "train"), Counter[str]()
    )
    if rare := [label for label, count in examples.items() if count < _FEW_EXAMPLES]:
        yield f"Label more of {', '.join(rare)}: train has under {_FEW_EXAMPLES} examples of each."
    if thin := [label for label, share in report.lexicon.labels.items() if share < _LOW_COVERAGE]:
        yield f"The lexicon holds few names of {', '.join(thin)}. Add a list to lexicon.sources."
    words = [*(Path(path).as_posix() for path in splits), *_flags(options)]
    yield f"Write a config: latticener init {' '.join(map(_quoted, words))} --output config.yaml"
    yield "Train: latticener train config.yaml"


def _quoted(word: str) -> str:
    """Alike for sh, PowerShell and cmd, unless the word holds what one of them expands."""
    if re.fullmatch(r"[\w./:=-]+", word):
        return word
    if not re.search(r"""["$`\\!%“”„]""", word):
        return f'"{word}"'
    return (
        "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" if os.name == "nt" else shlex.quote(word)
    )


def _flags(options: ReadOptions) -> Iterator[str]:
    for key, value in options.model_dump(exclude_defaults=True).items():
        flag = key.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif isinstance(value, dict):
            yield f"--{flag}=" + ",".join(f"{old}={new or 'null'}" for old, new in value.items())
        else:
            yield f"--{flag}=" + (value if isinstance(value, str) else ",".join(map(str, value)))
