"""Runs a consumer's deliveries on threads, for a process that has other work to do."""

import threading
from collections.abc import Callable

from thumbnails.telemetry.logs import log
from thumbnails.transport.consumer import Consumer
from thumbnails.transport.deliveries import Delivery


class ThreadedConsumer:
    """`handle` settles its delivery. If it raises, or does not, the delivery is retried.

    Threads are started as they are needed. They are daemons, unlike an executor's, so that one that hangs
    cannot keep the process from ending.
    """

    def __init__(
        self,
        consumer: Consumer,
        handle: Callable[[Delivery], None],
        max_concurrent: int,
        restart_delay_seconds: float = 10,
    ) -> None:
        self._consumer, self._handle, self._restart_delay_seconds = consumer, handle, restart_delay_seconds
        self._work = threading.Condition()
        self._threads = self._idle_threads = 0
        self._supervisor = threading.Thread(target=self._supervise, name="consumer", daemon=True)
        consumer.capacity = max_concurrent
        consumer.ledger.on_claimable = self._find_a_thread

    def start(self) -> None:
        self._supervisor.start()

    def stop(self) -> None:
        """Returns at once."""
        self._consumer.stop()

    def join(self, timeout_seconds: float | None = None) -> None:
        self._supervisor.join(timeout_seconds)

    def _supervise(self) -> None:
        self._consumer.run_until_stopped(self._restart_delay_seconds)
        with self._work:
            self._work.notify_all()

    def _find_a_thread(self) -> None:
        with self._work:
            if not self._consumer.ledger.claimable():
                return
            if self._idle_threads:
                self._work.notify()
            elif self._threads < self._consumer.capacity:
                self._threads += 1
                threading.Thread(target=self._serve, name="delivery", daemon=True).start()

    def _serve(self) -> None:
        while delivery := self._next_delivery():
            self._find_a_thread()
            try:
                self._handle(delivery)
            except Exception:
                log.exception("Handling an event failed unexpectedly", delivery_key=delivery.key)
            delivery.retry()

    def _next_delivery(self) -> Delivery | None:
        ledger = self._consumer.ledger
        with self._work:
            while not self._consumer.is_stopping:
                if delivery := next(filter(ledger.claim, ledger.claimable()), None):
                    return delivery
                self._idle_threads += 1
                self._work.wait()
                self._idle_threads -= 1
        return None
