"""The Celery task, and what a child process sets up for it."""

import os
import signal
import sys
import warnings
from functools import cache, partial
from typing import Any

from celery import current_app, shared_task, signals
from celery.exceptions import SecurityWarning
from kombu.utils.imports import symbol_by_name
from opentelemetry import trace

from thumbnails import wiring
from thumbnails.clients.channel import open_channel
from thumbnails.clients.storage import Storage
from thumbnails.clients.thumbnail_api import ThumbnailApi
from thumbnails.domain.events import GenerateMessage
from thumbnails.generation import Generation, Outcome
from thumbnails.settings.worker import WorkerSettings
from thumbnails.telemetry import export
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.traces import current_trace_context
from thumbnails.worker.verdicts import Report, Verdict

TASK_NAME = "thumbnails.generate"
CHILD_CANNOT_START = signal.SIGUSR2

# Celery takes a group that /etc/group lacks, as in most pods, for root. The danger that it means is pickle.
warnings.filterwarnings("ignore", category=SecurityWarning)


@shared_task(  # type: ignore[untyped-decorator]
    name=TASK_NAME, Request="thumbnails.worker.request:ConversionRequest", resultrepr_maxsize=sys.maxsize
)
def generate(*messages: dict[str, Any]) -> Report:
    """Make the thumbnails that these generate messages order, all of one source."""
    outcomes = _generation().run([GenerateMessage.from_message(message) for message in messages])
    return Report([_verdict(outcome) for outcome in outcomes])


def _verdict(outcome: Outcome) -> Verdict:
    with trace.use_span(outcome.span):
        uploaded = outcome.thumbnail.identity if outcome.thumbnail else None
        return Verdict(outcome.failure, uploaded, outcome.stage_seconds, current_trace_context())


@cache
def _generation() -> Generation:
    settings = WorkerSettings.load()
    wiring.start_telemetry(settings, export.WORKER_SERVICE, with_metrics=False)
    if settings.traces_endpoint:
        from opentelemetry.instrumentation.celery import CeleryInstrumentor

        CeleryInstrumentor().instrument()  # type: ignore[no-untyped-call]
    render = symbol_by_name(current_app.conf.thumbnails_renderer)
    identity, timeout = wiring.service_identity(settings), settings.outbound_request_timeout
    storage = Storage(open_channel(settings.storage_grpc_endpoint), identity, timeout)
    api = ThumbnailApi(open_channel(settings.thumbnail_service_grpc_endpoint), identity, timeout)
    return Generation(
        sources=storage,
        destinations=storage,
        bounds=settings.conversion_options.bounds,
        render=partial(render, options=settings.conversion_options),
        associate=api.associate,
        report_stale_source=api.report_stale_source,
    )


def _prepare_child(**_: Any) -> None:
    try:
        _generation()
    except Exception:
        # Celery would carry on, and this child would fail every message into the dead-letter queue.
        log.exception("A conversion process could not start")
        os.kill(os.getppid(), CHILD_CANNOT_START)
        signal.pause()


def _flush_spans(**_: Any) -> None:
    export.flush()


def _keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone once anything listens for this signal."""


signals.worker_process_init.connect(_prepare_child)
signals.worker_process_shutdown.connect(_flush_spans)
signals.setup_logging.connect(_keep_our_logging)
