"""Which new files get thumbnails."""

from dataclasses import dataclass
from enum import StrEnum

from thumbnails.domain import address
from thumbnails.domain.events import StorageEvent
from thumbnails.domain.template import DestinationTemplate


class Skip(StrEnum):
    FOLDER = "it is a folder or a folder's placeholder"
    THUMBNAIL = "it is itself a generated thumbnail"
    EXTENSION = "its extension is not that of an enabled image format"


def extension_of(resource_address: str) -> str:
    """In lower case; blank if the file's name has none."""
    _, dot, extension = address.without_query(resource_address).rpartition(".")
    return extension.lower() if dot and "/" not in extension else ""


@dataclass(frozen=True, slots=True)
class Eligibility:
    extensions: frozenset[str]
    templates: tuple[DestinationTemplate, ...]
    thumbnail_principal: str | None = None

    def reason_to_skip(self, event: StorageEvent) -> Skip | None:
        if event.address.endswith(("/", ".folder")) or "/.folder/" in event.address:
            return Skip.FOLDER
        if (
            event.from_thumbnail_pipeline
            or event.principal == self.thumbnail_principal
            or any(template.matches(event.address) for template in self.templates)
        ):
            return Skip.THUMBNAIL
        return None if extension_of(event.address) in self.extensions else Skip.EXTENSION
