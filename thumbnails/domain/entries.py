"""Association entries as they are found in Storage, where older services and other clients also write."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from google.protobuf import json_format
from google.protobuf.struct_pb2 import Value

from thumbnails.domain.association import THUMBNAIL_SIDE_KEY, Association, Resource, TargetType
from thumbnails.domain.events import text_at
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Transform
from thumbnails.domain.structs import from_value

_KEY = re.compile(r"thumbnail_([0-9]{1,10})x([0-9]{1,10})_([^_]*)_.*", re.DOTALL)
_TARGET_TYPES = {kind.value: kind for kind in TargetType}


@dataclass(slots=True, eq=False)
class Entry:
    """One metadata key. Whatever its value lacks is blank or None; with no thumbnail address it is malformed."""

    key: str
    etag: str
    thumbnail: Resource
    target: Resource
    target_type: TargetType | None
    specification: Any
    create_time: str | None
    # The value was JSON in a string, as early writers stored it.
    is_text: bool
    has_identity_field: bool

    @classmethod
    def parse(cls, key: str, value: Any, etag: str) -> Self:
        is_text = isinstance(value, str)
        fields = _from_json(value) if is_text else value
        fields = fields if isinstance(fields, dict) else {}
        thumbnail = _resource(fields.get("thumbnail"))
        return cls(
            key,
            etag,
            thumbnail,
            _resource(fields.get("association_target")),
            _TARGET_TYPES.get(text_at(fields, "target_type")),
            fields.get("specification"),
            text_at(fields, "create_time") or None,
            is_text,
            bool(thumbnail.address) and isinstance(fields["thumbnail"].get("resource_identity"), str),
        )

    @property
    def is_listable(self) -> bool:
        return self.has_identity_field and _KEY.fullmatch(self.key) is not None

    def as_conversion(self) -> Association | None:
        """The association, if it claims to be a whole IMAGE_TO_IMAGE one."""
        if text_at(self.specification, "type") != ImageSpecification.type:
            return None
        try:
            specification = ImageSpecification.from_fields(self.specification)
        except ValueError:
            return None
        return Association(self.thumbnail, self.target, self.target_type or TargetType.FILE, specification)


def target_side_entries(listing: Mapping[str, tuple[Any, str]]) -> list[Entry]:
    """`listing` holds the value and etag of each `thumbnail_*` key on one address."""
    return [Entry.parse(key, *stored) for key, stored in listing.items() if key != THUMBNAIL_SIDE_KEY]


@dataclass(frozen=True, slots=True)
class Filter:
    """Exact matches. None does not narrow."""

    specification: str | None = None
    width: int | None = None
    height: int | None = None
    encoding_format: Encoding | None = None
    transform_type: Transform | None = None
    crop_strategy: Crop | None = None

    def admits(self, entry: Entry) -> bool:
        if self.width or self.height or self.encoding_format:
            shape = _KEY.fullmatch(entry.key)
            if not (
                shape
                and self.width in (None, int(shape[1]))
                and self.height in (None, int(shape[2]))
                and self.encoding_format in (None, shape[3].upper())
            ):
                return False
        return (
            _specifies(entry, "type", self.specification)
            and _specifies(entry, "transform_type", self.transform_type)
            and _specifies(entry, "crop_strategy", self.crop_strategy)
        )


def _specifies(entry: Entry, name: str, wanted: str | None) -> bool:
    return wanted is None or (not entry.is_text and text_at(entry.specification, name).upper() == wanted)


def _resource(fields: Any) -> Resource:
    return Resource(text_at(fields, "resource_address"), text_at(fields, "resource_identity") or None)


def _from_json(text: str) -> Any:
    # Read as protobuf, and shallow, so that it holds nothing that a gRPC reply could not carry.
    with suppress(json_format.ParseError):
        return from_value(json_format.Parse(text, Value(), max_recursion_depth=20))
    return None
