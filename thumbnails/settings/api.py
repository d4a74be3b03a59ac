"""The API process, and the commands that share its use cases."""

import re
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, NonNegativeInt, PlainValidator, PositiveInt, ValidationInfo, field_validator

from thumbnails.settings.base import AnyCase, Duration, Endpoint, Port, TextList, required_if
from thumbnails.settings.conversion import ConversionSettings
from thumbnails.settings.generation import GenerationSettings
from thumbnails.settings.identity import IdentitySettings
from thumbnails.settings.queues import Prefixes, QueueSettings
from thumbnails.settings.telemetry import TelemetrySettings

_LOOPBACK = "127.0.0.1"


class Listener(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _listener(value: Any) -> Listener:
    match = re.fullmatch(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):([0-9]{1,5})", str(value).strip())
    if not match or int(match[3]) > 65535:
        raise ValueError("must be host:port, such as 0.0.0.0:50051")
    return Listener(match[1] or match[2], int(match[3]))


class ServiceSettings(
    IdentitySettings, GenerationSettings, QueueSettings, ConversionSettings, TelemetrySettings
):
    storage_grpc_endpoint: Endpoint = "localhost:50001"
    """The Storage API."""
    storage_grpc_connect_timeout: Duration = 10
    """The deadline for connecting to Storage."""
    storage_grpc_request_timeout: Duration = 30
    """The deadline of each call that the API process makes to Storage."""
    storage_grpc_http2_keepalive_interval: Duration = 30
    """How often the connection to Storage is pinged, also when idle."""
    storage_grpc_keepalive_timeout: Duration = 10
    """How long a ping may go unanswered."""
    storage_grpc_tcp_keepalive: Duration = 60
    """gRPC has no TCP keepalive here, so this caps the ping interval, which serves the same end."""
    storage_metadata_max_retries: PositiveInt = 3
    """Attempts in all for each metadata read or write."""
    storage_metadata_initial_delay: Duration = 0.2
    """The wait before the second attempt. It then doubles."""
    storage_metadata_max_delay: Duration = 2
    """The longest such wait."""
    notifications_event_aggregation_endpoint: Endpoint | None = None
    """The Notification API's publisher service. Without it nothing can be ordered or announced."""
    notifications_event_consumer_endpoint: Endpoint | None = None
    """The Notification API's consumer service. Required when storage events are consumed."""
    notifications_queue_resource_prefixes: Prefixes = ()
    """The watched container roots, as a comma list. Give the API and workers the same: they name the queues."""
    development_mode: bool = False
    """Reads return a made-up entry to any token. The API then listens on loopback only."""


class _Modes(TelemetrySettings):
    synchronous_mode: bool = False
    """Convert inside the API process, before the reply. There are then no events and no workers."""
    disable_event_consumption: bool = False
    """Do not consume storage events."""
    event_consumer_server: Annotated[Literal["HTTP", "GRPC", "NONE"], AnyCase] = "HTTP"
    """`NONE` also turns the consumer off. `HTTP` and `GRPC` both leave it on."""


def _consumes_events(fields: dict[str, Any]) -> bool:
    is_off = fields.get("synchronous_mode") or fields.get("disable_event_consumption")
    return not is_off and fields.get("event_consumer_server") != "NONE"


# The modes come last so that they are validated first.
class ApiSettings(ServiceSettings, _Modes):
    bind_host: str = "0.0.0.0"
    """The address on which REST is served."""
    port: Port = 3000
    """The REST port. With 0, a free one is chosen and logged."""
    grpc_port: Annotated[Listener, PlainValidator(_listener)] = Listener("0.0.0.0", 50051)
    """The address on which gRPC is served, as host:port."""
    enable_cors: bool = False
    """Answer browsers' cross-origin requests."""
    cors_allowed_origins: TextList = ()
    """The origins that may make them, as a comma list. `*` allows any; unset, none."""
    enable_console: bool = False
    """Serve the console at /console."""
    console_flower_url: str | None = None
    """Where the console's link to Flower leads."""
    max_waiting_conversions: NonNegativeInt = 8
    """In synchronous mode, requests that may wait for a slot. Any more get 503."""
    event_processing_max_concurrent: PositiveInt = 100
    """Storage events in progress at once."""
    nack_redelivery_delay_secs: NonNegativeInt = 60
    """How long after a retryable failure a storage event is tried again."""
    task_cleanup_timeout_secs: PositiveInt = 30
    """How long running requests and events get to finish at shutdown."""
    notifications_provisioning_max_retries: NonNegativeInt = 4
    """Further attempts to create the storage-event queue."""
    reconnect_backoff_exponent_cap: Annotated[int, Field(ge=0, le=16)] = 4
    """How often the wait before reopening a stream may double."""
    health_warning_interval: PositiveInt = 10
    """Fruitless reconnects for each warning."""

    @field_validator("notifications_event_consumer_endpoint", "notifications_queue_resource_prefixes")
    @classmethod
    def _needed_for_events(cls, value: Any, info: ValidationInfo) -> Any:
        return required_if(_consumes_events(info.data), value, "unless DISABLE_EVENT_CONSUMPTION is true")

    @property
    def consumes_events(self) -> bool:
        return _consumes_events(vars(self))

    @property
    def rest_listener(self) -> Listener:
        return Listener(_LOOPBACK if self.development_mode else self.bind_host, self.port)

    @property
    def grpc_listener(self) -> Listener:
        return self.grpc_port._replace(host=_LOOPBACK) if self.development_mode else self.grpc_port
