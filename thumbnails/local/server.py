"""Builds the platform's parts and serves them until told to stop."""

import asyncio
import signal
from pathlib import Path
from types import ModuleType

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from thumbnails.local import rpc
from thumbnails.local.database import Database
from thumbnails.local.foreman import Foreman
from thumbnails.local.ledger import Ledger
from thumbnails.local.notification.broker import Broker
from thumbnails.local.notification.consumer_service import ConsumerService
from thumbnails.local.notification.publisher_service import PublisherService
from thumbnails.local.options import Options
from thumbnails.local.ports import HOST
from thumbnails.local.progress import READY
from thumbnails.local.state import StartError, StateFolder
from thumbnails.local.storage.announcer import Announcer
from thumbnails.local.storage.catalog import Catalog
from thumbnails.local.storage.disk import Disk
from thumbnails.local.storage.folder_service import CapabilitiesService, FolderService
from thumbnails.local.storage.metadata_service import MetadataService
from thumbnails.local.storage.metadata_store import MetadataStore
from thumbnails.local.storage.object_service import ObjectService
from thumbnails.local.storage.objects import Objects
from thumbnails.local.storage.watcher import Watcher
from thumbnails.pb import (
    capabilities_pb2,
    event_consumer_pb2,
    event_publisher_pb2,
    filefolder_service_pb2,
    fileobject_service_pb2,
    metadata_pb2,
)
from thumbnails.telemetry.logs import log

_MESSAGE_BYTES = 4 * 1024 * 1024
# NVIDIA's ovstorage sends chunks of a full 4 MiB, where the real service would have redirected the upload.
_STORAGE_MESSAGE_BYTES = _MESSAGE_BYTES + 1024


async def serve(options: Options) -> None:
    state = StateFolder(Path(options.state))
    state.claim("platform")
    for draft in state.uploads.iterdir():
        draft.unlink()
    database = Database(state.database)
    broker = Broker(database, options.limits)
    disk = Disk(Path(options.folder), state)
    announcer = Announcer(broker)
    catalog = Catalog(database, announcer)
    metadata = MetadataStore(database)
    watcher = Watcher(disk, catalog)
    jobs = [broker.enforce_timeouts, watcher.run]
    if options.plan:
        jobs.append(Foreman(broker, announcer, watcher, Ledger(options.plan, disk, catalog, metadata)).run)

    storage = {
        fileobject_service_pb2: ObjectService(disk, Objects(disk, catalog, metadata)),
        filefolder_service_pb2: FolderService(disk),
        capabilities_pb2: CapabilitiesService(),
        metadata_pb2: MetadataService(metadata),
    }
    servers = [
        await _listen(options.storage_port, state.token, storage, _STORAGE_MESSAGE_BYTES),
        await _listen(options.publisher_port, state.token, {event_publisher_pb2: PublisherService(broker)}),
        await _listen(options.consumer_port, state.token, {event_consumer_pb2: ConsumerService(broker)}),
    ]
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    announcer.wake()
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job()) for job in jobs]
        log.info(READY)
        await stop.wait()
        for task in tasks:
            task.cancel()
    await asyncio.gather(*(server.stop(grace=None) for server in servers))


async def _listen(
    port: int, token: str, services: dict[ModuleType, object], max_message_bytes: int = _MESSAGE_BYTES
) -> grpc.aio.Server:
    """`services` maps a generated module to what answers the one service in it."""
    server = grpc.aio.server(
        options=[
            ("grpc.so_reuseport", 0),
            ("grpc.enable_channelz", 0),
            ("grpc.keepalive_time_ms", 30_000),
            ("grpc.max_receive_message_length", max_message_bytes),
        ]
    )
    names = [health.SERVICE_NAME, reflection.SERVICE_NAME]
    for module, service in services.items():
        [descriptor] = module.DESCRIPTOR.services_by_name.values()
        names.append(descriptor.full_name)
        table = rpc.handlers(descriptor, service, token)
        # Storage's v1beta is a subset of v1alpha under another name. Its metadata service is another API.
        beta = [] if module is metadata_pb2 else [descriptor.full_name.replace("v1alpha", "v1beta")]
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(name, table) for name in {descriptor.full_name, *beta}]
        )
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    reflection.enable_server_reflection(names, server)
    try:
        server.add_insecure_port(f"{HOST}:{port}")
    except RuntimeError:
        raise StartError(f"Port {port} is in use.") from None
    await server.start()
    return server
