"""Doing by hand what a worker does."""

import uuid

from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.thumbnail_api import ThumbnailApi
from thumbnails.domain.association import Resource
from thumbnails.domain.events import GENERATE, GenerateMessage


def ordered(events, source, count=2):
    return [GenerateMessage.from_message(message) for message in events.wait_for(GENERATE, source, count)]


def as_worker(api):
    return ThumbnailApi(api.channel, CallerToken(api.platform.token), 60)


def carry_out(api, store, message):
    thumbnail = Resource(message.destination, store.objects.write(message.destination, uuid.uuid4().bytes))
    as_worker(api).associate(message, thumbnail)
    return thumbnail


def blobs_of(store, messages):
    return [message.destination for message in messages if store.objects.identity_of(message.destination)]
