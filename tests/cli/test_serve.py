import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from latticener.cli import main, serve
from tests.serve.helpers import PATIENCE, GatedTagger, ask, connect, scrape, wait_until
from tests.serve.requirements import require

require("fastapi", "uvicorn")


def refuses_connections(url):
    try:
        with closing(connect(url)) as connection:
            connection.connect()
    except ConnectionError:
        return True
    return False


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_the_requests_in_flight_finish(tagger, monkeypatch, caplog, stop):
    gated = GatedTagger(tagger)
    gated.gate.set()
    monkeypatch.setattr(serve, "open_tagger", lambda arguments: gated)
    handler = signal.getsignal(stop)

    def use_the_server():
        url = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+", caplog.text))[0]
        try:
            warm_ups = len(gated.batches)
            gated.gate.clear()
            at_work = pool.submit(ask, url, "/predict", {"text": "杭州"})
            wait_until(lambda: len(gated.batches) > warm_ups)
            queued = pool.submit(ask, url, "/predict", {"text": "北京"})
            wait_until(lambda: ask(url, "/health").json["waiting"])
        finally:
            signal.raise_signal(stop)
        wait_until(lambda: refuses_connections(url))
        gated.gate.set()
        return warm_ups, at_work.result().json["text"], queued.result().json["text"]

    with ThreadPoolExecutor(3) as pool:
        seen = pool.submit(use_the_server)
        assert main(["serve", "model", "--port", "0"]) == 0
        assert seen.result() == (1, "杭州", "北京")
    assert signal.getsignal(stop) == handler


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers with ps")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_workers_share_a_port_and_their_counts_and_end_with_their_parent(toy_model, tmp_path, stop):
    command = [sys.executable, "-m", "latticener", "serve", toy_model, "--port=0", "--workers=2"]
    environment = os.environ | {"TMPDIR": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as parent:
        try:
            url = next(found[0] for line in parent.stderr if (found := re.search(r"http\S+", line)))
            listing = ["pgrep", "-P", str(parent.pid), "-f", "spawn_main"]
            assert all(ask(url, "/predict", {"text": "杭州"}).status == 200 for _ in range(5))
            wait_until(lambda: scrape(url)["latticener_requests_in_flight",] == 1)
            first, second = subprocess.check_output(listing).split()
            for worker in first, second:
                os.kill(int(worker), signal.SIGKILL)
                assert "Starting another" in parent.stderr.readline()
            assert ask(url, "/predict", {"text": "杭州"}).status == 200
            assert scrape(url)["latticener_characters_total",] == 12
        finally:
            parent.send_signal(stop)
        # The workers hold this pipe too, so its end shows that they have all gone.
        assert "Traceback" not in parent.communicate(timeout=PATIENCE)[1]
        assert parent.returncode == (0 if stop == signal.SIGTERM else -stop)


def test_a_port_in_use_is_refused_before_the_model_is_opened(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "absent", "--port", str(port)]) == 2
    assert f"port {port} on 127.0.0.1 is already in use" in capsys.readouterr().err


@pytest.mark.parametrize(
    "flag", ["--port=70000", "--port=-1", "--max-body=0", "--max-queue=0", "--workers=0"]
)
def test_an_impossible_number_is_refused(capsys, flag):
    assert main(["serve", "absent", flag]) == 2
    assert flag.replace("=", " cannot be ") in capsys.readouterr().err


def test_an_unknown_host_is_refused(capsys, monkeypatch):
    def unknown(*arguments, **options):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert main(["serve", "absent", "--host", "nowhere"]) == 2
    assert "the host 'nowhere' is unknown" in capsys.readouterr().err


@pytest.mark.parametrize("package", ["fastapi", "uvicorn"])
def test_a_missing_extra_gets_the_install_command(capsys, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    assert main(["serve", "absent"]) == 2
    assert 'pip install ".[serve]"' in capsys.readouterr().err
