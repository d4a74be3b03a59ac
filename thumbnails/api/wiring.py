"""The use cases, built from settings. The API process, the console and the operator commands all start here."""

from collections.abc import Callable
from functools import cached_property

import grpc

from thumbnails import wiring
from thumbnails.clients.channel import Keepalive, open_channel
from thumbnails.clients.metadata import Metadata, RetryPolicy
from thumbnails.clients.notifications import Publisher, Queues
from thumbnails.clients.storage import Storage
from thumbnails.domain import events
from thumbnails.domain.eligibility import Eligibility
from thumbnails.domain.entries import Entry, Filter
from thumbnails.domain.formats import extensions_of
from thumbnails.domain.generated import Ownership
from thumbnails.operations.coverage import Coverage
from thumbnails.operations.diagnosis import Diagnostician
from thumbnails.service.announce import Announcer
from thumbnails.service.associate import Associator
from thumbnails.service.converters import Converters
from thumbnails.service.create import Creator
from thumbnails.service.disassociate import Disassociator
from thumbnails.service.dispatch import Dispatcher, WorkerQueue
from thumbnails.service.outages import Outages
from thumbnails.service.query import fabricate, query
from thumbnails.service.reconcile import Reconciler
from thumbnails.service.storage_events import StorageEvents
from thumbnails.service.store import Store
from thumbnails.service.sweep import Sweeper
from thumbnails.service.synchronous import SynchronousMaker
from thumbnails.settings.api import ServiceSettings

_PROBE_SECONDS = 3


class Connections:
    """Clients under the service's identity. Nothing connects before its first call."""

    def __init__(self, settings: ServiceSettings, *, with_notifications: bool = True) -> None:
        self._settings = settings
        self.identity = wiring.service_identity(settings)
        keepalive = Keepalive(
            min(settings.storage_grpc_http2_keepalive_interval, settings.storage_grpc_tcp_keepalive),
            settings.storage_grpc_keepalive_timeout,
            when_idle=True,
        )
        self.storage_channel = open_channel(
            settings.storage_grpc_endpoint, keepalive, settings.storage_grpc_connect_timeout
        )
        self.publisher_channel: grpc.Channel | None = None
        self.consumer_channel: grpc.Channel | None = None
        if with_notifications and settings.notifications_event_aggregation_endpoint:
            self.publisher_channel = open_channel(settings.notifications_event_aggregation_endpoint)
        if with_notifications and settings.notifications_event_consumer_endpoint:
            self.consumer_channel = open_channel(settings.notifications_event_consumer_endpoint)

    def store(self, timeout_seconds: float, retries: RetryPolicy) -> Store:
        return Store(
            Storage(self.storage_channel, self.identity, timeout_seconds),
            Metadata(self.storage_channel, self.identity, timeout_seconds, retries),
        )

    def publisher(self, timeout_seconds: float) -> Publisher | None:
        channel = self.publisher_channel
        return Publisher(channel, self.identity, timeout_seconds) if channel else None

    def worker_queue(self, timeout_seconds: float) -> WorkerQueue | None:
        channel, prefixes = self.consumer_channel, self._settings.notifications_queue_resource_prefixes
        if not (channel and prefixes):
            return None
        return WorkerQueue(Queues(channel, self.identity, timeout_seconds), events.worker_queue(prefixes))


class Service:
    """`store` acts as the service; `store.for_caller(token)` as a caller. With `converters`, it is synchronous."""

    def __init__(self, settings: ServiceSettings, converters: Converters | None = None) -> None:
        self._settings = settings
        self.connections = Connections(settings, with_notifications=converters is None)
        self.specifications = settings.specifications
        self.ownership = Ownership(settings.templates)
        self.eligibility = Eligibility(
            extensions_of(settings.thumbnail_extra_formats),
            settings.templates,
            settings.generated_thumbnail_principal_identity,
        )
        retries = RetryPolicy(
            settings.storage_metadata_max_retries,
            settings.storage_metadata_initial_delay,
            settings.storage_metadata_max_delay,
        )
        self.store = self.connections.store(settings.storage_grpc_request_timeout, retries)
        publisher = self.connections.publisher(settings.outbound_request_timeout)
        self.announcer = Announcer(publisher)
        self.dispatcher = Dispatcher(
            settings.thumbnail_path_template,
            settings.notifications_queue_resource_prefixes,
            publisher,
            self.connections.worker_queue(settings.outbound_request_timeout),
        )
        self.reconciler = Reconciler(
            ownership=self.ownership,
            eligibility=self.eligibility,
            specifications=self.specifications,
            sweeper=Sweeper(self.announcer),
            dispatcher=None if converters else self.dispatcher,
        )
        self.associator = Associator(self.announcer, self.reconciler)
        self.disassociator = Disassociator(self.announcer)
        self.creator = Creator(
            self.specifications, self._maker(converters) if converters else self.dispatcher
        )
        self.coverage = Coverage(self.ownership, self.specifications)
        self.diagnostician = Diagnostician(
            prefixes=settings.notifications_queue_resource_prefixes,
            eligibility=self.eligibility,
            coverage=self.coverage,
            options=settings.conversion_options,
            time_limit_seconds=settings.conversion_time_limit,
        )
        self.query: Callable[[Store, str, Filter], list[Entry]] = (
            fabricate if settings.development_mode else query
        )

    @cached_property
    def storage_events(self) -> StorageEvents:
        return StorageEvents(
            store=self.store,
            eligibility=self.eligibility,
            specifications=self.specifications,
            dispatcher=self.dispatcher,
            reconciler=self.reconciler,
            outages=Outages(
                self.connections.store(_PROBE_SECONDS, RetryPolicy(attempts=1)),
                self.connections.publisher(_PROBE_SECONDS),
                self.connections.worker_queue(_PROBE_SECONDS),
                self.dispatcher.prefixes,
            ),
        )

    def _maker(self, converters: Converters) -> SynchronousMaker:
        return SynchronousMaker(
            template=self._settings.thumbnail_path_template,
            bounds=self._settings.conversion_options.bounds,
            converters=converters,
            associator=self.associator,
            own_store=self.store,
        )
