"""The one table of input formats. Eligibility reads the extensions; imaging reads the names."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    extensions: tuple[str, ...]


STANDARD_FORMATS = frozenset(
    {
        Format("JPEG", ("jpg", "jpeg")),
        Format("PNG", ("png",)),
        Format("GIF", ("gif",)),
        Format("BMP", ("bmp",)),
        Format("TIFF", ("tiff", "tif")),
        Format("WEBP", ("webp",)),
        Format("ICO", ("ico",)),
    }
)


def installed_formats() -> frozenset[Format]:
    """Every format that this installation can decode."""
    return STANDARD_FORMATS


def enabled_formats(extra_names: Iterable[str]) -> frozenset[Format]:
    """The standard formats and those named. ValueError says which name cannot be had."""
    for name in extra_names:
        raise ValueError(f"{name!r} is not a known format")
    return STANDARD_FORMATS


def extensions_of(formats: Iterable[Format]) -> frozenset[str]:
    return frozenset(extension for entry in formats for extension in entry.extensions)
