"""The usual way to build this: Celery on Redis, and a task for each thumbnail.

It makes the same Storage and API calls as our worker, through the same clients.
"""

import os
from functools import cache
from typing import Any

from celery import Celery

from thumbnails import wiring
from thumbnails.clients.channel import open_channel
from thumbnails.clients.storage import Storage
from thumbnails.clients.thumbnail_api import ThumbnailApi
from thumbnails.domain.association import Resource
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.events import GenerateMessage
from thumbnails.settings.identity import IdentitySettings

app = Celery(broker=os.environ["PEER_BROKER_URL"])
app.conf.update(task_acks_late=True, task_ignore_result=True)


@cache
def _clients() -> tuple[Storage, ThumbnailApi]:
    identity = wiring.service_identity(IdentitySettings.load())
    return (
        Storage(open_channel(os.environ["STORAGE_GRPC_ENDPOINT"]), identity, 60),
        ThumbnailApi(open_channel(os.environ["THUMBNAIL_SERVICE_GRPC_ENDPOINT"]), identity, 60),
    )


@app.task(name="generate")
def generate(library: str, fields: dict[str, Any]) -> None:
    from benchmarks.imaging_peers import PEERS  # libvips must not be loaded before the fork.

    (storage, api), message = _clients(), GenerateMessage.from_message(fields)
    source = storage.read(str(message.source.identity), Bounds().admit_source)
    [picture] = PEERS[library](source, [message.specification])
    api.associate(message, Resource(message.destination, storage.write(message.destination, picture)))
