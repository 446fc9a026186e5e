import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

import latticener
from latticener.document import Document
from latticener.serve.answers import Order, answer_all, records
from latticener.serve.batching import AbandonedError, Batcher
from latticener.serve.queries import MAX_EXPLAINED, NamesQuery, PredictQuery, RedactQuery
from tests.serve.helpers import GatedTagger, ask, connect, running, wait_until

TEXTS = ["张伟在杭州工作。", "", "😀 <b>李芳</b>\r\n去了北京\0"]
LIMIT = 10_000
ROUTES = "/predict", "/names", "/redact", "/explain"


@pytest.fixture(scope="module")
def url(toy_model):
    with running(latticener.load(toy_model, "cpu"), max_body=LIMIT) as url:
        yield url


def record(tagger, text, threshold=0.0):
    expected = Document(text, tuple(tagger.predict(text, threshold=threshold))).to_json()
    for entity in expected["entities"]:
        entity["score"] = pytest.approx(entity["score"], abs=1e-4)
    return expected


def test_answers_are_the_records_of_predict(url, tagger):
    expected = [record(tagger, text) for text in TEXTS]

    assert expected[0]["entities"]
    assert [ask(url, "/predict", {"text": text}).json for text in TEXTS] == expected
    assert ask(url, "/predict", {"texts": TEXTS}).json == expected
    assert ask(url, "/predict", {"texts": []}).json == []
    assert ask(url, "/predict", '\ufeff{"text": ""}'.encode()).json == expected[1]


def test_a_request_chooses_its_types(url):
    for route in "/predict", "/explain":
        answer = ask(url, route, {"text": TEXTS[0], "types": ["LOC"]}).json
        assert [entity["text"] for entity in answer["entities"]] == ["杭州"]
        assert ask(url, route, {"text": TEXTS[0], "types": ["DATE"]}).status == 422


def test_a_request_gives_its_day_and_can_change_no_rule():
    tagger = latticener.load()
    tagger.add_words("青禾", "ORG", force=True)
    body = {"text": "昨天青禾", "today": "2024-03-05", "words": {"青禾": "PER"}}
    with running(tagger) as url:
        for route in "/predict", "/explain":
            day, name = ask(url, route, body).json["entities"]
            assert (day["value"], name["label"], name["score"]) == ("2024-03-04", "ORG", 1)
        for wrong in {"today": "5 March"}, {"today": 0}, {"patterns": {"X": "青"}}:
            assert ask(url, "/predict", body | wrong).status == 422


def test_names_gives_one_table_for_all_the_texts(url):
    texts = [TEXTS[0], "张伟在云学堂工作。"]
    person = {"name": "张伟", "label": "PER", "count": 2, "documents": 2, "aliases": []}
    assert ask(url, "/names", {"texts": texts}).json[0] == person
    body = {"text": texts[1], "types": ["ORG"], "words": {"云学堂": "ORG"}}
    assert [row["name"] for row in ask(url, "/names", body).json] == ["云学堂"]


def test_redact_gives_a_name_one_number_in_all_the_texts_of_a_request(url):
    answer = ask(url, "/redact", {"texts": [TEXTS[0], "", "李芳在杭州工作。"]}).json
    hidden = ["[PER1]在[LOC1]工作。", "", "[PER2]在[LOC1]工作。"]
    assert answer == [{"text": text} for text in hidden]
    body = {"text": "张伟在云学堂工作。", "types": ["ORG"], "words": {"云学堂": "ORG"}}
    assert ask(url, "/redact", body | {"style": "mask"}).json == {"text": "张伟在***工作。"}
    assert ask(url, "/redact", body | {"style": "blur"}).status == 422


def test_explain_gives_the_gates_and_their_picture(url, tagger):
    answer = ask(url, "/explain", {"text": TEXTS[0]}).json

    assert answer.pop("svg").startswith("<svg")
    assert answer == tagger.explain(TEXTS[0]).to_json()
    assert ask(url, "/explain", {"text": "a" * (MAX_EXPLAINED + 1)}).status == 422


def test_health_states_the_limits_and_no_page_comes_from_elsewhere(url, tagger):
    health = ask(url, "/health").json

    assert (health["status"], health["labels"]) == ("ok", list(tagger.labels))
    assert health["max_body"] == LIMIT
    assert [ask(url, route).status for route in ("/docs", "/redoc")] == [404, 404]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b"{}",
        b"text=a",
        b'{"text": 1}',
        b'{"text": null}',
        b'{"texts": "a"}',
        b'{"texts": ["a", null]}',
        b'{"text": "a", "texts": ["a"]}',
        b'{"text": "a", "treshold": 0.5}',
        *(b'{"text": "a", "threshold": %s}' % v for v in (b"2", b"NaN", b"true", b"9" * 5000)),
        b'{"text": "a", "patterns": {"X": "a"}}',
        b'{"text": "a", "offsets": "bytes"}',
        b'{"text": "a", "words": "a"}',
        b'{"text": "a", "words": {"a": 1}}',
        b'{"text": "a", "start": 1, "end": 0}',
        b'{"text": "a", "end": 2}',
        b'{"text": "\\ud800"}',
        b'{"text": "a", "\\ud800": 1}',
        '{"text": "杭州"}'.encode("gbk"),
        b'{"text": "\xed\xa0\x80"}',
        b'{"text": ' + b"[" * 4000 + b"]" * 4000 + b"}",
    ],
    ids=lambda body: ascii(body[:36]),
)
def test_a_malformed_body_gets_422_and_a_short_remedy(url, route, body):
    response = ask(url, route, body)
    assert response.status == 422
    assert 'Send {"text": "..."}' in response.json["detail"][:200]


