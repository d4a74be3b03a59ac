"""The parent process: it joins the queue's consumer to Celery's, serves the probes, and drains on a signal."""

import os
import signal
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from billiard.util import get_logger as pool_logger
from celery.exceptions import WorkerTerminate
from celery.worker import state
from celery.worker.consumer import Consumer as CeleryConsumer

from thumbnails import allocator, wiring
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CredentialError
from thumbnails.domain.events import worker_queue
from thumbnails.settings.worker import WorkerSettings
from thumbnails.telemetry import export
from thumbnails.telemetry.logs import log
from thumbnails.transport.consumer import Consumer
from thumbnails.transport.policy import Backoff, Policy
from thumbnails.transport.provisioning import ProvisioningError
from thumbnails.worker.configuration import QUEUE_NAME
from thumbnails.worker.dependencies import Dependencies
from thumbnails.worker.inspection import refuse_other_commands
from thumbnails.worker.intake import Intake, delivery_key
from thumbnails.worker.metrics import Metrics
from thumbnails.worker.outcomes import Outcomes
from thumbnails.worker.probes import serve_probes
from thumbnails.worker.task import CHILD_CANNOT_START

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, CHILD_CANNOT_START)
_CHILD_CHECK_SECONDS = 0.25
_SHARED_MEMORY = Path("/dev/shm")


class Parent(CeleryConsumer):  # type: ignore[misc]
    """Celery builds this, as its `worker_consumer`, before it starts the children."""

    def __init__(
        self, *arguments: Any, controller: Any, worker_options: dict[str, Any], **options: Any
    ) -> None:
        self._settings = settings = WorkerSettings.load()
        wiring.start_telemetry(settings, export.WORKER_SERVICE)
        # Celery's banner and the pool's own logger would print lines that are not JSON.
        controller.quiet = True
        pool_logger().propagate = True
        refuse_other_commands()
        allocator.tune_for_children()
        # The pool maps a temporary file, and /tmp may be read-only. It keeps its semaphores here anyway.
        if _SHARED_MEMORY.is_dir():
            tempfile.tempdir = str(_SHARED_MEMORY)
        worker_options = worker_options | {
            "without_gossip": True,
            "without_mingle": True,
            "without_heartbeat": not settings.enable_task_inspection,
        }
        super().__init__(*arguments, controller=controller, worker_options=worker_options, **options)

        identity = wiring.service_identity(settings)
        self._policy = self.policy(settings)
        self._consumer = Consumer(
            open_channel(settings.notifications_event_consumer_endpoint),
            identity,
            worker_queue(settings.notifications_queue_resource_prefixes),
            self._policy,
            delivery_key,
        )
        self._consumer.capacity = controller.concurrency
        outcomes = Outcomes(Metrics(self._consumer), Dependencies(settings, identity))
        self._intake = Intake(self._consumer.ledger, outcomes)
        try:
            serve_probes(settings.bind_host, settings.health_port, self._consumer)
        except OSError as error:
            address = f"{settings.bind_host}:{settings.health_port}"
            raise SystemExit(f"Error: cannot listen on {address} (HEALTH_PORT): {error.strerror}") from None

    def policy(self, settings: WorkerSettings) -> Policy:
        return Policy(
            redelivery_delay_seconds=settings.redelivery_recycle_interval,
            max_held_nacks=settings.nack_deferral_concurrency_limit,
            early_redelivery_limit=settings.nack_early_redelivery_limit,
            backoff=Backoff(settings.reconnect_base_backoff_seconds, settings.max_reconnect_backoff_seconds),
            open_timeout_seconds=settings.stream_timeout_secs,
            settle_timeout_seconds=settings.shutdown_drain_timeout,
            ack_batch_seconds=0.5,
        )

    def connect(self) -> Any:
        connection = super().connect()
        connection.transport.feeds[QUEUE_NAME] = self._intake
        return connection

    def start(self) -> None:
        # Celery's warm shutdown has no time limit, and its cold one waits for a child that hangs in native code.
        for number in _STOP_SIGNALS:
            signal.signal(number, self._on_stop_signal)
        threading.Thread(target=self._consume, name="consumer", daemon=True).start()
        # The pool often looks for a dead child a moment too early, and would then not look again for 5 s.
        self.timer.call_repeatedly(_CHILD_CHECK_SECONDS, self.pool.maintain_pool)
        super().start()

    def _on_stop_signal(self, number: int, _frame: object) -> None:
        if number == CHILD_CANNOT_START:
            self.controller.exitcode = 1
        # On a thread, because the code that the signal interrupted may hold a lock that this needs.
        threading.Thread(target=self._drain, name="drain", daemon=True).start()

    def _drain(self) -> None:
        if self._consumer.is_stopping:
            return
        self._consumer.stop()
        log.info("[SHUTDOWN] Draining", running=self._consumer.ledger.active)
        # The consumer ends us sooner, unless it is stuck in a call to something that does not answer.
        time.sleep(self._policy.settle_timeout_seconds + self._policy.close_grace_seconds + 0.5)
        self.hub.call_soon(self._exit)

    def _consume(self) -> None:
        try:
            self._consumer.run()
        except (CredentialError, ProvisioningError) as error:
            log.error("The worker could not start", reason=str(error))
            self.controller.exitcode = 1
        except Exception:
            log.exception("The worker's consumer crashed")
            self.controller.exitcode = 1
        self.hub.call_soon(self._exit)

    def _exit(self) -> None:
        """The stream is closed, so whatever still runs is the broker's again."""
        pool_logger().disabled = True
        for request in state.reserved_requests:
            request.abandon()
        # Idle children are given the time to end by themselves only if they have spans to send.
        if state.reserved_requests or not self._settings.traces_endpoint:
            for pid in self.pool.info["processes"]:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        raise WorkerTerminate(self.controller.exitcode)
