"""The routes, and the status that each kind of failure gets."""

from functools import partial

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from starlette.requests import ClientDisconnect

from latticener import __version__
from latticener.errors import InputError
from latticener.reports.pages import render_page
from latticener.serve import answers, label_studio, metrics
from latticener.serve.batching import AbandonedError, Batcher, QueueFullError
from latticener.serve.bodies import BodyTooLargeError, TooLargeResponse, read_body
from latticener.serve.queries import (
    MAX_EXPLAINED,
    ExplainQuery,
    NamesQuery,
    PredictQuery,
    RedactQuery,
)
from latticener.serve.schema import Explained, Health, Record, Redacted, described
from latticener.tagging.explanation.colours import colours_of
from latticener.tagging.names import NameRow
from latticener.tagging.tagger import Tagger

_BATCH_CHARACTERS = 16_000
_MAX_WAITING_EXPLANATIONS = 16


def warm_app(tagger: Tagger, **limits: int) -> FastAPI:
    answers.warm_up(tagger)
    return create_app(tagger, **limits)


def create_app(tagger: Tagger, *, max_body: int, max_queue: int) -> FastAPI:
    # FastAPI's own documentation pages would load their scripts from a CDN.
    app = FastAPI(
        title="latticener",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    counts, version = metrics.Metrics(), label_studio.version_of(tagger)
    app.add_middleware(counts.measuring)
    _handle_failures(app)
    predictor = Batcher(
        partial(answers.answer_all, tagger), batch_size=_BATCH_CHARACTERS, max_waiting=max_queue
    )
    # Explaining is slow, so it goes one at a time, in a queue where it holds up no prediction.
    explainer = Batcher(
        partial(answers.explanations, tagger),
        batch_size=1,
        max_waiting=min(max_queue, _MAX_WAITING_EXPLANATIONS),
    )

    async def tagged(job: answers.Job, request: Request) -> Response:
        query = job.query if isinstance(job, answers.Order) else job
        answer = await predictor.submit(job, query.size, request.is_disconnected)
        counts.texts.inc(len(query.inputs))
        counts.characters.inc(sum(map(len, query.inputs)))
        return Response(answer, media_type="application/json")

    @app.post("/predict", **described(PredictQuery, Record | list[Record]))
    async def predict(request: Request) -> Response:
        """The entities of a text, or of each of several."""
        query = PredictQuery.parse(await read_body(request, max_body))
        return await tagged(answers.Order(query, partial(answers.records, query)), request)

    @app.post("/names", **described(NamesQuery, list[NameRow]))
    async def names(request: Request) -> Response:
        """One table of the names in all the texts, the commonest first."""
        return await tagged(NamesQuery.parse(await read_body(request, max_body)), request)

    @app.post("/redact", **described(RedactQuery, Redacted | list[Redacted]))
    async def redact(request: Request) -> Response:
        """The texts with their names hidden. A model misses some, so a person must read them."""
        return await tagged(RedactQuery.parse(await read_body(request, max_body)), request)

    @app.post("/explain", **described(ExplainQuery, Explained))
    async def explain(request: Request) -> Response:
        """The entities, and what each word of the lattice did."""
        query = ExplainQuery.parse(await read_body(request, max_body))
        answer = await explainer.submit(query, 1, request.is_disconnected)
        return Response(answer, media_type="application/json")

    @app.get("/health")
    @app.head("/health", include_in_schema=False)
    @app.get("/label-studio/health", include_in_schema=False)
    async def health() -> Health:
        """The version, the entity types and the limits."""
        limits = {"waiting": predictor.waiting, "max_queue": max_queue, "max_body": max_body}
        return Health(version=__version__, labels=tagger.labels, **limits)

    @app.get("/metrics", response_class=PlainTextResponse)
    async def scrape() -> Response:
        """Counts for Prometheus."""
        return Response(counts.scrape(), media_type=metrics.CONTENT_TYPE)

    @app.post("/label-studio/setup", include_in_schema=False)
    async def set_up(request: Request) -> Response:
        with label_studio.logging_refusals():
            call = label_studio.Call.parse(await read_body(request, max_body))
            if "<Label" in (call.label_config or ""):  # A new project may have none yet.
                label_studio.Project.of(call.label_config, tagger.labels)
        return JSONResponse({"model_version": version})

    @app.post("/label-studio/predict", include_in_schema=False)
    async def pre_annotate(request: Request) -> Response:
        with label_studio.logging_refusals():
            call = label_studio.Call.parse(await read_body(request, max_body))
            project = label_studio.Project.of(call.label_config, tagger.labels)
            return await tagged(project.order(call.tasks, version), request)

    @app.post("/label-studio/webhook", include_in_schema=False)
    async def hear() -> Response:
        """Label Studio tells of each annotation. The server does not learn from them."""
        return JSONResponse({"status": "ok"})

    html = _playground(app, tagger, max_body)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(html)

    return app


def _playground(app: FastAPI, tagger: Tagger, max_body: int) -> str:
    model = tagger.model
    name_types = [label for label in tagger.labels if label in model.labels]
    return render_page(
        "latticener.serve",
        "playground.html",
        colours=list(colours_of(tagger.labels).items()),
        name_types=name_types if model.featuriser.config.reads_words else [],
        routes=[route for route in app.routes if getattr(route, "include_in_schema", False)],
        limits={"explained": MAX_EXPLAINED, "body": max_body},
    )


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
