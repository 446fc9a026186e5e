"""What other languages and other programs need of the server, and clients that misbehave."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from latticener import InputError
from latticener.serve.listening import bind
from latticener.serve.queries import MAX_WORDS, PredictQuery
from latticener.serve.running import _SETTINGS
from tests.serve.helpers import PATIENCE, GatedTagger, ask, connect, running, scrape, wait_until

pytestmark = pytest.mark.slow


TEXT = "😀𠮷张伟昨天从杭州去了云学堂。"


@pytest.fixture
def url(tagger):
    with running(tagger) as url:
        yield url


@pytest.mark.parametrize("route", ["/predict", "/explain"])
def test_utf16_offsets_slice_a_java_string(url, route):
    answer = ask(url, route, {"text": TEXT, "offsets": "utf-16"}).json
    spans, units = [*answer["entities"], *answer.get("words", ())], TEXT.encode("utf-16-le")
    assert spans
    for span in spans:
        covered = units[2 * span["start"] : 2 * span["end"]].decode("utf-16-le")
        assert covered == span.get("text", span.get("word"))


def test_a_stretch_is_explained_with_the_entities_of_the_whole_text(url):
    text = "😀" * 498 + "乌鲁木齐欢迎你"
    plain = ask(url, "/explain", {"text": text, "start": 497, "end": 500}).json
    assert (plain["text"], [e["text"] for e in plain["entities"]]) == ("😀乌鲁", ["乌鲁木齐"])
    wide = ask(url, "/explain", {"text": text, "start": 994, "end": 998, "offsets": "utf-16"}).json
    assert wide["svg"] == plain["svg"]


def test_a_requests_words_are_its_own(url, tagger):
    before = ask(url, "/predict", {"text": TEXT}).json
    answer = ask(url, "/predict", {"text": TEXT, "words": {"云学堂": "ORG", "昨天": None}}).json

    assert ("云学堂", "ORG") in [(e["text"], e["label"]) for e in answer["entities"]]
    assert ask(url, "/predict", {"text": TEXT, "words": None}).json == before != answer
    assert "云学堂" in ask(url, "/explain", {"text": TEXT, "words": ["云学堂"]}).json["svg"]
    refused = ask(url, "/predict", {"text": TEXT, "words": {"云学堂": "BOOK"}})
    assert (refused.status, "no entity type 'BOOK'" in refused.json["detail"]) == (422, True)


@pytest.mark.parametrize(
    "body",
    [
        {"texts": [1] * 1000},
        {"text": "", "words": [1] * 1000},
        {"text": "", "words": dict.fromkeys(range(MAX_WORDS + 1), 1)},
        dict.fromkeys(range(1000)),
    ],
)
def test_a_body_full_of_faults_builds_one_error(body):
    with pytest.raises(InputError) as raised:
        PredictQuery.parse(json.dumps(body).encode())
    assert raised.value.__cause__.error_count() == 1


def test_openapi_describes_the_bodies_that_the_routes_take_and_give(url):
    spec = ask(url, "/openapi.json").json
    schemas = spec["components"]["schemas"]
    own_keys = {"/predict": {"threshold", "today", "offsets"}, "/names": (), "/redact": {"style"}}
    assert spec["paths"].keys() == {*own_keys, "/explain", "/health", "/metrics"}
    for route, own in own_keys.items():
        body = spec["paths"][route]["post"]["requestBody"]["content"]["application/json"]
        assert body["schema"]["properties"].keys() == {"text", "texts", "types", "words", *own}
    answer = ask(url, "/explain", {"text": TEXT}).json
    parts = {"Explained": answer, "WordWeight": answer["words"][0]}
    parts["Entity"] = answer["entities"][0] | {"value": None}
    parts["NameRow"] = ask(url, "/names", {"text": TEXT}).json[0]
    parts["Redacted"] = ask(url, "/redact", {"text": TEXT}).json
    for name, part in parts.items():
        assert part.keys() == schemas[name]["properties"].keys()


def test_metrics_count_requests_and_characters_and_name_no_strange_path(url):
    for route, body in [("/predict", {"texts": [TEXT, "a"]}), ("/predict", b""), ("/x", None)]:
        ask(url, route, body)
    samples = scrape(url)
    for route, status in ("/predict", "200"), ("/predict", "422"), ("other", "404"):
        assert samples["latticener_requests_total", route, status] == 1
    assert samples["latticener_request_seconds_count", "/predict"] == 2
    assert samples["latticener_characters_total",] == len(TEXT) + 1


def test_an_offer_of_h2c_is_passed_over_in_silence(url, caplog, capfd):
    headers = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    with closing(connect(url)) as connection:
        for _ in range(2):
            connection.request("POST", "/predict", json.dumps({"text": TEXT}), headers)
            assert json.load(connection.getresponse())["text"] == TEXT
    assert "upgrade" not in (caplog.text + capfd.readouterr().err).lower()


def test_small_requests_pass_a_large_one(tagger):
    class SlowOnLarge(GatedTagger):
        def predict(self, text, **options):
            return (super() if len(text[0]) > 100 else tagger).predict(text, **options)

    gated = SlowOnLarge(tagger)
    with running(gated, max_body=10**6) as url, ThreadPoolExecutor(1) as pool:
        large = pool.submit(ask, url, "/predict", {"text": "好。" * 10_000})
        wait_until(lambda: gated.batches)
        assert ask(url, "/predict", {"text": TEXT}).status == 200
        assert not large.done()
        gated.gate.set()
        assert large.result().status == 200


def test_a_connection_does_not_hold_back_a_small_answer():
    with bind("127.0.0.1", 0) as listener:
        listener.listen()
        with socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.parametrize("sent", [b"", b"GET /hea"])
def test_a_silent_connection_does_not_keep_the_server_from_stopping(tagger, monkeypatch, sent):
    monkeypatch.setitem(_SETTINGS, "timeout_graceful_shutdown", None)
    with ExitStack() as stack:
        with running(tagger) as url:
            silent = stack.enter_context(closing(connect(url)))
            silent.connect()
            silent.send(sent)
            assert ask(url, "/health").status == 200  # By now, the server has taken the other in.
        assert silent.sock.recv(1) == b""


@pytest.mark.parametrize("dropped_by", ["uvicorn", "linux"])
def test_a_client_that_never_reads_does_not_keep_the_server_from_stopping(
    tagger, monkeypatch, dropped_by
):
    if dropped_by not in ("uvicorn", sys.platform):
        pytest.skip("only Linux drops such a client by itself")
    grace, milliseconds = (1, 10_000 * PATIENCE) if dropped_by == "uvicorn" else (None, 1000)
    monkeypatch.setitem(_SETTINGS, "timeout_graceful_shutdown", grace)
    monkeypatch.setattr("latticener.serve.listening._UNREAD_MILLISECONDS", milliseconds)
    body = json.dumps({"text": " " * 12_000_000}).encode()
    with socket.socket() as client, running(tagger, max_body=len(body)) as url:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.connect(("127.0.0.1", int(url.rpartition(":")[2])))
        head = b"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % len(body)
        client.sendall(head + body)
        assert client.recv(12) == b"HTTP/1.1 200"
