"""What a thumbnail should look like."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple, Self

MAX_SIDE = 8192
QUALITY_RANGE = (1, 100)


class Encoding(StrEnum):
    JPEG = "JPEG"
    PNG = "PNG"
    GIF = "GIF"
    WEBP = "WEBP"

    @classmethod
    def _missing_(cls, value: object) -> "Encoding | None":
        return cls.JPEG if value == "JPG" else None

    @property
    def extension(self) -> str:
        return self.lower()

    def accepts_quality(self, quality: float) -> bool:
        """PNG and GIF ignore quality, so any number is fine for them."""
        lowest, highest = QUALITY_RANGE
        return self in (Encoding.PNG, Encoding.GIF) or lowest <= quality <= highest


class Transform(StrEnum):
    SQUARE = "SQUARE"
    SCALE_BY_WIDTH = "SCALE_BY_WIDTH"
    SCALE_BY_HEIGHT = "SCALE_BY_HEIGHT"
    CROP = "CROP"
    FIT = "FIT"
    SCALE_AND_CROP = "SCALE_AND_CROP"
    THUMBNAIL = "THUMBNAIL"
    RESIZE = "RESIZE"

    @property
    def crops(self) -> bool:
        """Whether the crop strategy has any effect."""
        return self in (Transform.CROP, Transform.SCALE_AND_CROP)


class Crop(StrEnum):
    CENTER = "CENTER"
    TOP = "TOP"
    BOTTOM = "BOTTOM"
    LEFT = "LEFT"
    RIGHT = "RIGHT"
    TOP_LEFT = "TOP_LEFT"
    TOP_RIGHT = "TOP_RIGHT"
    BOTTOM_LEFT = "BOTTOM_LEFT"
    BOTTOM_RIGHT = "BOTTOM_RIGHT"
    SMART = "SMART"


def is_valid_side(pixels: int) -> bool:
    return 1 <= pixels <= MAX_SIDE


class Size(NamedTuple):
    width: int
    height: int

    @classmethod
    def parse(cls, text: str, max_side: int = MAX_SIDE) -> Self:
        """Read `256x256`, with either case of x and any spaces around the numbers."""
        sides = [side.strip() for side in text.lower().split("x")]
        if len(sides) != 2 or not all(side.isdecimal() and 1 <= int(side) <= max_side for side in sides):
            raise ValueError(f"{text!r} is not WIDTHxHEIGHT with both sides between 1 and {max_side}")
        return cls(int(sides[0]), int(sides[1]))

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


@dataclass(frozen=True, slots=True)
class ManualSpecification:
    """Describes a thumbnail that a client made itself."""

    type: ClassVar[str] = "MANUAL"
    width: int
    height: int
    encoding_format: Encoding

    def to_fields(self) -> dict[str, Any]:
        return {"width": self.width, "height": self.height, "encoding_format": self.encoding_format.value}


@dataclass(frozen=True, slots=True)
class ImageSpecification:
    """How to turn an image into a thumbnail. The defaults are the Helm chart's."""

    type: ClassVar[str] = "IMAGE_TO_IMAGE"
    width: int = 256
    height: int = 256
    encoding_format: Encoding = Encoding.PNG
    transform_type: Transform = Transform.FIT
    crop_strategy: Crop = Crop.SMART
    quality: float = 85
    preserve_aspect_ratio: bool = True

    @property
    def size(self) -> Size:
        return Size(self.width, self.height)

    def to_fields(self) -> dict[str, Any]:
        return {
            "width": self.width,
            "height": self.height,
            "encoding_format": self.encoding_format.value,
            "transform_type": self.transform_type.value,
            "crop_strategy": self.crop_strategy.value,
            "quality": self.quality,
            "preserve_aspect_ratio": self.preserve_aspect_ratio,
        }

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        """Read what `to_fields` wrote. Nothing is defaulted; ValueError names the field at fault."""
        fields = {"crop_strategy": fields.get("crop_direction"), **fields}
        specification = cls(
            width=_typed(fields, "width", int),
            height=_typed(fields, "height", int),
            encoding_format=_member(fields, "encoding_format", Encoding),
            transform_type=_member(fields, "transform_type", Transform),
            crop_strategy=_member(fields, "crop_strategy", Crop),
            quality=_typed(fields, "quality", int, float),
            preserve_aspect_ratio=_typed(fields, "preserve_aspect_ratio", bool),
        )
        specification.check_ranges()
        return specification

    def check_ranges(self) -> None:
        if not (is_valid_side(self.width) and is_valid_side(self.height)):
            raise ValueError(f"specification width and height must both be between 1 and {MAX_SIDE}")
        if not self.encoding_format.accepts_quality(self.quality):
            raise ValueError("specification quality must be between 1 and 100 for JPEG/WebP")


Specification = ImageSpecification | ManualSpecification


def _typed(fields: dict[str, Any], name: str, *allowed: type) -> Any:
    value = fields.get(name)
    if value is None:
        raise ValueError(f"specification.{name} is required")
    if type(value) not in allowed:
        raise ValueError(f"specification.{name} must be of type {allowed[0].__name__}")
    return value


def _member(fields: dict[str, Any], name: str, choices: type[StrEnum]) -> Any:
    text = _typed(fields, name, str)
    try:
        return choices(text)
    except ValueError:
        raise ValueError(f"specification.{name} must be one of {', '.join(choices)}") from None
