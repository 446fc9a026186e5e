import json
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from latticener.tagging.tagger import Tagger
from tests.serve.requirements import require

PATIENCE = 60  # Seconds after which a test that would hang fails instead.


class GatedTagger(Tagger):
    """Records its batches, waits while `gate` is closed, and fails on the text "fail"."""

    def __init__(self, tagger):
        super().__init__(tagger.model)
        self.batches, self.gate = [], threading.Event()

    def predict(self, text, **options):
        self.batches.append(text)
        assert self.gate.wait(PATIENCE)
        if "fail" in text:
            raise RuntimeError("as asked")
        return super().predict(text, **options)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@contextmanager
def running(tagger, max_body=10_000, max_queue=64):
    """Yield the address of a server on a thread of this process."""
    require("fastapi", "uvicorn", "prometheus_client")
    from latticener.serve.app import create_app
    from latticener.serve.listening import bind
    from latticener.serve.running import new_server

    server = new_server(create_app(tagger, max_body=max_body, max_queue=max_queue))
    with bind("127.0.0.1", 0) as listener:
        listener.listen()
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield "http://{}:{}".format(*listener.getsockname())
        finally:
            server.should_exit = True
            thread.join(PATIENCE)
            assert not thread.is_alive()


def scrape(url):
    """Each sample's value, by its name and the values of its labels."""
    from prometheus_client.parser import text_string_to_metric_families

    with closing(connect(url)) as connection:
        connection.request("GET", "/metrics")
        families = text_string_to_metric_families(connection.getresponse().read().decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def connect(url):
    return HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)


def ask(url, route, body=None):
    """GET, or POST a dict or raw bytes. The response has its parsed body as `json`."""
    with closing(connect(url)) as connection:
        raw = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", route, raw, {"Connection": "close"})
        response = connection.getresponse()
        response.json = json.load(response)
        return response
