import re
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from latticener.cli import main, serve
from tests.serve.helpers import GatedTagger, ask, connect, wait_until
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


def test_a_port_in_use_is_refused_before_the_model_is_opened(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "absent", "--port", str(port)]) == 2
    assert f"port {port} on 127.0.0.1 is already in use" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--port=70000", "--port=-1", "--max-body=0", "--max-queue=0"])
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
