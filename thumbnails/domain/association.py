"""The link between a thumbnail and what it shows, as it is kept in Storage metadata."""

import hashlib
import struct
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from thumbnails.domain.specification import ImageSpecification, Specification

KEY_PREFIX = "thumbnail_"
THUMBNAIL_SIDE_KEY = "thumbnail_metadata"


class TargetType(StrEnum):
    FILE = "FILE"
    FOLDER = "FOLDER"


@dataclass(frozen=True, slots=True)
class Resource:
    """An address, and the identity of one version there. Folders have no identity."""

    address: str
    identity: str | None = None

    def to_fields(self) -> dict[str, str]:
        identity = {"resource_identity": self.identity} if self.identity else {}
        return {"resource_address": self.address, **identity}


@dataclass(frozen=True, slots=True)
class Association:
    thumbnail: Resource
    target: Resource
    target_type: TargetType
    specification: Specification

    def key(self) -> str:
        """The target-side metadata key. Byte for byte NVIDIA's, so both services converge on one entry."""
        specification = self.specification
        digest = hashlib.sha256()
        for text in (self.target.address, self.thumbnail.identity or ""):
            encoded = text.encode()
            digest.update(struct.pack("<Q", len(encoded)) + encoded)
        digest.update(struct.pack("<II", specification.width, specification.height))
        digest.update(f"{specification.encoding_format}{specification.type}".encode())
        if isinstance(specification, ImageSpecification):
            digest.update(f"{specification.transform_type}{specification.crop_strategy}".encode())
            digest.update(struct.pack("<d?", specification.quality, specification.preserve_aspect_ratio))
        shape = f"{specification.width}x{specification.height}_{specification.encoding_format}"
        return f"{KEY_PREFIX}{shape}_{digest.hexdigest()[:24]}"

    def to_fields(self) -> dict[str, Any]:
        """The stored value, less its `create_time`."""
        return {
            "thumbnail": self.thumbnail.to_fields(),
            "association_target": self.target.to_fields(),
            "target_type": self.target_type.value,
            "specification": {"type": self.specification.type, **self.specification.to_fields()},
        }
