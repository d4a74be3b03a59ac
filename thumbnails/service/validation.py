"""The rules for requests, on either transport. They come before any call to Storage, and the first one broken wins."""

from collections.abc import Iterable

from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.entries import Filter
from thumbnails.domain.specification import MAX_SIDE, ImageSpecification, Specification, is_valid_side
from thumbnails.service.errors import invalid

MAX_SPECIFICATIONS = 1000
MAX_QUERY_ADDRESS_CHARACTERS = 2048
# Twice what Storage takes, so this refuses nothing that could have worked.
MAX_TEXT_CHARACTERS = 8192

_QUALITY_RULE = "quality must be between 1 and 100 for JPEG/WebP"


def valid_association(
    thumbnail: Resource, target: Resource, target_type: TargetType, specification: Specification | None
) -> Association:
    _check_resource("invalid thumbnail resource: ", thumbnail, TargetType.FILE)
    _check_resource("invalid association_target resource: ", target, target_type)
    if specification is None:
        raise invalid("specification is required")
    if not (is_valid_side(specification.width) and is_valid_side(specification.height)):
        raise invalid(f"specification width and height must both be between 1 and {MAX_SIDE}")
    if isinstance(specification, ImageSpecification):
        check_ranges("specification ", specification, ["quality"])
    return Association(thumbnail, target, target_type, specification)


def check_disassociation(target_address: str, thumbnail_address: str) -> None:
    _check_address("invalid association_target_resource_address: ", target_address)
    _check_address("invalid thumbnail_resource_address: ", thumbnail_address)


def check_query(label: str, target_address: str, wanted: Filter) -> None:
    name = f"{label}association_target_resource_address"
    if not target_address.strip():
        raise invalid(f"{name} is required")
    _check_text(name, target_address, MAX_QUERY_ADDRESS_CHARACTERS)
    _check_side(f"{label}width", wanted.width)
    _check_side(f"{label}height", wanted.height)


def check_source_address(source_address: str) -> None:
    if not source_address.strip():
        raise invalid("resource_address must not be empty")
    _check_text("resource_address", source_address)


def check_specification_count(count: int) -> None:
    if count > MAX_SPECIFICATIONS:
        raise invalid(f"specifications must contain at most {MAX_SPECIFICATIONS} entries")


def check_ranges(label: str, specification: ImageSpecification, fields: Iterable[str]) -> None:
    """The two transports name a specification differently, and report its fields in different orders."""
    for field in fields:
        if field != "quality":
            _check_side(label + field, getattr(specification, field))
        elif not specification.encoding_format.accepts_quality(specification.quality):
            raise invalid(label + _QUALITY_RULE)


def _check_side(name: str, pixels: int | None) -> None:
    if pixels is not None and not is_valid_side(pixels):
        raise invalid(f"{name} must be between 1 and {MAX_SIDE}")


def _check_resource(label: str, resource: Resource, kind: TargetType) -> None:
    _check_address(label, resource.address)
    has_identity = bool(resource.identity and resource.identity.strip())
    if kind is TargetType.FILE and not has_identity:
        raise invalid(f"{label}resource_identity is required for file resources")
    if kind is TargetType.FOLDER and has_identity:
        raise invalid(f"{label}resource_identity must be omitted for folder resources")
    _check_text(f"{label}resource_identity", resource.identity or "")


def _check_address(label: str, address: str) -> None:
    if not address.strip():
        raise invalid(f"{label}resource_address is required and non-empty")
    _check_text(f"{label}resource_address", address)


def _check_text(name: str, text: str, max_characters: int = MAX_TEXT_CHARACTERS) -> None:
    if len(text) > max_characters:
        raise invalid(f"{name} must not exceed {max_characters} characters")
    if "\0" in text:
        raise invalid(f"{name} must not contain a NUL character")
