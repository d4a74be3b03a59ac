"""From a broker URL and its options to clients of the Notification API."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

import structlog
from kombu.exceptions import OperationalError
from kombu.utils.imports import symbol_by_name

from thumbnails.clients.channel import open_channel
from thumbnails.clients.identity import ServiceIdentity
from thumbnails.clients.notifications import Publisher
from thumbnails.clients.token_sources import TokenFile

SCHEME = "notification"
MAX_MESSAGE_BYTES = 65536
_PUBLISH_TIMEOUT_SECONDS = 15


class BrokerError(OperationalError):  # type: ignore[misc]
    """The broker cannot do what was asked, and asking again will not help."""


def broker_url(consumer_endpoint: str, publisher_endpoint: str | None) -> str:
    scheme, _, authority = consumer_endpoint.rpartition("://")
    query = {"publisher": publisher_endpoint, "tls": "true" if scheme == "https" else None}
    text = urlencode({name: value for name, value in query.items() if value}, safe=":/")
    return f"{SCHEME}://{authority}?{text}".removesuffix("?")


def message_bytes(message: dict[str, str]) -> int:
    """As the broker counts them."""
    return len(json.dumps(message))


@dataclass(frozen=True)
class Link:
    """Celery opens many connections. Those with the same settings share one link, and so one token."""

    url: str
    # Keeps the queues and broadcasts of one application apart from another's.
    namespace: str = "default"
    token_file: str | None = None
    # `module:function` of a function that returns a ServiceIdentity, in place of a token file.
    identity_from: str | None = None
    # Clients must not cross a fork.
    process: int = field(default_factory=os.getpid)

    @classmethod
    def shared(cls, url: str, options: Mapping[str, Any]) -> Self:
        known = {
            name: options[name] for name in ("namespace", "token_file", "identity_from") if name in options
        }
        link: Self = _first_equal(cls(url, **known))
        return link

    @cached_property
    def identity(self) -> ServiceIdentity:
        if self.identity_from:
            identity: ServiceIdentity = symbol_by_name(self.identity_from)()
            return identity
        if path := self.token_file or os.environ.get("ACCESS_TOKEN_FILE_PATH"):
            return ServiceIdentity(TokenFile(Path(path)))
        raise BrokerError(
            "the broker needs a token: set ACCESS_TOKEN_FILE_PATH, or token_file or identity_from "
            "in broker_transport_options"
        )

    @cached_property
    def consumer_channel(self) -> Any:
        scheme = "https://" if self._query.get("tls") == "true" else ""
        return open_channel(scheme + urlsplit(self.url).netloc)

    @cached_property
    def publisher(self) -> Publisher:
        if "publisher" not in self._query:
            raise BrokerError(f"to publish, the broker URL must be {SCHEME}://host:port?publisher=host:port")
        return Publisher(open_channel(self._query["publisher"]), self.identity, _PUBLISH_TIMEOUT_SECONDS)

    @property
    def _query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))


@cache
def _first_equal(link: Link) -> Any:
    if not structlog.is_configured():
        # In somebody else's application, our lines belong in its log and not on its stdout.
        structlog.configure(
            processors=[structlog.dev.ConsoleRenderer(colors=False, pad_event_to=0)],
            logger_factory=structlog.stdlib.LoggerFactory(),
        )
    return link
