"""Logs, traces and metrics. The OpenTelemetry SDK reads its other standard variables itself."""

import logging

from thumbnails.settings.base import Settings

_LEVELS = {
    "trace": logging.DEBUG,
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARNING,
    "warning": logging.WARNING,
    "error": logging.ERROR,
    "off": logging.CRITICAL,
}


class TelemetrySettings(Settings):
    log_level: str | None = None
    """debug, info, warn, error or off. Anything else means info."""
    rust_log: str = "info"
    """Read when LOG_LEVEL is unset. In a `component=level` list, the thumbnail components' level counts."""
    otel_logs_exporter: str = "console"
    """`none` turns logs off."""
    otel_traces_exporter: str = "otlp"
    """`none` turns trace export off."""
    otel_exporter_otlp_traces_endpoint: str | None = None
    """Where traces go, by OTLP over gRPC."""
    otel_metrics_exporter: str = "otlp"
    """`none` turns metric export off. /metrics still answers."""
    otel_exporter_otlp_metrics_endpoint: str | None = None
    """Where metrics go, by OTLP over gRPC."""
    otel_sdk_disabled: bool = False
    """Turns traces, metrics and logs off."""

    @property
    def log_threshold(self) -> int:
        if self.otel_sdk_disabled or self.otel_logs_exporter == "none":
            return _LEVELS["off"]
        general, ours = logging.INFO, []
        for directive in (self.log_level or self.rust_log).lower().split(","):
            component, _, name = directive.strip().rpartition("=")
            if name in _LEVELS and not component:
                general = _LEVELS[name]
            elif name in _LEVELS and component.startswith(("thumbnail", "task_worker")):
                ours.append(_LEVELS[name])
        return min(ours, default=general)

    @property
    def traces_endpoint(self) -> str | None:
        return self._exported_to(self.otel_traces_exporter, self.otel_exporter_otlp_traces_endpoint)

    @property
    def metrics_endpoint(self) -> str | None:
        return self._exported_to(self.otel_metrics_exporter, self.otel_exporter_otlp_metrics_endpoint)

    def _exported_to(self, exporter: str, endpoint: str | None) -> str | None:
        if self.otel_sdk_disabled or exporter == "none" or not endpoint:
            return None
        # The exporter takes a bare host:port for TLS; our other endpoints take it for plain text.
        return endpoint if "://" in endpoint else f"http://{endpoint}"
