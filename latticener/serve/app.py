"""The routes, and the status that each kind of failure gets."""

from functools import partial

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.requests import ClientDisconnect

from latticener import __version__
from latticener.errors import InputError
from latticener.explanation.colours import colours_of
from latticener.explanation.pages import render_page
from latticener.serve import answers
from latticener.serve.batching import AbandonedError, Batcher, QueueFullError
from latticener.serve.bodies import BodyTooLargeError, TooLargeResponse, read_body
from latticener.serve.queries import MAX_EXPLAINED, ExplainQuery, PredictQuery
from latticener.tagging.tagger import Tagger

_BATCH_CHARACTERS = 16_000
_MAX_WAITING_EXPLANATIONS = 16


def create_app(tagger: Tagger, *, max_body: int, max_queue: int) -> FastAPI:
    # FastAPI's own documentation pages would load their scripts from a CDN.
    app = FastAPI(openapi_url=None)
    _handle_failures(app)
    predictor = Batcher(
        partial(answers.predictions, tagger), batch_size=_BATCH_CHARACTERS, max_waiting=max_queue
    )
    # Explaining is slow, so it goes one at a time, in a queue where it holds up no prediction.
    explainer = Batcher(
        partial(answers.explanations, tagger),
        batch_size=1,
        max_waiting=min(max_queue, _MAX_WAITING_EXPLANATIONS),
    )
    html = render_page(
        "latticener.serve",
        "playground.html",
        colours=list(colours_of(tagger.labels).items()),
        max_explained=MAX_EXPLAINED,
    )

    @app.post("/predict")
    async def predict(request: Request) -> Response:
        query = PredictQuery.parse(await read_body(request, max_body))
        size = sum(len(text) + 1 for text in query.inputs)
        answer = await predictor.submit(query, size, request.is_disconnected)
        return Response(answer, media_type="application/json")

    @app.post("/explain")
    async def explain(request: Request) -> Response:
        query = ExplainQuery.parse(await read_body(request, max_body))
        answer = await explainer.submit(query, 1, request.is_disconnected)
        return Response(answer, media_type="application/json")

    @app.api_route("/health", methods=["GET", "HEAD"])
    async def health() -> Response:
        return JSONResponse(
            {
                "status": "ok",
                "version": __version__,
                "labels": tagger.labels,
                "waiting": predictor.waiting,
                "max_queue": max_queue,
                "max_body": max_body,
            }
        )

    @app.api_route("/", methods=["GET", "HEAD"])
    async def page() -> Response:
        return HTMLResponse(html)

    return app


def _handle_failures(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def malformed(_: Request, error: InputError) -> Response:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(BodyTooLargeError)
    async def too_large(_: Request, error: BodyTooLargeError) -> Response:
        return TooLargeResponse(error)

    @app.exception_handler(QueueFullError)
    async def busy(_: Request, error: QueueFullError) -> Response:
        detail = "The server's queue is full. Try again in a moment."
        return JSONResponse({"detail": detail}, 503, {"Retry-After": "1"})

    @app.exception_handler(ClientDisconnect)
    @app.exception_handler(AbandonedError)
    async def nobody_listens(_: Request, error: Exception) -> Response:
        return Response(status_code=400)

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        detail = "The server failed on this request. Its log says why."
        return JSONResponse({"detail": detail}, 500, {"Connection": "close"})
