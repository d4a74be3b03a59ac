"""Reading through OpenImageIO, whose Python binding takes only files."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from typing import Any

import OpenImageIO
from numpy.typing import NDArray

OpenImageIO.attribute("threads", 1)
OpenImageIO.attribute("exr_threads", -1)
# Only the reader of the format that was sniffed and enabled may see the bytes.
OpenImageIO.attribute("try_all_readers", 0)


@contextmanager
def opened(content: bytes, extension: str) -> Iterator[Any]:
    with NamedTemporaryFile(suffix=f".{extension}") as file:
        file.write(content)
        file.flush()
        reader = OpenImageIO.ImageInput.open(file.name)
        if reader is None:
            raise ValueError(OpenImageIO.geterror().replace(file.name, "source"))
        try:
            yield reader
        finally:
            reader.close()


def read(reader: Any, channels: int, sample_type: str, first: int = 0) -> NDArray[Any]:
    samples: NDArray[Any] | None = reader.read_image(0, 0, first, first + channels, sample_type)
    if samples is None:
        raise ValueError(reader.geterror())
    return samples
