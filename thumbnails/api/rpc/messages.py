"""Protobuf messages as domain values, and back."""

from enum import StrEnum
from typing import Any, Generic, TypeVar

from thumbnails.domain.association import Resource, TargetType
from thumbnails.domain.entries import Entry, Filter
from thumbnails.domain.specification import (
    Crop,
    Encoding,
    ImageSpecification,
    ManualSpecification,
    Specification,
    Transform,
)
from thumbnails.pb import thumbnail_service_pb2 as pb
from thumbnails.service import validation
from thumbnails.service.create import Creator
from thumbnails.service.errors import invalid

Member = TypeVar("Member", bound=StrEnum)


class _Enum(Generic[Member]):
    """A protobuf enum whose constants are a prefix and one of our members."""

    def __init__(self, wire: Any, prefix: str, members: type[Member]) -> None:
        self.numbers = {member: wire.Value(prefix + member) for member in members}
        self._members = {number: member for member, number in self.numbers.items()}

    def optional(self, number: int, complaint: str) -> Member | None:
        if number and number not in self._members:
            raise invalid(complaint)
        return self._members.get(number)

    def required(self, number: int, field: str) -> Member:
        if member := self.optional(number, f"{field} is invalid"):
            return member
        raise invalid(f"{field} must not be UNSPECIFIED")


_TARGET_TYPES = _Enum(pb.TargetType, "TARGET_TYPE_", TargetType)
_ENCODINGS = _Enum(pb.ImageEncodingFormat, "IMAGE_ENCODING_FORMAT_", Encoding)
_TRANSFORMS = _Enum(pb.TransformType, "TRANSFORM_TYPE_", Transform)
_CROPS = _Enum(pb.CropStrategy, "CROP_STRATEGY_", Crop)


def resource_in(request: Any, field: str) -> Resource:
    if not request.HasField(field):
        raise invalid(f"{field} resource is required")
    resource = getattr(request, field)
    return Resource(resource.resource_address, resource.resource_identity or None)


def target_type_of(number: int) -> TargetType:
    return _TARGET_TYPES.optional(number, f"Unknown target_type enum value: {number}") or TargetType.FILE


def filter_in(request: pb.GetThumbnailsRequest) -> Filter:
    if request.specification not in pb.ThumbnailSpecificationType.values():
        raise invalid("specification is invalid")
    return Filter(
        ImageSpecification.type if request.specification else None,
        _optional(request, "width"),
        _optional(request, "height"),
        _ENCODINGS.optional(request.encoding_format, "encoding_format is invalid"),
        _TRANSFORMS.optional(request.transform_type, "transform_type is invalid"),
        _CROPS.optional(request.crop_strategy, "crop_strategy is invalid"),
    )


def described_specification(message: pb.ThumbnailSpecification, creator: Creator) -> Specification | None:
    """That of an association."""
    match message.WhichOneof("specification"):
        case "image_to_image":
            path = "specification.image_to_image."
            _check_processor(path, message.image_to_image.processor_identity)
            return _image_specification(path, message.image_to_image, creator)
        case "manual":
            encoding = _ENCODINGS.required(
                message.manual.encoding_format, "specification.manual.encoding_format"
            )
            return ManualSpecification(message.manual.width, message.manual.height, encoding)
    return None


def requested_specification(
    index: int, message: pb.ThumbnailSpecification, creator: Creator
) -> ImageSpecification:
    """One of those to create."""
    name = f"specifications[{index}]"
    match message.WhichOneof("specification"):
        case None:
            raise invalid(f"{name}: specification oneof must be set (received empty ThumbnailSpecification)")
        case "manual":
            raise invalid(
                f"{name}: MANUAL specification is not supported for CreateThumbnails; "
                "use AssociateThumbnail to register a pre-generated thumbnail"
            )
    path = f"{name}.image_to_image."
    specification = _image_specification(path, message.image_to_image, creator)
    validation.check_ranges(path, specification, ["width", "height", "quality"])
    # NVIDIA's service does not read this field here, so its clients may leave it unset.
    if message.image_to_image.processor_identity:
        _check_processor(path, message.image_to_image.processor_identity)
    return specification


def add_entry(response: pb.GetThumbnailsResponse, target_address: str, entry: Entry) -> None:
    listed = response.thumbnails.add(
        target_type=_TARGET_TYPES.numbers[entry.target_type or TargetType.FILE],
        association_target=Resource(target_address, entry.target.identity).to_fields(),
        thumbnail=entry.thumbnail.to_fields(),
        create_time=entry.create_time,
    )
    if entry.stored_specification.HasField("struct_value"):
        listed.specification.CopyFrom(entry.stored_specification.struct_value)


def _image_specification(
    path: str, message: pb.ImageToImageSpecification, creator: Creator
) -> ImageSpecification:
    return creator.resolve(
        width=message.width,
        height=message.height,
        encoding_format=_ENCODINGS.required(message.encoding_format, f"{path}encoding_format"),
        transform_type=_TRANSFORMS.required(message.transform_type, f"{path}transform_type"),
        crop_strategy=_CROPS.required(message.crop_strategy, f"{path}crop_strategy"),
        quality=_optional(message, "quality"),
        preserve_aspect_ratio=_optional(message, "preserve_aspect_ratio"),
    )


def _check_processor(path: str, number: int) -> None:
    if number == pb.PROCESSOR_IDENTITY_UNSPECIFIED:
        raise invalid(f"{path}processor_identity must not be UNSPECIFIED")
    if number != pb.PROCESSOR_IDENTITY_IMAGE_TO_IMAGE:
        is_known = number in pb.ProcessorIdentity.values()
        raise invalid(f"{path}processor_identity {'must be IMAGE_TO_IMAGE' if is_known else 'is invalid'}")


def _optional(message: Any, field: str) -> Any:
    return getattr(message, field) if message.HasField(field) else None
