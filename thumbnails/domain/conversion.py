"""What a deployment allows its conversions, whatever the specification asks for."""

from dataclasses import dataclass, field

from thumbnails.domain.bounds import Bounds
from thumbnails.domain.formats import STANDARD_FORMATS, Format


@dataclass(frozen=True, slots=True)
class ConversionOptions:
    bounds: Bounds = field(default_factory=Bounds)
    formats: frozenset[Format] = STANDARD_FORMATS
    webp_lossy: bool = False
