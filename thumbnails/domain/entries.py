"""Association entries as they are found in Storage, where older services and other clients also write."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from google.protobuf import json_format
from google.protobuf.struct_pb2 import Value

from thumbnails.domain.association import THUMBNAIL_SIDE_KEY, Association, Resource, TargetType
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Transform
from thumbnails.domain.structs import from_value

_KEY = re.compile(r"thumbnail_([0-9]{1,10})x([0-9]{1,10})_([^_]*)_.*", re.DOTALL)
_TARGET_TYPES = {kind.value: kind for kind in TargetType}
_NOTHING = Value()


@dataclass(slots=True, eq=False)
class Entry:
    """One metadata key. Whatever its value lacks is blank or None; with no thumbnail address it is malformed."""

    key: str
    etag: str
    thumbnail: Resource
    target: Resource
    target_type: TargetType | None
    # As stored: a gRPC reply takes it unconverted, and most other readers never look.
    stored_specification: Value
    create_time: str | None
    # The value was JSON in a string, as early writers stored it.
    is_text: bool
    has_identity_field: bool

    @classmethod
    def parse(cls, key: str, value: Value, etag: str) -> Self:
        is_text = value.HasField("string_value")
        field = (_from_json(value.string_value) if is_text else value).struct_value.fields.get
        thumbnail, has_identity_field = _resource(field("thumbnail", _NOTHING))
        return cls(
            key,
            etag,
            thumbnail,
            _resource(field("association_target", _NOTHING))[0],
            _TARGET_TYPES.get(_text(field("target_type", _NOTHING))),
            field("specification", _NOTHING),
            _text(field("create_time", _NOTHING)) or None,
            is_text,
            has_identity_field and bool(thumbnail.address),
        )

    @property
    def specification(self) -> Any:
        return from_value(self.stored_specification)

    @property
    def is_listable(self) -> bool:
        return self.has_identity_field and _KEY.fullmatch(self.key) is not None

    def specified(self, name: str) -> str:
        return _text(self.stored_specification.struct_value.fields.get(name, _NOTHING))

    def as_conversion(self) -> Association | None:
        """The association, if it claims to be a whole IMAGE_TO_IMAGE one."""
        if self.specified("type") != ImageSpecification.type:
            return None
        try:
            specification = ImageSpecification.from_fields(self.specification)
        except ValueError:
            return None
        return Association(self.thumbnail, self.target, self.target_type or TargetType.FILE, specification)


def target_side_entries(listing: Mapping[str, tuple[Value, str]]) -> list[Entry]:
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
    return wanted is None or (not entry.is_text and entry.specified(name).upper() == wanted)


def _text(value: Value) -> str:
    """Trimmed. What is not a string reads as blank."""
    return value.string_value.strip()


def _resource(value: Value) -> tuple[Resource, bool]:
    """And whether it has a string for its identity, be it a blank one."""
    field = value.struct_value.fields.get
    identity = field("resource_identity", _NOTHING)
    resource = Resource(_text(field("resource_address", _NOTHING)), _text(identity) or None)
    return resource, identity.HasField("string_value")


def _from_json(text: str) -> Value:
    # Shallow, so that it holds nothing that a gRPC reply could not carry.
    with suppress(json_format.ParseError):
        return json_format.Parse(text, Value(), max_recursion_depth=20)
    return _NOTHING
