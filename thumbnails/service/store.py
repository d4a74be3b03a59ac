"""Storage, as the use cases see it."""

from dataclasses import dataclass

from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.metadata import Metadata
from thumbnails.clients.storage import Storage
from thumbnails.domain.association import KEY_PREFIX
from thumbnails.domain.entries import Entry, target_side_entries


@dataclass(frozen=True, slots=True)
class Store:
    """Objects and their metadata under one token: the service's own, unless it came from `for_caller`."""

    objects: Storage
    metadata: Metadata
    is_callers: bool = False

    def for_caller(self, token: str) -> "Store":
        credential = CallerToken(token)
        return Store(self.objects.acting_as(credential), self.metadata.acting_as(credential), is_callers=True)

    def entries(self, target_address: str) -> list[Entry]:
        return target_side_entries(self.metadata.listing(target_address, KEY_PREFIX))
