"""Everything that runs in the API process, and its life from start to drain."""

import threading
import time
from collections.abc import Callable, Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from thumbnails import wiring
from thumbnails.api.rest.app import create_app
from thumbnails.api.rpc.server import GrpcServer
from thumbnails.api.server import request_threads
from thumbnails.api.wiring import Service
from thumbnails.clients.credentials import CredentialError
from thumbnails.domain.events import storage_queue
from thumbnails.service.converters import Converter, Converters
from thumbnails.service.storage_events import delivery_key
from thumbnails.settings.api import ApiSettings
from thumbnails.telemetry import export
from thumbnails.telemetry.logs import log
from thumbnails.transport.consumer import Consumer
from thumbnails.transport.metrics import observe_consumer
from thumbnails.transport.policy import Backoff, Policy
from thumbnails.transport.threads import ThreadedConsumer

_ANNOUNCEMENT_FLUSH_SECONDS = 5


class StartupError(Exception):
    """The process cannot serve."""


class ApiProcess:
    """A WSGI application for REST. gRPC and the storage-event consumer run between `start` and `finish`."""

    def __init__(self, settings: ApiSettings) -> None:
        wiring.start_telemetry(settings, export.API_SERVICE)
        self._settings = settings
        self._stopping, self._stop_lock = threading.Event(), threading.Lock()
        self._converters = _converters(settings) if settings.synchronous_mode else None
        self._service = Service(settings, self._converters)
        self._grpc = GrpcServer(self._service, request_threads(settings))
        self._consumer = _consumer(settings, self._service)
        self._app = create_app(settings, self._service, lambda: self._grpc.is_serving)
        self._has_started, self._deadline = False, 0.0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._app(environ, start_response)

    def start(self, on_grpc_end: Callable[[], None]) -> None:
        """Raises StartupError, unless it was `stop` that cut the start short."""
        listener = self._settings.grpc_listener
        try:
            self._service.connections.identity.wait_until_ready(stop=self._stopping)
            port = self._grpc.start(listener)
        except CredentialError as error:
            if self._stopping.is_set():
                return
            raise StartupError(str(error)) from None
        except RuntimeError:
            raise StartupError(f"cannot listen on {listener} (GRPC_PORT); is it in use?") from None
        log.info("[GRPC] Server listening on", host=listener.host, port=port)
        self._warn_of_settings()
        threading.Thread(target=self._watch_grpc, args=[on_grpc_end], name="grpc-watch", daemon=True).start()
        if self._consumer:
            self._consumer.start()
        self._has_started = True

    def stop(self) -> None:
        """Take no new work. Returns at once."""
        with self._stop_lock:
            if self._stopping.is_set():
                return
            self._stopping.set()
            grace = self._settings.task_cleanup_timeout_secs
            self._deadline = time.monotonic() + grace
            self._grpc.stop(grace)
            if self._consumer:
                self._consumer.stop()
            log.info("[SHUTDOWN] Taking no new work", grace_seconds=grace)

    def finish(self) -> None:
        """Wait for running work, and send what is still to be sent."""
        self.stop()
        if self._has_started:
            # Again, in case the first stop came just before the server started.
            self._grpc.stop(max(self._deadline - time.monotonic(), 0))
            self._grpc.wait()
        if self._has_started and self._consumer:
            self._consumer.join(self._deadline + Policy().close_grace_seconds - time.monotonic())
        if self._converters:
            self._converters.close()
        self._service.announcer.close(_ANNOUNCEMENT_FLUSH_SECONDS)
        export.flush()
        log.info("[SHUTDOWN] The API has stopped")

    def _watch_grpc(self, on_end: Callable[[], None]) -> None:
        self._grpc.wait()
        if not self._stopping.is_set():
            log.error("[GRPC] The server stopped by itself")
            on_end()

    def _warn_of_settings(self) -> None:
        settings = self._settings
        if settings.development_mode:
            log.warning("DEVELOPMENT_MODE is on: reads are made up, and need no valid token")
        if not (settings.synchronous_mode or settings.notifications_event_aggregation_endpoint):
            log.warning(
                "NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT is not set: nothing will be ordered or announced"
            )


def _converters(settings: ApiSettings) -> Converters:
    slots = range(settings.max_concurrent_conversions)
    converters = [Converter(settings.conversion_options, settings.conversion_time_limit) for _ in slots]
    return Converters(converters, settings.max_waiting_conversions)


def _consumer(settings: ApiSettings, service: Service) -> ThreadedConsumer | None:
    channel = service.connections.consumer_channel
    if not (settings.consumes_events and channel):
        return None
    policy = Policy(
        redelivery_delay_seconds=settings.nack_redelivery_delay_secs,
        max_held_nacks=settings.nack_deferral_concurrency_limit,
        early_redelivery_limit=settings.nack_early_redelivery_limit,
        backoff=Backoff(
            settings.reconnect_base_backoff_seconds,
            settings.max_reconnect_backoff_seconds,
            settings.reconnect_backoff_exponent_cap,
        ),
        reconnects_per_warning=settings.health_warning_interval,
        open_timeout_seconds=settings.stream_timeout_secs,
        provisioning_retries=settings.notifications_provisioning_max_retries,
        attach_when_denied=True,
        token_check_seconds=30,
        settle_timeout_seconds=settings.task_cleanup_timeout_secs,
    )
    queue = storage_queue(settings.notifications_queue_resource_prefixes)
    consumer = Consumer(channel, service.connections.identity, queue, policy, delivery_key)
    observe_consumer("thumbnail_api_", consumer)
    return ThreadedConsumer(consumer, service.storage_events.handle, settings.event_processing_max_concurrent)
