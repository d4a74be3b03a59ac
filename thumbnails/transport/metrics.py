"""What the API and the worker both report of their queue's consumer."""

from thumbnails.telemetry.metrics import observe_gauge, observe_totals
from thumbnails.transport.consumer import Consumer


def observe_consumer(prefix: str, consumer: Consumer) -> None:
    observe_totals(f"{prefix}nacks_total", "Negative acknowledgements sent.", "reason", consumer.nacks)
    observe_totals(
        f"{prefix}session_ends_total", "Ends of the queue's stream.", "cause", consumer.session_ends
    )
    observe_gauge(
        f"{prefix}unacknowledged_deliveries", "Deliveries running or held.", lambda: consumer.unacknowledged
    )
    observe_gauge(
        f"{prefix}dependency_paused", "1 while a dependency is down.", lambda: int(consumer.is_paused)
    )
    observe_gauge(
        f"{prefix}consumer_ready", "1 while the queue is being consumed.", lambda: int(consumer.is_ready)
    )
