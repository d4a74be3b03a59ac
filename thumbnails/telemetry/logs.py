"""JSON lines on stdout, from our code and from libraries alike."""

import logging
import sys

import structlog
from opentelemetry import trace
from structlog.typing import EventDict, Processor, WrappedLogger

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()

_LEVEL_NAMES = {"warning": "warn", "critical": "error"}


def _add_trace_ids(_logger: WrappedLogger, _method: str, record: EventDict) -> EventDict:
    span = trace.get_current_span().get_span_context()
    if span.is_valid:
        record["trace_id"] = trace.format_trace_id(span.trace_id)
        record["span_id"] = trace.format_span_id(span.span_id)
    return record


def _lead_with_level_and_message(_logger: WrappedLogger, _method: str, record: EventDict) -> EventDict:
    level = record.pop("level")
    lead = {"timestamp": record.pop("timestamp"), "level": _LEVEL_NAMES.get(level, level)}
    return {**lead, "message": record.pop("event"), **record}


_PROCESSORS: list[Processor] = [
    structlog.processors.add_log_level,
    structlog.processors.TimeStamper(fmt="iso"),
    _add_trace_ids,
    structlog.processors.format_exc_info,
    _lead_with_level_and_message,
    structlog.processors.JSONRenderer(default=str),
]


def start_logs(level: int, *, to_stderr: bool = False) -> None:
    """Commands log to stderr, since their stdout is their result."""
    stream = sys.__stderr__ if to_stderr else sys.__stdout__
    structlog.configure(
        processors=_PROCESSORS,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(stream),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(stream)
    bridge = [structlog.stdlib.add_logger_name, structlog.stdlib.ProcessorFormatter.remove_processors_meta]
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=[*bridge, *_PROCESSORS]))
    # Libraries speak only of trouble: below that they print signed URLs and a line for every task.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.captureWarnings(True)
