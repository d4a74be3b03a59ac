"""All that `thumbnails dead-letters` needs, which both the API's and a worker's environment have."""

from thumbnails.settings.base import Endpoint
from thumbnails.settings.identity import IdentitySettings
from thumbnails.settings.queues import Prefixes


class TriageSettings(IdentitySettings):
    notifications_event_consumer_endpoint: Endpoint
    notifications_queue_resource_prefixes: Prefixes