@pytest.mark.parametrize("route", ROUTES)
def test_the_body_limit_is_exact(url, route):
    body = b'{"text": ""}'.ljust(LIMIT)
    assert [ask(url, route, sent).status for sent in (body, iter([body]))] == [200, 200]
    assert [ask(url, route, b).status for b in (body + b" ", iter([body, b" "]))] == [413, 413]


def test_a_client_that_sends_everything_first_still_reads_its_413(url):
    response = ask(url, "/predict", bytes(20_000_000))
    assert response.status == 413
    assert "10,000 bytes" in response.json["detail"]


@pytest.mark.parametrize(
    ("header", "start"),
    [
        (("Content-Length", str(10**12)), b""),
        (("Transfer-Encoding", "chunked"), b"%x\r\n%s\r\n" % (LIMIT + 1, bytes(LIMIT + 1))),
    ],
    ids=["declared", "chunked"],
)
def test_413_comes_before_the_body_ends(url, header, start):
    with closing(connect(url)) as connection:
        connection.putrequest("POST", "/predict")
        connection.putheader(*header)
        connection.endheaders(start)
        with connection.getresponse() as response:
            assert response.status == 413


def test_a_stalled_upload_gets_408(url, monkeypatch):
    monkeypatch.setattr("latticener.serve.bodies.UPLOAD_SECONDS", 0)
    with closing(connect(url)) as connection:
        connection.request("POST", "/predict", b"{", {"Content-Length": "2"})
        assert connection.getresponse().status == 408


def test_waiting_requests_share_a_batch_and_a_full_queue_gets_503(tagger):
    gated = GatedTagger(tagger)
    bodies = [{"text": TEXTS[0]}, {"text": TEXTS[0], "threshold": 1}, {"text": "fail"}]
    with running(gated, max_queue=3) as url, ThreadPoolExecutor(4) as pool:
        first = pool.submit(ask, url, "/predict", {"text": TEXTS[2]})
        wait_until(lambda: gated.batches)
        waiting = [pool.submit(ask, url, "/predict", body) for body in bodies]
        wait_until(lambda: ask(url, "/health").json["waiting"] == 3)  # While the model is busy.

        refused = ask(url, "/predict", {"text": ""})
        assert [ask(url, own, {"text": ""}).status for own in ("/names", "/redact")] == [503, 503]
        gated.gate.set()
        plain, strict, failed = (future.result() for future in waiting)

        assert (refused.status, refused.getheader("Retry-After")) == (503, "1")
        assert sorted(gated.batches[1]) == sorted(body["text"] for body in bodies)
        assert first.result().json == record(tagger, TEXTS[2])
        assert plain.json == record(tagger, TEXTS[0])
        assert strict.json == record(tagger, TEXTS[0], threshold=1) != plain.json
        assert failed.status == 500
        assert ask(url, "/predict", {"text": ""}).status == 200


def test_each_request_of_a_mixed_batch_gets_its_own_answer(tagger):
    first, last = (PredictQuery(text=text) for text in (TEXTS[0], TEXTS[2]))
    jobs = [Order(first, partial(records, first)), NamesQuery(text="北京欢迎你")]
    jobs += [RedactQuery(text="上海欢迎你"), Order(last, partial(records, last))]
    before, names, redacted, after = map(json.loads, answer_all(tagger, jobs))
    assert [before, after] == [record(tagger, TEXTS[0]), record(tagger, TEXTS[2])]
    assert (names[0]["name"], redacted["text"]) == ("北京", "[LOC1]欢迎你")


def test_no_work_is_spent_on_a_client_that_has_left(tagger):
    gated = GatedTagger(tagger)
    with running(gated) as url, ThreadPoolExecutor(1) as pool:
        pool.submit(ask, url, "/predict", {"text": "first"})
        wait_until(lambda: gated.batches)
        with closing(connect(url)) as connection:
            connection.request("POST", "/predict", json.dumps({"text": "left"}))
            wait_until(lambda: ask(url, "/health").json["waiting"])
        ask(url, "/health")  # By its answer, the server has seen the connection close.
        gated.gate.set()
        ask(url, "/predict", {"text": "last"})
    assert gated.batches == [["first"], ["last"]]


def test_batches_keep_order_and_size_and_a_large_item_goes_alone():
    batches = []

    def work(items):
        batches.append(items)
        return [-item for item in items]

    async def submit_all(sizes):
        batcher = Batcher(work, batch_size=10, max_waiting=9)
        jobs = (batcher.submit(n, n, lambda n=n: asyncio.sleep(0, n == 1)) for n in sizes)
        return await asyncio.gather(*jobs, return_exceptions=True)

    *results, left = asyncio.run(submit_all([4, 6, 3, 50, 2, 1]))

    assert [50] in batches
    assert [batch for batch in batches if batch != [50]] == [[4, 6], [3, 2]]
    assert results == [-4, -6, -3, -50, -2]
    assert isinstance(left, AbandonedError)
