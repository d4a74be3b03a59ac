"""The largest entry of a Windows icon."""

from io import BytesIO

from PIL import BmpImagePlugin, IcoImagePlugin, Image

from thumbnails.domain.specification import Size
from thumbnails.imaging import alpha, png_chunks
from thumbnails.imaging.decoders.png import Png
from thumbnails.imaging.decoders.source import Source


def open_icon(content: bytes) -> Source:
    directory = IcoImagePlugin.IcoFile(BytesIO(content))
    largest = max(directory.entry, key=lambda entry: (entry.square, entry.color_depth))
    if content.startswith(png_chunks.SIGNATURE, largest.offset):
        return Png(content[largest.offset :])
    return _Bitmap(content, directory, largest)


class _Bitmap(Source):
    has_alpha = True
    working_bytes_per_pixel = 14

    def __init__(
        self, content: bytes, directory: IcoImagePlugin.IcoFile, entry: IcoImagePlugin.IconHeader
    ) -> None:
        self.content, self._directory, self._entry = content, directory, entry
        # The directory may lie. The bitmap's own height counts its mask too.
        bitmap = BmpImagePlugin.DibImageFile(BytesIO(content[entry.offset :]))
        self.size = Size(bitmap.width, bitmap.height // 2)

    def decode(self, reduction: int) -> Image.Image:
        frame = self._directory.frame(self._directory.entry.index(self._entry))
        return alpha.without_empty_alpha(frame.convert("RGBA"))
