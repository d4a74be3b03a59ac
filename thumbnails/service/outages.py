"""Tells an outage, which should pause the storage-event consumer, from one event's bad luck."""

from dataclasses import dataclass
from functools import partial

from thumbnails.clients.notifications import OutgoingEvent, Publisher
from thumbnails.clients.rpc import CallError, Code, RpcFailure, means_outage
from thumbnails.domain import address
from thumbnails.domain.events import GENERATE
from thumbnails.domain.orders import watched_spelling
from thumbnails.service.dispatch import DispatchFailure, WorkerQueue
from thumbnails.service.store import Store
from thumbnails.transport.probing import Probe

# No file has this name, and no queue takes this resource. Asking about the file that failed
# would let one broken file pause the consumer for good.
_NOBODY = ".thumbnail-service-probe"


@dataclass(frozen=True, slots=True)
class Outages:
    """Its clients have short deadlines of their own."""

    store: Store
    publisher: Publisher | None
    worker_queue: WorkerQueue | None
    prefixes: tuple[str, ...]

    def probe_for(self, error: CallError, source_address: str) -> Probe | None:
        if isinstance(error, DispatchFailure):
            return partial(self._can_publish, self.publisher) if self.publisher else None
        source = watched_spelling(source_address, self.prefixes) or ""
        root = next((prefix for prefix in self.prefixes if address.is_under(source, prefix)), None)
        return partial(self._storage_answers, address.canonical(root + _NOBODY)) if root else None

    def _storage_answers(self, nobodys_file: str) -> bool:
        """Objects and metadata are kept by different backends."""
        self.store.entries(nobodys_file)
        self.store.objects.identity_of(nobodys_file)
        return True

    def _can_publish(self, publisher: Publisher) -> bool:
        try:
            if self.worker_queue:
                self.worker_queue.ensure()
            if failure := publisher.publish_together([OutgoingEvent(GENERATE, _NOBODY, {"probe": True})])[0]:
                raise failure
        except RpcFailure as failure:
            # The grant is for the event type, so a denial would meet every other event too.
            return not means_outage(failure) and failure.code is not Code.PERMISSION_DENIED
        return True
