"""Spans, and W3C trace context across processes."""

from collections.abc import Mapping

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

tracer = trace.get_tracer("thumbnails")
_propagator = TraceContextTextMapPropagator()


def current_trace_context() -> dict[str, str]:
    """`traceparent` and `tracestate` of the current span; empty outside a trace."""
    carrier: dict[str, str] = {}
    _propagator.inject(carrier)
    return carrier


def parent_from(carrier: Mapping[str, str]) -> Context | None:
    """The `context` for a span that continues the carrier's trace. With none there, the current span is parent."""
    context = _propagator.extract(carrier)
    return context if trace.get_current_span(context).get_span_context().is_valid else None
