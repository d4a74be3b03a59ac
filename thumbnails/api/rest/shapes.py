"""The JSON of requests and replies. Requests are parsed by these models, and the OpenAPI document is made of them.

Ranges are only declared here. `service.validation` enforces them, for both transports.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from thumbnails.domain.association import Resource, TargetType
from thumbnails.domain.specification import MAX_SIDE, Crop, Encoding, Transform
from thumbnails.service.query import MAX_LISTED
from thumbnails.service.validation import (
    MAX_QUERY_ADDRESS_CHARACTERS,
    MAX_SPECIFICATIONS,
    MAX_TEXT_CHARACTERS,
)

_EXAMPLE_SOURCE = "file-storage://local/photo.jpg"


def _declared(**keywords: Any) -> Any:
    return Field(json_schema_extra=keywords)


_Unsigned = Annotated[int, Field(ge=0, le=2**32 - 1), _declared(minimum=1, maximum=MAX_SIDE)]
_Side = Annotated[_Unsigned, Field(strict=True, examples=[256])]
_Flag = Annotated[bool, Field(strict=True)]
_Address = Annotated[str, _declared(minLength=1, maxLength=MAX_TEXT_CHARACTERS, examples=[_EXAMPLE_SOURCE])]
_Identity = Annotated[str, _declared(maxLength=MAX_TEXT_CHARACTERS)]
_TargetType = Annotated[
    TargetType, BeforeValidator(lambda value: TargetType.FILE if value is None else value)
]
_QUALITY = "1 to 100 for JPEG and WEBP. PNG and GIF ignore it."


class _Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True, hide_input_in_errors=True)


class StorageResource(_Shape):
    resource_address: _Address
    resource_identity: _Identity | None = None
    """One version of a file. Required when associating a file, and left out for a folder."""

    def resource(self) -> Resource:
        return Resource(self.resource_address, self.resource_identity)


class ImageToImage(_Shape):
    """Sides that are left out are 256. The other members take the deployment's defaults."""

    width: _Side | None = None
    height: _Side | None = None
    encoding_format: Encoding | None = None
    transform_type: Transform | None = None
    crop_strategy: Crop | None = None
    quality: Annotated[int, Field(strict=True, ge=-(2**31), le=2**31 - 1, examples=[85])] | None = Field(
        None, description=_QUALITY
    )
    preserve_aspect_ratio: _Flag | None = None


class WrappedSpecification(_Shape):
    model_config = ConfigDict(json_schema_extra={"required": ["image_to_image"]})

    image_to_image: ImageToImage | None = None


class CreateRequest(_Shape):
    resource_address: _Address
    specifications: list[WrappedSpecification] | None = Field(None, max_length=MAX_SPECIFICATIONS)
    """With none, each configured size is made."""


class _FlatSpecification(_Shape):
    model_config = ConfigDict(extra="forbid")

    width: _Side
    height: _Side
    encoding_format: Encoding


class ManualSpecification(_FlatSpecification):
    """A thumbnail that the caller made."""

    type: Literal["MANUAL"]


class ImageToImageSpecification(_FlatSpecification):
    type: Literal["IMAGE_TO_IMAGE"]
    transform_type: Transform
    crop_strategy: Crop
    quality: Annotated[float, Field(strict=True, allow_inf_nan=False, examples=[85])] | None = Field(
        None, description=_QUALITY
    )
    preserve_aspect_ratio: _Flag | None = None


class AssociateRequest(_Shape):
    model_config = ConfigDict(
        json_schema_extra={"required": ["thumbnail", "association_target", "specification"]}
    )

    thumbnail: StorageResource
    association_target: StorageResource
    target_type: _TargetType = TargetType.FILE
    specification: (
        Annotated[ImageToImageSpecification | ManualSpecification, Field(discriminator="type")] | None
    ) = None


class GetQuery(_Shape):
    model_config = ConfigDict(extra="forbid")

    association_target_resource_address: Annotated[
        str, _declared(minLength=1, maxLength=MAX_QUERY_ADDRESS_CHARACTERS, examples=[_EXAMPLE_SOURCE])
    ]
    """The file or folder whose thumbnails are wanted."""
    specification: Literal["IMAGE_TO_IMAGE"] | None = None
    width: _Unsigned | None = None
    height: _Unsigned | None = None
    encoding_format: Encoding | None = None
    transform_type: Transform | None = None
    crop_strategy: Crop | None = None


class DisassociateQuery(_Shape):
    association_target_resource_address: _Address
    thumbnail_resource_address: _Address
    target_type: TargetType = TargetType.FILE
    association_target_resource_identity: str | None = None
    """Ignored."""
    thumbnail_resource_identity: str | None = None
    """Ignored."""


class StoredResource(_Shape):
    resource_address: str
    resource_identity: str | None = None


class CreateSuccess(_Shape):
    specification: WrappedSpecification
    thumbnail: StoredResource
    """It has an identity only in synchronous mode."""


class CreateFailure(_Shape):
    specification: WrappedSpecification
    error_message: str


class CreateResponse(_Shape):
    succeeded: list[CreateSuccess]
    failed: list[CreateFailure]


class ThumbnailEntry(_Shape):
    target_type: TargetType
    association_target: StoredResource
    thumbnail: StoredResource
    specification: Any = None
    """As it was stored: normally the flat form that associating takes."""
    create_time: str | None = None


class GetResponse(_Shape):
    thumbnails: list[ThumbnailEntry] = Field(max_length=MAX_LISTED)


class DisassociateFailure(StoredResource):
    error: str


class DisassociateResponse(_Shape):
    succeeded: list[StoredResource]
    failed: list[DisassociateFailure]


class ErrorResponse(_Shape):
    source: Literal["thumbnail-service"]
    error_message: str


class HealthResponse(_Shape):
    status: Literal["OK", "GRPC_UNAVAILABLE"]
