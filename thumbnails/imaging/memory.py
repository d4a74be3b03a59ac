"""What a conversion would need, from the header alone. Both figures must fit MAX_TRANSFORM_PEAK_BYTES."""

from thumbnails.domain.specification import Encoding
from thumbnails.imaging.decoders.source import Source
from thumbnails.imaging.geometry import Layout, area

_PIXEL_BYTES = 4
# Codec tables and buffers that do not grow with the picture.
_FIXED_BYTES = 4 << 20
# For each source row and column: six Lanczos weights in two precisions, and a row pointer in each copy.
_LINE_BYTES = 128
# For each pixel of the result: the steps after resampling, the encoder's tables and the file.
_RESULT_BYTES = {Encoding.PNG: 14, Encoding.JPEG: 14, Encoding.GIF: 18, Encoding.WEBP: 40}


def specified_peak(source: Source, layout: Layout) -> int:
    """NVIDIA's formula, so that what their service refuses is refused here too."""
    peak = (area(layout.source) + area(layout.scaled)) * source.bytes_per_pixel
    if layout.is_resampled:
        peak += int(layout.part.width) * layout.scaled.height * 16
    if layout.canvas:
        peak += area(layout.canvas) * _PIXEL_BYTES
    if layout.follows_subject:
        peak += area(layout.size) * source.bytes_per_pixel
    return peak


def own_peak(source: Source, layout: Layout, reduction: int, encoding: Encoding) -> int:
    """An upper estimate for our decoders and encoders, some of which need what the formula leaves out."""
    width, height = (side // reduction + 1 for side in layout.source)
    decoded = width * height * _PIXEL_BYTES
    # Beside the decoded picture: a part cut from it, and one flattened or premultiplied.
    copies = 1 + (layout.is_cut and layout.is_resampled) + source.has_alpha
    half_resampled = max(width * layout.size.height, layout.size.width * height) * _PIXEL_BYTES
    result = area(layout.canvas or layout.size) * _RESULT_BYTES[encoding]
    transform = decoded * copies + half_resampled * layout.is_resampled + result
    lines = (width + height + sum(layout.size)) * _LINE_BYTES
    return _FIXED_BYTES + len(source.content) + lines + max(source.decoding_bytes(reduction), transform)
