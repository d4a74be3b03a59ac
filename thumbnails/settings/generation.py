"""Which thumbnails a source gets, and where they go."""

from typing import Annotated, Any

from pydantic import Field, PlainValidator

from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Size, Transform
from thumbnails.domain.template import DestinationTemplate
from thumbnails.settings.base import AnyCase, Settings, split_list

_MAX_SIZES = 10
_MAX_CONFIGURED_SIDE = 4096


def _sizes(text: str) -> tuple[Size, ...]:
    sizes = tuple(Size.parse(entry, _MAX_CONFIGURED_SIDE) for entry in split_list(text))
    if len(sizes) > _MAX_SIZES or len(set(sizes)) < len(sizes):
        raise ValueError(f"must list 1 to {_MAX_SIZES} different sizes")
    return sizes


def _templates(value: Any) -> tuple[DestinationTemplate, ...]:
    return tuple(DestinationTemplate(text) for text in split_list(value))


class GenerationSettings(Settings):
    thumbnail_path_template: Annotated[DestinationTemplate, PlainValidator(DestinationTemplate)]
    """Where thumbnails go."""
    thumbnail_previous_path_templates: Annotated[
        tuple[DestinationTemplate, ...], PlainValidator(_templates)
    ] = ()
    """Templates used before, as a comma list, so that their thumbnails are still recognized and cleaned up."""
    thumbnail_sizes: Annotated[tuple[Size, ...], PlainValidator(_sizes)]
    """1 to 10 sizes, such as `256x256,512x512`, with sides up to 4096."""
    thumbnail_encoding_format: Annotated[Encoding, AnyCase]
    """PNG, JPEG, GIF or WEBP."""
    thumbnail_transform_type: Annotated[Transform, AnyCase]
    """One of the eight transforms."""
    thumbnail_crop_strategy: Annotated[Crop, AnyCase]
    """One of the ten crop strategies."""
    thumbnail_quality: Annotated[int, Field(ge=1, le=100)]
    """1 to 100, for JPEG and lossy WebP."""
    thumbnail_preserve_aspect_ratio: bool
    """For FIT and CROP."""
    generated_thumbnail_principal_identity: str | None = None
    """Storage events from this principal are skipped."""

    @property
    def templates(self) -> tuple[DestinationTemplate, ...]:
        """The current template first."""
        return self.thumbnail_path_template, *self.thumbnail_previous_path_templates

    @property
    def specifications(self) -> tuple[ImageSpecification, ...]:
        return tuple(
            ImageSpecification(
                *size,
                self.thumbnail_encoding_format,
                self.thumbnail_transform_type,
                self.thumbnail_crop_strategy,
                self.thumbnail_quality,
                self.thumbnail_preserve_aspect_ratio,
            )
            for size in self.thumbnail_sizes
        )
