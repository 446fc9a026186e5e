"""Prints the tables of docs/values.md: how often `value_of` is right, and how often it has a value.

The cases are the Chinese ones of microsoft/Recognizers-Text, in $LATTICENER_DATA/values. They are
split in two by a hash of their text, and the rules were written with only the first half in view.
"""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from math import isclose
from typing import Any

import latticener
from latticener.data.datasets import data_folder
from latticener.tagging.values import value_of

DATA = data_folder()
FILES = {
    "DATE": "DateTimeModel.json",
    "MONEY": "CurrencyModel.json",
    "PERCENT": "PercentModel.json",
}
VERDICTS = "right", "less exact", "wrong", "no value"

# What our convention leaves outside an entity.
ABOUT = re.compile("^大?约")
BOUND = re.compile(
    "^(?:[=<>]+|截止到|直到|[从自到在]|[早晚]于)|(?:[或及]?[之以]?[前后]|以来|起|开始)$"
)
# Parts of a day and seasons, which have no exact bounds.
LOOSE = re.compile("T(?:MO|MI|AF|EV|NI|DT)|SP|SU|FA|WI|_REF")
VAGUE = re.compile(
    "[多余餘馀几幾数數]|^上?[十百千万萬亿億]{1,2}(?:[^一二三四五六七八九十]|$)|[一二两三四五六七八][三四五六七八九][十百千万成]"
)
SECONDS = {"Y": 365 * 86400, "M": 30 * 86400, "W": 7 * 86400, "D": 86400}

Reading = dict[str, str]


def cases(label: str) -> Iterator[tuple[int, str, date | None, list[Reading]]]:
    """Each one's half, text, day of reference and right readings, which are [] if not covered."""
    for case in json.loads((DATA / "values" / FILES[label]).read_text("utf-8-sig")):
        now = case.get("Context", {}).get("ReferenceDateTime")
        for result in case["Results"]:
            resolution = result["Resolution"] or {"values": []}
            readings = list(filter(is_covered, resolution.get("values", [resolution])))
            text = ABOUT.sub("", result["Text"])
            text = BOUND.sub("", text.strip()) if any("Mod" in own for own in readings) else text
            yield (
                zlib.crc32(case["Input"].encode()) % 2,
                text,
                now and date.fromisoformat(now[:10]),
                readings,
            )


def is_covered(reading: Reading) -> bool:
    """Not a currency alone, a time that recurs or a loose one."""
    if "timex" not in reading:
        return reading["value"] is not None
    return reading["type"] != "set" and not LOOSE.search(reading["timex"])


def verdict(value: str | None, reading: Reading) -> str:
    if reading.get("value") == "not resolved" and re.search(r"-\d\d-\d\d$", reading["timex"]):
        return "wrong" if value else "right"  # 2月30日
    if value is None:
        return "no value"
    if "timex" not in reading:
        amount, _, currency = value.rstrip("%").partition(" ")
        is_right = "/" not in value and isclose(
            float(amount), float(reading["value"].rstrip("%").replace(",", ""))
        )
        return "right" if is_right and reading.get("isoCurrency", currency) == currency else "wrong"
    if value.startswith("P") or reading["type"] == "duration":
        # Their month has 30 days, so their year is a little more than twelve of them.
        theirs = float(reading["value"]) if reading["type"] == "duration" else 0
        return "right" if isclose(seconds(value), theirs, rel_tol=0.015) else "wrong"
    return verdict_on_time(value, reading)


def seconds(length: str) -> int:
    days, _, time = length.partition("T")
    pairs = (days, SECONDS), (time, {"H": 3600, "M": 60, "S": 1})
    found = [
        (n, units[u]) for part, units in pairs for n, u in re.findall(r"([\d.]+)([A-Z])", part)
    ]
    return round(sum(float(count) * unit for count, unit in found))


def verdict_on_time(value: str, reading: Reading) -> str:
    first, _, last = value.partition("/")
    timex = reading["timex"]
    if "Mod" in reading and not timex.startswith("("):  # Only the date itself is our entity.
        ours = re.sub("^--", "XXXX-", value).removesuffix(":00")
        return "right" if ours == timex.removeprefix("T").removesuffix(":00") else "wrong"
    start = reading.get("start", reading.get("value", ""))
    if not agrees(first, start) or (last and "end" not in reading):
        return "wrong"
    if "end" in reading:
        # Their end is the start of the last period that is named, or the day after it.
        last, end = last or first, reading["end"]
        before = str(date.fromisoformat(end) - timedelta(1)) if len(end) == 10 else end
        if not agrees(last, end) and not agrees(last, before):
            return "wrong"
    lacks_year = first.startswith("-") and "XXXX" not in timex
    lacks_day = "end" not in reading and re.fullmatch(r"\d{4}(-\d\d)?", first)
    return "less exact" if lacks_year or lacks_day else "right"


def agrees(ours: str, theirs: str) -> bool:
    pattern = re.sub("^--", r"\\d{4}-", re.sub("^---", r"\\d{4}-\\d\\d-", ours)).replace("T", " ")
    return bool(re.match(pattern, theirs))


def main() -> None:
    print("| Half | Type | Cases | Covered |", " | ".join(VERDICTS).capitalize(), "|")
    for half, name in enumerate(["first", "second"]):
        counts = {label: Counter[Any]() for label in [*FILES, "all"]}
        for label in FILES:
            for own_half, text, today, readings in cases(label):
                value = value_of(text, label, today)
                best = min(
                    (verdict(value, own) for own in readings), key=VERDICTS.index, default=None
                )
                for key in (label, "all") if own_half == half else ():
                    counts[key][best] += 1
        for label, own in counts.items():
            covered = own.total() - own[None]
            shares = " | ".join(f"{own[key] / covered:.1%}" for key in VERDICTS)
            print(f"| {name} | {label} | {own.total()} | {covered} | {shares} |")

    print("\n| Type | Entities in dev | With a value | Vague | Neither |")
    entities = [e for own in latticener.read(DATA / "general/dev.jsonl.gz") for e in own.entities]
    for label in "MONEY", "PERCENT":
        texts = [entity.text for entity in entities if entity.label == label]
        kinds = Counter(0 if value_of(t, label) else 1 if VAGUE.search(t) else 2 for t in texts)
        print(f"| {label} | {len(texts)} |", *(f"{kinds[k] / len(texts):.1%} |" for k in range(3)))


if __name__ == "__main__":
    main()
