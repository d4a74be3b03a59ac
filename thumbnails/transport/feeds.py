"""What a Kombu channel consumes from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from thumbnails.transport.deliveries import Delivery

# A message as Kombu's virtual transports hold it: body, headers, properties and content type.
Envelope = dict[str, Any]


@dataclass(frozen=True)
class Parcel:
    """One Kombu message. Acknowledging or rejecting it settles those of its deliveries that are still open."""

    envelope: Envelope
    deliveries: Sequence[Delivery] = ()


@dataclass(frozen=True, slots=True)
class NotYet:
    seconds: float


class Feed:
    """Subclass it to turn events that Celery did not send into tasks. No method may block but `close`."""

    def start(self, wake: Callable[[], None]) -> None:
        """Call `wake`, from any thread, whenever `take` may have something new."""

    def take(self) -> Parcel | NotYet | None:
        """Called when the consumer has room."""
        return None

    def stop(self) -> None:
        """The consumer is cancelled, though it may still settle what it has."""

    def close(self) -> None:
        """The connection is closing."""
