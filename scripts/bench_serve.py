"""Load a server with concurrent clients, and check every answer against `Tagger.predict`.

    python scripts/bench_serve.py MODEL TEXTS [--clients 64] [--seconds 60]

TEXTS is plain text, and each request holds one of its lines. Needs Linux or macOS.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

import latticener
from latticener.document import Entity
from latticener.files import read_lines

HOST = "127.0.0.1"
MEMORY_SAMPLES = 6
SCORE_TOLERANCE = 1e-4
TIMEOUT_SECONDS = 60


class Case(NamedTuple):
    text: str
    request: bytes
    entities: list[Entity]


@dataclass
class Results:
    latencies: list[float] = field(default_factory=list)
    characters: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    megabytes: dict[float, float] = field(default_factory=dict)
    seconds: float = 0.0


def request_for(text: str) -> bytes:
    body = json.dumps({"text": text}, ensure_ascii=False).encode()
    headers = f"Host: {HOST}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"POST /predict HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


def agrees(record: dict[str, Any], case: Case) -> bool:
    served = [Entity(**entity) for entity in record["entities"]]
    return (
        record["text"] == case.text
        and [entity.span for entity in served] == [entity.span for entity in case.entities]
        and all(
            abs((own.score or 0) - (expected.score or 0)) <= SCORE_TOLERANCE
            for own, expected in zip(served, case.entities, strict=True)
        )
    )


def announced_port(log: Iterable[str]) -> int:
    """Wait until the server listens, and pass the rest of its log on."""
    for line in log:
        if address := re.search(r"Serving on \S+:(\d+)", line):
            threading.Thread(target=sys.stderr.writelines, args=[log], daemon=True).start()
            return int(address[1])
        sys.stderr.write(line)
    sys.exit("The server did not start.")


@contextmanager
def server(model: str, device: str) -> Iterator[tuple[int, int]]:
    """Yield the port and the process id of a new server."""
    options = ["--host", HOST, "--port", "0", "--device", device]
    command = [sys.executable, "-m", "latticener", "serve", model, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield announced_port(process.stderr or []), process.pid
        finally:
            process.terminate()
            process.wait()
    if process.returncode:
        sys.exit(f"The server ended with status {process.returncode}.")


async def client(port: int, cases: Iterator[Case], deadline: float, results: Results) -> None:
    """Speaks HTTP on a bare connection, since a client library would cost more than the server."""
    reader, writer = await asyncio.open_connection(HOST, port)
    try:
        while (sent := time.perf_counter()) < deadline:
            case = next(cases)
            writer.write(case.request)
            async with asyncio.timeout(TIMEOUT_SECONDS):
                head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
                body = await reader.readexactly(int(head.split("content-length:")[1].split()[0]))
            results.latencies.append(time.perf_counter() - sent)
            results.characters += len(case.text)
            if (status := head.split()[1]) != "200":
                results.faults[f"status {status}"] += 1
            elif not agrees(json.loads(body), case):
                results.faults["entities unlike predict's"] += 1
    except (OSError, asyncio.IncompleteReadError) as error:
        results.faults[type(error).__name__] += 1
    finally:
        writer.close()


def resident_megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


async def load(port: int, pid: int, cases: Sequence[Case], clients: int, seconds: float) -> Results:
    results, turns, began = Results(), cycle(cases), time.perf_counter()
    async with asyncio.TaskGroup() as group:
        for _ in range(clients):
            group.create_task(client(port, turns, began + seconds, results))
        for moment in np.linspace(0, seconds, MEMORY_SAMPLES + 1).tolist():
            await asyncio.sleep(began + moment - time.perf_counter())
            results.megabytes[moment] = await asyncio.to_thread(resident_megabytes, pid)
    results.seconds = time.perf_counter() - began
    return results


def report(results: Results, clients: int) -> str:
    count, seconds = len(results.latencies), results.seconds
    p50, p99 = 1000 * np.percentile(results.latencies or [np.nan], [50, 99])
    faults = ", ".join(f"{number} × {fault}" for fault, number in results.faults.items())
    memory = (f"{size:.0f} MiB at {moment:.3g} s" for moment, size in results.megabytes.items())
    lines = {
        "load": f"{count:,} requests from {clients} clients in {seconds:.1f} s",
        "errors": faults or "none, and every answer equals predict's",
        "throughput": f"{count / seconds:,.0f} requests/s, {results.characters / seconds:,.0f} "
        "characters/s",
        "latency": f"p50 {p50:.1f} ms, p99 {p99:.1f} ms",
        "memory": ", ".join(memory),
    }
    return "\n".join(f"{name:<12}{line}" for name, line in lines.items())


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("texts", metavar="TEXTS")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args(argv)
    try:
        texts = [line for line in read_lines(arguments.texts) if line]
        expected = latticener.load(arguments.model, arguments.device).predict(texts)
    except latticener.InputError as error:
        parser.error(str(error))
    if not texts:
        parser.error(f"{arguments.texts} has no text in it")
    cases = list(map(Case, texts, map(request_for, texts), expected))
    with server(arguments.model, arguments.device) as (port, pid):
        results = asyncio.run(load(port, pid, cases, arguments.clients, arguments.seconds))
    print(report(results, arguments.clients))
    return 1 if results.faults else 0


if __name__ == "__main__":
    sys.exit(main())
