"""gRPC connections."""

from dataclasses import dataclass

import grpc

# One page of QueryMetadata may hold 16 MiB.
_MAX_RECEIVED_BYTES = 32 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class Keepalive:
    """HTTP/2 pings. The default stays within gRPC's stock ping policing, which the Notification API keeps."""

    interval_seconds: float = 330
    timeout_seconds: float = 20
    when_idle: bool = False


def open_channel(
    endpoint: str, keepalive: Keepalive | None = None, connect_timeout_seconds: float = 10
) -> grpc.Channel:
    """Connects on first use. `endpoint` is `host:port` or `http://host:port`; `https://` means TLS."""
    keepalive = keepalive or Keepalive()
    options = [
        ("grpc.max_receive_message_length", _MAX_RECEIVED_BYTES),
        ("grpc.keepalive_time_ms", int(keepalive.interval_seconds * 1000)),
        ("grpc.keepalive_timeout_ms", int(keepalive.timeout_seconds * 1000)),
        ("grpc.keepalive_permit_without_calls", int(keepalive.when_idle)),
        ("grpc.http2.max_pings_without_data", 0),
        # Despite its name, this is how long one attempt to connect may take.
        ("grpc.min_reconnect_backoff_ms", int(connect_timeout_seconds * 1000)),
        # Calls fail at once between attempts, which by default grow to two minutes apart.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        # A proxy meant for the internet must not be handed in-cluster calls and their tokens.
        ("grpc.enable_http_proxy", 0),
        # Reads a response stream on the calling thread, and so starts no thread for each call.
        ("SingleThreadedUnaryStream", 1),
    ]
    scheme, _, authority = endpoint.rstrip("/").rpartition("://")
    if scheme == "https":
        return grpc.secure_channel(authority, grpc.ssl_channel_credentials(), options)
    return grpc.insecure_channel(authority, options)
