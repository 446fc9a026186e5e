import os
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from latticener.cli import main, serve
from tests.serve.helpers import PATIENCE, GatedTagger, ask, connect, scrape, wait_until
from tests.serve.requirements import require

pytestmark = pytest.mark.slow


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


@pytest.mark.skipif(os.name != "posix", reason="sends signals that Windows lacks")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGINT", "SIGKILL"])
def test_workers_share_a_model_and_their_counts_and_end_with_their_parent(
    toy_model, tmp_path, stop
):
    names, code, temporary = tmp_path / "names.txt", tmp_path / "mine.py", tmp_path / "temporary"
    names.write_text("云学堂\tORG\n", "utf-8")
    code.write_text(
        "import os, pathlib\npathlib.Path(__file__).with_suffix(f'.{os.getpid()}').touch()"
    )
    temporary.mkdir()
    options = [f"--force-words={names}", "--types=ORG", f"--code={code}", "--port=0", "--workers=2"]
    command = [sys.executable, "-m", "latticener", "serve", toy_model, *options]
    environment = os.environ | {"TMPDIR": str(temporary), "CUDA_VISIBLE_DEVICES": ""}

    def workers(count):
        """Those that have imported the user's code, once there are so many."""
        wait_until(lambda: len(list(tmp_path.glob("mine.[0-9]*"))) == count + 1)
        return {int(own.suffix[1:]) for own in tmp_path.glob("mine.[0-9]*")} - {parent.pid}

    def names_found():
        return [e["text"] for e in ask(url, "/predict", {"text": "杭州的云学堂"}).json["entities"]]

    def in_flight():
        return scrape(url)["latticener_requests_in_flight",]

    def unfinished_request():
        wait_until(lambda: in_flight() == 1)
        connection = connect(url)
        connection.request("POST", "/predict", b'{"text": ""', {"Content-Length": "12"})
        wait_until(lambda: in_flight() == 2)
        return connection

    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment, start_new_session=True
    ) as parent:
        try:
            url = next(found[0] for line in parent.stderr if (found := re.search(r"http\S+", line)))
            names.unlink()
            assert [names_found() for _ in range(5)] == [["云学堂"]] * 5
            with closing(unfinished_request()):
                for worker in workers(2):
                    os.kill(worker, signal.SIGKILL)
            assert len(workers(4)) == 4
            assert names_found() == ["云学堂"]
            assert scrape(url)["latticener_characters_total",] == 36
            in_hand = unfinished_request()
        finally:
            # A terminal sends Ctrl-C to the whole group.
            (os.killpg if stop == "SIGINT" else os.kill)(parent.pid, getattr(signal, stop))
        with closing(in_hand):
            time.sleep(1)  # Time for the workers to begin stopping. A late one passes too.
            in_hand.send(b"}")
            assert in_hand.getresponse().status == 200
        # The workers hold this pipe too, so its end shows that they have all gone.
        log = parent.communicate(timeout=PATIENCE)[1]
    assert "has died" in log
    assert "Traceback" not in log
    if stop != "SIGKILL":
        assert (parent.returncode, list(temporary.iterdir())) == (0, [])


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_bad_model_is_refused_before_any_worker_starts(capsys, workers):
    assert main(["serve", "absent", "--port=0", "--workers", workers]) == 2
    assert capsys.readouterr().err.startswith("error: absent: there is no such folder")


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


def test_workers_are_refused_on_windows(capsys, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert main(["serve", "absent", "--workers", "2"]) == 2
    assert "Windows" in capsys.readouterr().err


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
