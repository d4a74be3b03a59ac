"""The embedded platform, the API process and workers, all real processes."""

import itertools
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.api.running import Api
from tests.support.platform import Platform
from tests.support.processes import THUMBNAILS, Process, free_port
from tests.support.waiting import wait_until
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.metadata import Metadata, RetryPolicy
from thumbnails.clients.notifications import OutgoingEvent, Publisher
from thumbnails.clients.storage import Storage
from thumbnails.domain.association import Resource
from thumbnails.domain.events import STORAGE_CREATED

READY = "Consuming from the durable queue"


class Rig(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.home = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.platform = self.enter_context(Platform(self.home))
        self.api = self.enter_context(Api(self.platform))
        self.api.process.wait_for_log(READY)
        self.environment = self.platform.environment(THUMBNAIL_SERVICE_GRPC_ENDPOINT=self.api.grpc_endpoint)
        token = CallerToken(self.platform.token)
        self.storage = Storage(open_channel(self.platform.storage_endpoint), token, 60)
        self._publisher = Publisher(open_channel(self.platform.publisher_endpoint), token, 60)
        self._metadata = Metadata(open_channel(self.platform.storage_endpoint), token, 60, RetryPolicy())
        self._numbers = itertools.count()
        self._health_ports: list[int] = []

    def add_worker(self, slots: int = 2) -> Process:
        self._health_ports.append(free_port())
        variables = {"HEALTH_PORT": self._health_ports[-1], "MAX_CONCURRENT_CONVERSIONS": slots}
        worker = self.enter_context(Process([*THUMBNAILS, "worker"], self.environment | variables))
        worker.wait_for_log(READY)
        return worker

    def stage(self, contents: Iterable[tuple[str, bytes]]) -> list[Resource]:
        """New sources, in a hidden folder so that the platform does not announce them."""
        (self.platform.root / ".staged").mkdir(exist_ok=True)
        addresses = []
        for name, content in contents:
            path = f".staged/{next(self._numbers)}-{name}"
            (self.platform.root / path).write_bytes(content)
            addresses.append(self.platform.address(path))
        return [Resource(address, self.storage.identity_of(address)) for address in addresses]

    def announce(self, sources: Sequence[Resource]) -> None:
        events = [OutgoingEvent(STORAGE_CREATED, source.address, source.to_fields()) for source in sources]
        for start in range(0, len(events), 500):
            assert not any(self._publisher.publish_together(events[start : start + 500]))

    def wait_for_thumbnails(self, sources: Iterable[Resource], interval_seconds: float = 0.05) -> None:
        """Asks Storage itself, and seldom, so as to add nothing to the API's CPU time."""
        for source in reversed(list(sources)):
            wait_until(lambda: self.entry_count(source.address) == 2, source.address, 900, interval_seconds)  # noqa: B023

    def entry_count(self, address: str) -> int:
        return len(self._metadata.listing(address, "thumbnail_"))

    def worker_total(self, metric: str) -> float:
        pages = [
            httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text for port in self._health_ports
        ]
        families = [family for page in pages for family in text_string_to_metric_families(page)]
        return sum(sample.value for family in families for sample in family.samples if sample.name == metric)
