"""Kombu's AMQP-like channel over the Notification API."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from amqp.exceptions import RecoverableConnectionError
from kombu.transport import virtual

from thumbnails.clients.rpc import CALL_ERRORS
from thumbnails.telemetry.logs import log
from thumbnails.transport import broadcasts, task_queues
from thumbnails.transport.broadcasts import Broadcast
from thumbnails.transport.deliveries import Delivery
from thumbnails.transport.feeds import Envelope, Feed, Parcel
from thumbnails.transport.link import BrokerError
from thumbnails.transport.subscriptions import Commands, FromWorkers
from thumbnails.transport.task_queues import TaskFeed


class ParcelMessage(virtual.Message):  # type: ignore[misc]
    parcel: Parcel


class Channel(virtual.Channel):  # type: ignore[misc]
    Message = ParcelMessage
    supports_fanout = True
    # The broker takes back what is unsettled when a stream ends. Kombu would publish a copy of it.
    do_restore = False

    def __init__(self, connection: Any, **options: Any) -> None:
        super().__init__(connection, **options)
        # By consumer tag.
        self.subscribers: dict[str, tuple[Feed, Callable[[Parcel], None]]] = {}

    def basic_publish(self, message: Envelope, exchange: str, routing_key: str, **_: Any) -> None:
        transport = self.connection
        with _as_kombu_errors():
            if kind := Broadcast.on(exchange):
                message["properties"]["delivery_info"].update(exchange=exchange, routing_key=routing_key)
                if kind is Broadcast.COMMAND:
                    self._require_inspection()
                if transport.has_inspection:
                    broadcasts.send(transport.link, kind, routing_key, message)
                return
            queues = self._queues_for(exchange, routing_key)
            self._inplace_augment_message(message, exchange, routing_key)
            for queue in queues:
                task_queues.publish(transport.link, queue, message)

    def basic_consume(
        self, queue: str, no_ack: bool, callback: Callable[[ParcelMessage], None], consumer_tag: str, **_: Any
    ) -> None:
        def deliver(parcel: Parcel) -> None:
            if message := self._message_from(parcel):
                self.qos.append(message, message.delivery_tag)
                if no_ack:
                    self.basic_ack(message.delivery_tag)
                callback(message)

        transport = self.connection
        if not (feed := transport.feeds.get(queue)):
            feed = TaskFeed(transport.link, queue, transport.policy)
            transport.task_feeds.append(feed)
        self.subscribers[consumer_tag] = feed, deliver
        feed.start(transport.wake)
        transport.wake()

    def basic_cancel(self, consumer_tag: str) -> None:
        if subscriber := self.subscribers.pop(consumer_tag, None):
            subscriber[0].stop()

    def basic_ack(self, delivery_tag: str, multiple: bool = False) -> None:
        self._settle(delivery_tag, Delivery.ack)

    def basic_reject(self, delivery_tag: str, requeue: bool = False) -> None:
        """There is no rejecting for good: a message that keeps coming back ends in the dead-letter queue."""
        self._settle(delivery_tag, Delivery.retry)

    def basic_qos(self, *arguments: Any, **options: Any) -> None:
        super().basic_qos(*arguments, **options)
        self.connection.wake()

    def close(self) -> None:
        for consumer_tag in list(self.subscribers):
            self.basic_cancel(consumer_tag)
        super().close()

    def _settle(self, delivery_tag: str, settle: Callable[[Delivery], None]) -> None:
        for delivery in self.qos.get(delivery_tag).parcel.deliveries:
            settle(delivery)
        self.qos.ack(delivery_tag)
        if self.connection:
            self.connection.wake()

    def _message_from(self, parcel: Parcel) -> ParcelMessage | None:
        try:
            # A redelivery may arrive while its earlier delivery still runs, so the sender's tag will not do.
            parcel.envelope["properties"]["delivery_tag"] = uuid.uuid4().hex
            message = ParcelMessage(parcel.envelope, channel=self)
        except (KeyError, TypeError, ValueError, AttributeError):
            log.error("An event holds a malformed Celery message")
            for delivery in parcel.deliveries:
                delivery.retry()
            return None
        message.parcel = parcel
        return message

    def _queues_for(self, exchange: str, routing_key: str) -> list[str]:
        if self.typeof(exchange).type == "fanout":
            raise BrokerError(f"this broker has no broadcast queues, so it cannot publish to {exchange!r}")
        if queues := self._lookup(exchange, routing_key):
            return list(queues)
        raise BrokerError(f"no queue declared here is bound to {exchange!r} by {routing_key!r}")

    def _require_inspection(self) -> None:
        if not self.connection.has_inspection:
            raise BrokerError(
                "inspection is off (ENABLE_TASK_INSPECTION, or the transport option inspection)"
            )

    def _queue_bind(self, exchange: str, routing_key: str, _pattern: Any, queue: str) -> None:
        transport, kind = self.connection, Broadcast.on(exchange)
        if kind is Broadcast.COMMAND and not transport.has_inspection:
            transport.feeds[queue] = Feed()
        elif kind is Broadcast.COMMAND:
            transport.feeds[queue] = Commands(transport.link, transport.options.get("allowed_principals", ()))
        elif kind:
            try:
                self._require_inspection()
                with _as_kombu_errors():
                    transport.feeds[queue] = FromWorkers(transport.link, kind, routing_key)
            except Exception:
                self.queue_unbind(queue, exchange, routing_key)
                raise

    def _delete(self, queue: str, exchange: str, routing_key: str, *_: Any, **__: Any) -> None:
        if not Broadcast.on(exchange):
            raise BrokerError("delete a durable queue with the Notification API's DeleteDurableQueue")
        self.get_table(exchange)[:] = [binding for binding in self.get_table(exchange) if binding[2] != queue]
        self.connection.feeds.pop(queue, Feed()).close()

    def _purge(self, queue: str) -> int:
        raise BrokerError("the Notification API cannot purge a queue")

    def _get(self, queue: str, timeout: float | None = None) -> Envelope:
        raise BrokerError("the Notification API cannot fetch single messages; consume the queue")


@contextmanager
def _as_kombu_errors() -> Iterator[None]:
    """Kombu retries a connection error as the caller's retry policy says."""
    try:
        yield
    except CALL_ERRORS as error:
        raise (RecoverableConnectionError if error.retryable else BrokerError)(str(error)) from None
