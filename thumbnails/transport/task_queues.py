"""Celery's own queues, each as a durable queue."""

import hashlib
import json
import re
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from thumbnails.clients.notifications import OutgoingEvent, Queues
from thumbnails.domain.events import Queue
from thumbnails.telemetry.logs import log
from thumbnails.transport.consumer import Consumer
from thumbnails.transport.deliveries import fingerprint
from thumbnails.transport.feeds import Envelope, Feed, Parcel
from thumbnails.transport.link import MAX_MESSAGE_BYTES, BrokerError, Link, message_bytes
from thumbnails.transport.policy import Policy

TASK = "celery.task"
_CREATE_TIMEOUT_SECONDS = 15
# An event that no queue matches is lost without a word, and queues can expire or be deleted.
_TRUST_QUEUE_SECONDS = 10


def durable_queue(namespace: str, name: str) -> Queue:
    """Queue ids take few characters, so a digest tells apart the names that read the same."""
    digest = hashlib.sha256(json.dumps([namespace, name]).encode()).hexdigest()[:12]
    readable = re.sub(r"[^A-Za-z0-9._-]", "_", f"{namespace}-{name}")[:150]
    queue_id = f"celery-{readable}-{digest}"
    return Queue(queue_id, (TASK,), (queue_id,))


def publish(link: Link, name: str, envelope: Envelope) -> None:
    # One string, because a Struct would turn integers into doubles.
    message = {"envelope": json.dumps(envelope, default=str, separators=(",", ":"))}
    if (size := message_bytes(message)) > MAX_MESSAGE_BYTES:
        raise BrokerError(
            f"the message takes {size} bytes and the broker's limit is {MAX_MESSAGE_BYTES} (64 KiB); "
            "pass a reference to the data in place of the data"
        )
    queue, ensured_at = durable_queue(link.namespace, name), _ensured_at(link)
    if time.monotonic() - ensured_at.get(name, float("-inf")) > _TRUST_QUEUE_SECONDS:
        Queues(link.consumer_channel, link.identity, _CREATE_TIMEOUT_SECONDS).ensure(queue)
        ensured_at[name] = time.monotonic()
    link.publisher.publish(OutgoingEvent(TASK, queue.id, message))


@cache
def _ensured_at(_link: Link) -> dict[str, float]:
    return {}


class TaskFeed(Feed):
    def __init__(self, link: Link, name: str, policy: Policy) -> None:
        self._consumer = Consumer(
            link.consumer_channel,
            link.identity,
            durable_queue(link.namespace, name),
            policy,
            key_of=lambda _event_type, message: fingerprint(message),
        )
        self._thread = threading.Thread(target=self._consumer.run_until_stopped, name="consumer", daemon=True)

    def start(self, wake: Callable[[], None]) -> None:
        self._consumer.ledger.on_claimable = wake
        self._thread.start()

    def take(self) -> Parcel | None:
        ledger = self._consumer.ledger
        for delivery in filter(ledger.claim, ledger.claimable()):
            if envelope := _envelope_in(delivery.message):
                return Parcel(envelope, [delivery])
            log.error("A task event holds no Celery message", principal=delivery.principal)
            delivery.retry()
        return None

    def stop(self) -> None:
        self._consumer.stop()

    def close(self) -> None:
        self._consumer.stop()
        self._consumer.ledger.abandon_running()
        self._thread.join(_CREATE_TIMEOUT_SECONDS)


def _envelope_in(message: dict[str, Any]) -> Envelope | None:
    try:
        envelope = json.loads(message["envelope"])
    except (KeyError, TypeError, ValueError):
        return None
    return envelope if isinstance(envelope, dict) else None
