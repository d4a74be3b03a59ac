"""The one table of input formats. Eligibility reads the extensions; imaging reads the signatures."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    # A regular expression for the first bytes of a file.
    signature: bytes
    # The module that decodes it, if that comes only with the extra `formats`.
    needs: str | None = None

    @property
    def is_installed(self) -> bool:
        return self.needs is None or find_spec(self.needs) is not None


_STANDARD = (
    Format("JPEG", ("jpg", "jpeg"), rb"\xff\xd8\xff"),
    Format("PNG", ("png",), rb"\x89PNG\r\n\x1a\n"),
    Format("GIF", ("gif",), rb"GIF8[79]a"),
    Format("BMP", ("bmp",), rb"BM.{13}\0\0\0"),
    Format("TIFF", ("tiff", "tif"), rb"II[*+]\0|MM\0[*+]"),
    Format("WEBP", ("webp",), rb"RIFF....WEBP"),
    Format("ICO", ("ico",), rb"\0\0\x01\0[^\0]"),
)
_EXTRA = (
    Format("AVIF", ("avif",), rb"....ftyp(?:....){0,8}avi[fs]"),
    Format("HEIC", ("heic", "heif"), rb"....ftyp(?:....){0,8}he[iv][cxms]", "pi_heif"),
    Format("JXL", ("jxl",), rb"\xff\x0a|\0\0\0\x0cJXL ", "OpenImageIO"),
    Format("EXR", ("exr",), rb"v/1\x01", "OpenImageIO"),
    Format("HDR", ("hdr",), rb"#\?(?:RADIANCE|RGBE)", "OpenImageIO"),
    Format("DDS", ("dds",), rb"DDS \x7c\0\0\0"),
    Format("PSD", ("psd",), rb"8BPS"),
    # TGA has no magic number, only a header with few valid values. It must stay last.
    Format("TGA", ("tga",), rb".[\0\x01][\x01-\x03\x09-\x0b].{13}[\x01\x08\x0f\x10\x18\x20]"),
)
STANDARD_FORMATS = frozenset(_STANDARD)


def sniff(content: bytes) -> Format | None:
    return next(
        (entry for entry in _STANDARD + _EXTRA if re.match(entry.signature, content, re.DOTALL)), None
    )


def installed_formats() -> frozenset[Format]:
    """Every format that this installation can decode."""
    return STANDARD_FORMATS | {entry for entry in _EXTRA if entry.is_installed}


def enabled_formats(extra_names: Iterable[str]) -> frozenset[Format]:
    """The standard formats and those named; `all` is all that are installed.

    ValueError says which name cannot be had.
    """
    return STANDARD_FORMATS.union(*map(_named, extra_names))


def _named(name: str) -> frozenset[Format]:
    word = name.strip().lower()
    if word == "all":
        return installed_formats()
    entry = next((entry for entry in _STANDARD + _EXTRA if word in entry.extensions), None)
    if entry is None:
        choices = ", ".join(entry.name.lower() for entry in _EXTRA)
        raise ValueError(f"{name!r} is not a known format; choose from {choices}, or all")
    if not entry.is_installed:
        raise ValueError(how_to_enable(entry))
    return frozenset({entry})


def left_out_by(enabled: frozenset[Format]) -> dict[str, Format]:
    """The formats that we know and that are not enabled, by extension."""
    return {extension: entry for entry in _EXTRA if entry not in enabled for extension in entry.extensions}


def how_to_enable(entry: Format) -> str:
    if entry.is_installed:
        return f"{entry.name} is not enabled: add {entry.name.lower()} to THUMBNAIL_EXTRA_FORMATS"
    return f"{entry.name} needs a decoder that is not installed: pip install 'thumbnails[formats]'"


def extensions_of(formats: Iterable[Format]) -> frozenset[str]:
    return frozenset(extension for entry in formats for extension in entry.extensions)
