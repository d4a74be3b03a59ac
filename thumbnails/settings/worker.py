"""The worker."""

from typing import Any

from pydantic import ValidationInfo, field_validator

from thumbnails.settings.base import Duration, Endpoint, Port, Settings, TextList, is_on, required_if
from thumbnails.settings.conversion import ConversionSettings
from thumbnails.settings.identity import IdentitySettings
from thumbnails.settings.queues import Prefixes, QueueSettings
from thumbnails.settings.telemetry import TelemetrySettings

_SHORTEST_REDELIVERY_SECONDS = 5


class ProbeSettings(Settings):
    bind_host: str = "0.0.0.0"
    """The address on which the probes and metrics are served."""
    health_port: Port = 8080
    """Their port. With 0, a free one is chosen and logged."""


class WorkerSettings(IdentitySettings, ProbeSettings, QueueSettings, ConversionSettings, TelemetrySettings):
    notifications_event_consumer_endpoint: Endpoint
    """The Notification API's consumer service."""
    notifications_queue_resource_prefixes: Prefixes
    """The watched container roots, as a comma list. Give the API and workers the same: they name the queue."""
    storage_grpc_endpoint: Endpoint
    """The Storage API."""
    thumbnail_service_grpc_endpoint: Endpoint
    """The API process's gRPC address, for associations."""
    redelivery_recycle_interval: Duration = 60
    """How long after a retryable failure a message is tried again. At least 5s."""
    shutdown_drain_timeout: Duration = 30
    """How long running conversions get to finish after SIGTERM."""
    enable_task_inspection: bool = False
    """Answer read-only Celery commands and send task events, for Flower and `celery inspect`."""
    notifications_event_aggregation_endpoint: Endpoint | None = None
    """The Notification API's publisher service. A worker needs it only for inspection."""
    task_inspection_allowed_principals: TextList = ()
    """Whose inspection commands are answered, as a comma list. Unset, only the service's own."""

    @field_validator("notifications_event_aggregation_endpoint")
    @classmethod
    def _needed_for_inspection(cls, value: Any, info: ValidationInfo) -> Any:
        return required_if(is_on(info, "enable_task_inspection"), value, "with ENABLE_TASK_INSPECTION")

    @field_validator("redelivery_recycle_interval")
    @classmethod
    def _spaced_enough(cls, seconds: float) -> float:
        if seconds < _SHORTEST_REDELIVERY_SECONDS:
            raise ValueError(f"must be at least {_SHORTEST_REDELIVERY_SECONDS}s")
        return seconds
