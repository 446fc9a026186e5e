"""Check that `predict` needs no more memory for a million records than for 100,000.

Prints the raw-text table of docs/scale.md. Needs Linux or macOS.
"""

import csv
import json
import tempfile
from pathlib import Path

from memory import in_new_process, peak_megabytes
from tables import table

from latticener.cli import main as command_line

TEXT = "他在杭州"  # Short, so that what a record itself costs would show.


def write_records(path: Path, count: int) -> None:
    records = ({"id": number, "text": TEXT} for number in range(count))
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(f"{json.dumps(record)}\n" for record in records)
        else:
            writer = csv.DictWriter(file, ["id", "text"])
            writer.writeheader()
            writer.writerows(records)


def peak_of_predict(path: Path) -> str:
    if command_line(["predict", "general", str(path), "--output", f"{path}.out"]):
        raise SystemExit(1)
    return f"{peak_megabytes():,.0f} MB"


def main() -> None:
    counts, rows = (100_000, 1_000_000), []
    with tempfile.TemporaryDirectory() as folder:
        for kind in "JSONL", "CSV":
            path, peaks = Path(folder, f"records.{kind.lower()}"), []
            for count in counts:
                write_records(path, count)
                peaks.append(in_new_process(peak_of_predict, path))
            rows.append([kind, *peaks])
    print(table(["Peak of `predict general`", *(f"{count:,} records" for count in counts)], rows))


if __name__ == "__main__":
    main()
