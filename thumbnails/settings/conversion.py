"""What conversions may do and use."""

from typing import Annotated, Any

from pydantic import PlainValidator, PositiveInt

from thumbnails.domain.bounds import Bounds
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.formats import STANDARD_FORMATS, Format, enabled_formats
from thumbnails.settings.base import Duration, Settings, split_list

_DEFAULT = Bounds()


def _formats(value: Any) -> Any:
    return enabled_formats(split_list(value)) if isinstance(value, str) else value


Formats = Annotated[frozenset[Format], PlainValidator(_formats)]


class ConversionSettings(Settings):
    max_source_bytes: PositiveInt = _DEFAULT.max_source_bytes
    """The largest source file."""
    max_decoded_pixels: PositiveInt = _DEFAULT.max_decoded_pixels
    """The largest source picture."""
    max_transform_peak_bytes: PositiveInt = _DEFAULT.max_transform_peak_bytes
    """The most memory that one conversion may need."""
    max_concurrent_conversions: PositiveInt = 2
    """Conversions at once, each in a process of its own."""
    conversion_time_limit: Duration = 120
    """A conversion that takes longer is killed."""
    thumbnail_extra_formats: Formats = STANDARD_FORMATS
    """Input formats beyond NVIDIA's seven: a comma list, or `all`. Give the API and workers the same."""
    webp_lossy: bool = False
    """Encode WebP at the specification's quality, not losslessly."""

    @property
    def conversion_options(self) -> ConversionOptions:
        bounds = Bounds(self.max_source_bytes, self.max_decoded_pixels, self.max_transform_peak_bytes)
        return ConversionOptions(bounds, self.thumbnail_extra_formats, self.webp_lossy)
