"""The Flask application: its routes, and what every reply goes through."""

import time
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from opentelemetry.trace import SpanKind, StatusCode
from werkzeug.exceptions import HTTPException

from thumbnails.api import metrics
from thumbnails.api.console.routes import Console
from thumbnails.api.rest import documentation
from thumbnails.api.rest.admission import Admission
from thumbnails.api.rest.exchange import error_body, refused, reply
from thumbnails.api.rest.operations import Operations
from thumbnails.api.server import request_threads
from thumbnails.api.wiring import Service
from thumbnails.service.errors import Refusal
from thumbnails.settings.api import ApiSettings
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.metrics import PROMETHEUS_CONTENT_TYPE, prometheus_text
from thumbnails.telemetry.traces import parent_from, tracer


def create_app(settings: ApiSettings, service: Service, is_grpc_serving: Callable[[], bool]) -> Flask:
    app = _ObservedFlask(Admission(request_threads(settings)))
    app.register_blueprint(Operations(service).blueprint())
    documentation.add_to(app)
    app.register_error_handler(Refusal, refused)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Exception, _defect)
    if settings.enable_console:
        app.register_blueprint(Console(settings, service).blueprint())
    if settings.enable_cors:
        app.after_request(partial(_allow_origin, settings.cors_allowed_origins))

    @app.get("/health")
    def ready() -> Response:
        return reply({"status": "OK"}) if is_grpc_serving() else reply({"status": "GRPC_UNAVAILABLE"}, 503)

    @app.get("/health/live")
    def live() -> Response:
        return reply({"status": "OK"})

    @app.get("/metrics")
    def scrape() -> Response:
        return Response(prometheus_text(), content_type=PROMETHEUS_CONTENT_TYPE)

    return app


class _ObservedFlask(Flask):
    """Gives each request a span, and counts it."""

    def __init__(self, admission: Admission) -> None:
        super().__init__(__name__, static_folder=None)
        self._admission = admission

    def dispatch_request(self) -> ResponseReturnValue:
        # What may call Storage is in a blueprint; the probes are not.
        with self._admission.place() if request.blueprint else nullcontext():
            return super().dispatch_request()

    def full_dispatch_request(self) -> Response:
        started, environ, rule = time.perf_counter(), request.environ, request.url_rule
        labels = metrics.http_labels(
            environ["REQUEST_METHOD"], rule.rule if rule else None, environ["SERVER_PROTOCOL"]
        )
        name = f"{labels['http.request.method']} {labels['http.route']}"
        parent = None
        if traceparent := environ.get("HTTP_TRACEPARENT"):
            parent = parent_from(
                {"traceparent": traceparent, "tracestate": environ.get("HTTP_TRACESTATE", "")}
            )
        with tracer.start_as_current_span(name, parent, SpanKind.SERVER, labels) as span:
            response = super().full_dispatch_request()
            span.set_attribute("http.response.status_code", response.status_code)
            if response.status_code >= 500:
                span.set_status(StatusCode.ERROR)
        seconds = time.perf_counter() - started
        sizes = request.content_length or 0, response.content_length or 0
        metrics.record_http(labels, response.status_code, seconds, min(sizes[0], 2**32), sizes[1])
        return response


def _http_error(error: HTTPException) -> Response:
    response = reply(error_body(error.description or error.name), error.code or 500)
    response.headers.update([header for header in error.get_headers() if header[0] != "Content-Type"])
    return response


def _defect(_error: Exception) -> Response:
    log.exception("A request failed unexpectedly", route=str(request.url_rule))
    return reply(error_body("internal error"), 500)


def _allow_origin(allowed: Collection[str], response: Response) -> Response:
    response.vary.add("Origin")
    if request.origin and (request.origin in allowed or "*" in allowed):
        response.access_control_allow_origin = "*" if "*" in allowed else request.origin
        if request.method == "OPTIONS":
            response.headers["Access-Control-Allow-Methods"] = "GET, POST, DELETE, OPTIONS"
            response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, Accept"
    return response
