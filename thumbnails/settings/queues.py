"""What the consumers of both durable queues share."""

from typing import Annotated

from pydantic import AfterValidator, NonNegativeInt, PositiveInt

from thumbnails.settings.base import Duration, Settings, TextList


def _container_roots(prefixes: tuple[str, ...]) -> tuple[str, ...]:
    for prefix in prefixes:
        if not prefix.endswith("/"):
            raise ValueError(f"{prefix!r} must end in '/', or the broker refuses it")
    return prefixes


# For NOTIFICATIONS_QUEUE_RESOURCE_PREFIXES, which each process requires under its own conditions.
Prefixes = Annotated[TextList, AfterValidator(_container_roots)]


class QueueSettings(Settings):
    outbound_request_timeout: Duration = 30
    """The deadline of each publish, and of each call that a worker makes."""
    stream_timeout_secs: PositiveInt = 90
    """The deadline for creating a queue. It is not an idle limit."""
    reconnect_base_backoff_seconds: PositiveInt = 5
    """The first wait before a broken stream is opened again."""
    max_reconnect_backoff_seconds: PositiveInt = 60
    """The longest such wait."""
    nack_deferral_concurrency_limit: NonNegativeInt = 20
    """Failed deliveries held back at once. Below the broker's window of 20, retries lose their spacing."""
    nack_early_redelivery_limit: PositiveInt = 5
    """Early redeliveries of one message in a row before the stream is recycled."""
