"""Tag a Parquet table with Ray Data and with Spark, in local mode, with one worker and with two.

    python scripts/bench_clusters.py [--rows 1000000] [ray] [spark]

Checks what comes back, and prints the table of docs/deploying.md. It needs the `ray` and `spark`
extras, Java for Spark, and a quiet machine.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
from tables import table

import latticener

TEXTS = ["王小明住在杭州。", None, "😀他毕业于北京大学", "", "今天天气很好", "青禾云发布了新产品"]
FILES, TODAY = 16, date(2024, 3, 5)
Job = Callable[[Path, Path], None]


@contextmanager
def with_ray(tagger: latticener.Tagger, workers: int) -> Iterator[Job]:
    # Nothing is reported to Ray's makers, and nothing listens beyond this machine.
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    import ray

    from latticener.integrations.ray import tag

    def job(source: Path, target: Path) -> None:
        tagged = tag(ray.data.read_parquet(str(source)), model=tagger, today=TODAY, workers=workers)
        tagged.write_parquet(str(target))

    with TemporaryDirectory() as home, patch.dict(os.environ, HOME=home):
        # Without this file, Ray asks the clouds' metadata addresses where it is running.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        # The actors hold their slots for the whole job, so reading and writing need one more.
        with ray.init("local", num_cpus=workers + 1, include_dashboard=False):
            yield job


@contextmanager
def with_spark(tagger: latticener.Tagger, workers: int) -> Iterator[Job]:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    from pyspark.sql import SparkSession

    from latticener.integrations.spark import tag

    def job(source: Path, target: Path) -> None:
        tag(spark.read.parquet(str(source)), model=tagger, today=TODAY).write.parquet(str(target))

    builder = SparkSession.builder.master(f"local[{workers}]").config("spark.ui.enabled", False)
    with builder.getOrCreate() as spark:
        yield job


def write_rows(folder: Path, rows: int) -> Path:
    folder.mkdir()
    for part in range(FILES):
        ids = range(part * rows // FILES, (part + 1) * rows // FILES)
        texts = pa.array([TEXTS[row % len(TEXTS)] for row in ids], pa.string())
        pq.write_table(pa.table({"id": ids, "text": texts}), folder / f"{part}.parquet")
    return folder


def check(folder: Path, rows: int, tagger: latticener.Tagger) -> None:
    expected = [
        None if t is None else list(map(asdict, tagger.predict(t, today=TODAY))) for t in TEXTS
    ]
    result, row = pq.read_table(folder).sort_by("id"), 0
    for batch in result.to_batches(50_000):
        for record in batch.to_pylist():
            if (record["id"], record["entities"]) != (row, expected[row % len(TEXTS)]):
                raise SystemExit(f"Row {row} is wrong: {record}")
            row += 1
    if row != rows:
        raise SystemExit(f"{row:,} of {rows:,} rows came back")


def main() -> None:
    engines = {"ray": with_ray, "spark": with_spark}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", default=list(engines))
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments, tagger, rows = parser.parse_args(), latticener.load(device="cpu"), []
    tagger.add_words("青禾云", "ORG")
    with TemporaryDirectory() as folder:
        small, large = (write_rows(Path(folder, str(n)), n) for n in (100, arguments.rows))
        for name in arguments.engines:
            speeds = []
            for workers in 1, 2:
                target = Path(folder, f"{name}-{workers}")
                with engines[name](tagger, workers) as job:
                    job(small, target.with_suffix(".first"))
                    began = time.perf_counter()
                    job(large, target)
                    speeds.append(arguments.rows / (time.perf_counter() - began))
                check(target, arguments.rows, tagger)
            rows.append([name, *(f"{own:,.0f}" for own in speeds), f"{speeds[1] / speeds[0]:.2f}×"])
    print(table(["Rows a second", "1 worker", "2 workers", "Gain"], rows))


if __name__ == "__main__":
    main()
